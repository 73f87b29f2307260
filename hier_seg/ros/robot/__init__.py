"""The tasks' `Robot` over Nav2, MoveIt 2 and control_msgs. It has not run on hardware."""
