# The PR2's head Kinect under freenect_launch or openni_launch with depth_registration:=true.
# Those are ROS 1 drivers: bridge these topics, /tf and /tf_static.
/**/segmenter:
  ros__parameters:
    color_topic: /head_mount_kinect/rgb/image_rect_color
    depth_topic: /head_mount_kinect/depth_registered/image_raw
    color_info_topic: /head_mount_kinect/rgb/camera_info
    depth_info_topic: /head_mount_kinect/depth_registered/camera_info
