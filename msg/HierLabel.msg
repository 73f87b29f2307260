# One object, or one part of an object.

uint32 id        # From 1. Unique within a HierLabelArray; stable over time in a reply from the task node.
uint32 whole_id  # What this is a part of, or 0.

string label
float32 confidence
string[] ancestors  # Wholes before types, and nearest first.
float32[] ancestor_confidences
bool pending        # Its crop has not been scored yet, so the label may become more specific.

sensor_msgs/RegionOfInterest box
uint32 u  # A pixel well inside the object.
uint32 v
float32 coverage  # Its share of the image, parts included.

bool has_pose                 # False where no depth was measured on it.
geometry_msgs/Pose pose       # A measured point on its surface, z up, in the enclosing message's frame.
geometry_msgs/Vector3 size    # Of a box around the visible surface, in metres along the axes of `pose`.
geometry_msgs/Vector3 center  # Of that box, from `pose` and along its axes.
uint16[] samples              # Pixels with depth on that surface: u and v in turn. Only in a HierLabelArray.
