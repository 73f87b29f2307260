"""The hierarchical CRF of Wu et al., sections V and VI: its terms, its pruning and its solver."""
