"""PointCloud2 messages from structured arrays."""

from pointcloud2 import dtype_from_fields
from sensor_msgs.msg import PointCloud2

__all__ = ["create_cloud", "dtype_from_fields"]


def create_cloud(header, fields, points):
    cloud = PointCloud2(header=header, fields=fields, height=1, width=len(points))
    cloud.point_step, cloud.row_step = points.itemsize, points.nbytes
    cloud.data.frombytes(points.tobytes())
    return cloud
