# Xtion and PrimeSense cameras: ros2 launch openni2_camera camera_only.launch.py
/**/segmenter:
  ros__parameters:
    color_topic: /camera/rgb/image_raw
    depth_topic: /camera/depth/image_raw
    color_info_topic: /camera/rgb/camera_info
    depth_info_topic: /camera/depth/camera_info
