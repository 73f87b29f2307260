"""Times and poses as ROS messages, and back."""

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, TransformStamped, Vector3
from std_msgs.msg import Header

from hier_seg.arrays import Floats
from hier_seg.datasets.poses import pose_matrix, pose_parts


def to_header(frame_id: str, seconds: float) -> Header:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Header(frame_id=frame_id, stamp=Time(sec=sec, nanosec=nanosec))


def to_point(position: Floats) -> Point:
    x, y, z = map(float, position)
    return Point(x=x, y=y, z=z)


def to_vector(values: Floats) -> Vector3:
    x, y, z = map(float, values)
    return Vector3(x=x, y=y, z=z)


def to_pose(matrix: Floats) -> Pose:
    position, quaternion = pose_parts(matrix)
    x, y, z, w = quaternion.tolist()
    return Pose(position=to_point(position), orientation=Quaternion(x=x, y=y, z=z, w=w))


def to_pose_stamped(header: Header, matrix: Floats) -> PoseStamped:
    return PoseStamped(header=header, pose=to_pose(matrix))


def to_transform(header: Header, child: str, matrix: Floats) -> TransformStamped:
    """The pose of the frame `child` in the header's frame."""
    message = TransformStamped(header=header, child_frame_id=child)
    message.transform.translation = to_vector(matrix[:3, 3])
    message.transform.rotation = to_pose(matrix).orientation
    return message


def from_point(point: Point | Vector3) -> Floats:
    return np.array([point.x, point.y, point.z])


def from_pose(pose: Pose) -> Floats:
    q = pose.orientation
    return pose_matrix(from_point(pose.position), (q.x, q.y, q.z, q.w))
