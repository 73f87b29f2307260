# One checked RGB-D frame, with colour and depth on one pixel grid. Results carry their view,
# so that no later node has to pair them with the camera's topics again.

Raster color                        # rgb8
Raster depth                        # 16UC1 millimetres; 0 is no data
sensor_msgs/CameraInfo camera_info  # width, height and k

# The camera in the fixed frame at the image's stamp. frame_id is empty where there is no tf.
geometry_msgs/PoseStamped camera_pose

bool unrelated  # Nothing carries over from the view before, as in a folder of photos.
float32 age     # Seconds that have passed inside the nodes since the images arrived.
