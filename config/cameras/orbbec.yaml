# ros2 launch orbbec_camera MODEL.launch.py, with depth_registration on or off.
/**/segmenter:
  ros__parameters:
    color_topic: /camera/color/image_raw
    depth_topic: /camera/depth/image_raw
    color_info_topic: /camera/color/camera_info
    depth_info_topic: /camera/depth/camera_info
