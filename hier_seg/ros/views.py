"""Frames and segment trees as messages, and back."""

import array
from typing import Any

import cv2
import numpy as np
from cv_bridge import CvBridge
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from hier_seg import msg
from hier_seg.datasets.calibration import camera_matrix
from hier_seg.datasets.images import to_metres, to_millimetres
from hier_seg.datasets.messages import stamp_of
from hier_seg.frame import Frame, Intrinsics
from hier_seg.ros.geometry import from_pose, to_pose_stamped
from hier_seg.segmentation.tree import SegmentTree

_BRIDGE = CvBridge()


def to_image(header: Header, pixels: NDArray[Any]) -> Image:
    """RGB or uint16 pixels as an Image."""
    return _BRIDGE.cv2_to_imgmsg(pixels, "rgb8" if pixels.ndim == 3 else "16UC1", header)


def to_raster(header: Header, pixels: NDArray[Any], compress: bool) -> msg.Raster:
    """RGB or uint16 pixels, as they are or as JPEG and PNG."""
    if not compress:
        return msg.Raster(image=to_image(header, pixels))
    color = pixels.ndim == 3
    _, data = (
        cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
        if color
        else cv2.imencode(".png", pixels)
    )
    form = "rgb8; jpeg compressed bgr8" if color else "16UC1; png compressed"
    return msg.Raster(
        compressed=CompressedImage(header=header, format=form, data=array.array("B", data.tobytes()))
    )


def from_raster(raster: msg.Raster) -> NDArray[Any]:
    if not raster.compressed.data:
        return np.asarray(_BRIDGE.imgmsg_to_cv2(raster.image))
    pixels = _BRIDGE.compressed_imgmsg_to_cv2(raster.compressed)
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB) if pixels.ndim == 3 else pixels)


def to_camera_info(header: Header, camera: Intrinsics) -> CameraInfo:
    matrix = camera_matrix(camera).astype(float)
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.pad(matrix, ((0, 0), (0, 1))).ravel(),
    )


def to_view(header: Header, frame: Frame, fixed_frame: str, compress: bool) -> msg.View:
    view = msg.View(
        color=to_raster(header, frame.color, compress),
        depth=to_raster(header, to_millimetres(frame.depth), compress),
        camera_info=to_camera_info(header, frame.intrinsics),
        unrelated=frame.stamp is None,
    )
    if frame.pose is not None:
        view.camera_pose = to_pose_stamped(Header(stamp=header.stamp, frame_id=fixed_frame), frame.pose)
    return view


def from_view(view: msg.View) -> Frame:
    info = view.camera_info
    fx, _, cx, _, fy, cy, *_ = info.k.tolist()
    return Frame(
        from_raster(view.color),
        to_metres(from_raster(view.depth)),
        Intrinsics(info.width, info.height, fx, fy, cx, cy),
        stamp=None if view.unrelated else stamp_of(info),
        pose=from_pose(view.camera_pose.pose) if view.camera_pose.header.frame_id else None,
    )


def is_compressed(view: msg.View) -> bool:
    return bool(view.color.compressed.data)


def to_segments(tree: SegmentTree, view: msg.View) -> msg.SegmentTree:
    header = view.camera_info.header
    return msg.SegmentTree(
        header=header,
        leaves=to_raster(header, (tree.leaves + 1).astype(np.uint16), is_compressed(view)),
        parent=tree.parent.tolist(),
        cut_cost=tree.cut_cost.tolist(),
        adjacency=tree.adjacency.ravel().tolist(),
        objects=tree.objects.tolist(),
        view=view,
    )


def from_segments(message: msg.SegmentTree) -> SegmentTree:
    return SegmentTree(
        leaves=from_raster(message.leaves).astype(np.int32) - 1,
        parent=np.array(message.parent, np.int32),
        cut_cost=np.array(message.cut_cost, np.float32),
        adjacency=np.array(message.adjacency, np.int32).reshape(-1, 2),
        objects=np.array(message.objects, np.int32),
    )
