"""The calls of sensor_msgs_py that the nodes make, for the wheel environment only."""
