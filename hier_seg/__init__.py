"""Hierarchical segmentation and labelling of RGB-D frames, and the tasks built on them."""
