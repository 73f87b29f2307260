# Parameters of the three nodes, for `ros2 launch hier_seg perception.launch.py` and `hier-seg up` alike.
# A file of your own (params_file:= or --params-file) is read on top, so it needs only what differs.
# docs/interfaces.md lists every parameter.

/**/segmenter:
  ros__parameters:
    # Empty topics are chosen from those in the namespace, if there is one sensible choice.
    color_topic: ""
    depth_topic: ""
    # Empty: map, else odom, else the robot's base, else the camera's own frame.
    fixed_frame: ""

/**/labeler:
  ros__parameters:
    # Empty: the shipped hierarchy, and backbones downloaded on first use.
    hierarchy: ""
    models_dir: ""

/**/task:
  ros__parameters:
    # Nothing moves until a robot is named. fetch_drink.launch.py names one.
    robot: none
