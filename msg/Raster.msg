# An image on its way between the nodes. Exactly one of the two fields holds data:
# `compressed` where the segmenter's parameter `compress` is true, else `image`.
sensor_msgs/Image image
sensor_msgs/CompressedImage compressed
