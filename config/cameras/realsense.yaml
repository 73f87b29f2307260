# ros2 launch realsense2_camera rs_launch.py
# Depth is registered here, from the driver's tf, so align_depth can stay off.
/**/segmenter:
  ros__parameters:
    color_topic: /camera/camera/color/image_raw
    depth_topic: /camera/camera/depth/image_rect_raw
    color_info_topic: /camera/camera/color/camera_info
    depth_info_topic: /camera/camera/depth/camera_info
