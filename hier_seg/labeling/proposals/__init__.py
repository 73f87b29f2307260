"""Step 1 of the Algorithm: the masks that the CRF chooses among, objects and parts."""
