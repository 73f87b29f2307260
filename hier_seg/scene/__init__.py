"""Labelled regions as things in space: poses, handles, grasps and memory."""
