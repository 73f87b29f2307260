# The objects and parts in one view.

std_msgs/Header header  # The view's stamp, and the frame of the poses.

HierLabel[] labels      # Each whole comes before its parts.
Raster label_image      # 16UC1: each pixel's most specific label, as an index into the `hierarchy` topic.
Raster instance_image   # 16UC1: the id of the innermost HierLabel at each pixel, or 0.

View view
