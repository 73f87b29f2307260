"""Crops for the image-text model: how they are cut, and the cache that owns their budget and reuse."""
