# ros2 launch azure_kinect_ros_driver driver.launch.py color_resolution:=720P
/**/segmenter:
  ros__parameters:
    color_topic: /rgb/image_raw
    depth_topic: /depth_to_rgb/image_raw
    color_info_topic: /rgb/camera_info
    depth_info_topic: /depth_to_rgb/camera_info
