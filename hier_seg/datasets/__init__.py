"""Frames from disk: folders, image pairs, clouds and bags."""
