"""A tree of segments to hierarchical labels, after Wu et al."""
