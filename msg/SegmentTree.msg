# A forest of grouping hypotheses over smooth surface patches.
# Leaves are nodes 0 to n - 1, and children come before their parents.

std_msgs/Header header  # The colour image's stamp and optical frame.

Raster leaves       # 16UC1: each pixel's leaf plus 1, or 0 for no data. May be smaller than the view.
int32[] parent      # By node; -1 for a root.
float32[] cut_cost  # By node: the cost of the minimum cut between its children.
int32[] adjacency   # Leaves that touch, in consecutive pairs.
int32[] objects     # By leaf: its object in the flat cut, from 1, or 0 for a supporting surface.

View view
