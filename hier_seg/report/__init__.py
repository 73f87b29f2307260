"""Labelling results as files: JSON for programs, and one HTML page for people."""
