"""Seeded rooms, a ray-cast Kinect and a kinematic robot under a strict judge."""
