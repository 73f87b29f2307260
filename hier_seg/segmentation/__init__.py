"""Depth to a tree of segments, after Ückermann et al."""
