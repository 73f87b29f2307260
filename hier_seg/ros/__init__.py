"""The only code that imports ROS: thin nodes, and conversions between messages and dataclasses."""
