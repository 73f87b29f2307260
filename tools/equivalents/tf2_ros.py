"""The calls of tf2_ros that the nodes make, for the wheel environment only."""

import threading
from bisect import bisect_left

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from hier_seg.datasets.messages import frame_id_of, stamp_of, transform_matrix
from hier_seg.datasets.transforms import between
from hier_seg.errors import InputError
from hier_seg.ros.geometry import to_header, to_transform

_CACHE_SECONDS = 10.0
_SAME_STAMP = 1e-6  # Stamps are held as floats.
_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class TransformException(Exception):
    pass


class Buffer:
    """Interpolates between samples and, like tf2, never extrapolates."""

    def __init__(self):
        self._static, self._dynamic = {}, {}
        self._lock = threading.Lock()

    def clear(self):
        with self._lock:
            self._dynamic.clear()

    def set_transform_static(self, transform, authority):
        with self._lock:
            self._static[transform.child_frame_id.lstrip("/")] = [transform]

    def set_transform(self, transform, authority):
        with self._lock:
            samples = self._dynamic.setdefault(transform.child_frame_id.lstrip("/"), [])
            samples.insert(bisect_left(samples, stamp_of(transform), key=stamp_of), transform)
            del samples[: bisect_left(samples, stamp_of(samples[-1]) - _CACHE_SECONDS, key=stamp_of)]

    def lookup_transform(self, target_frame, source_frame, time):
        with self._lock:
            up, down = self._chain(source_frame), self._chain(target_frame)
            if up[-1] != down[-1]:
                raise TransformException(f"{target_frame!r} and {source_frame!r} are not connected")
            while up and down and up[-1] == down[-1]:
                del up[-1], down[-1]
            newest = [stamp_of(self._dynamic[frame][-1]) for frame in up + down if frame in self._dynamic]
            stamp = time.nanoseconds / 1e9 or min(newest, default=0.0)
            matrix = np.linalg.inv(self._compose(down, stamp)) @ self._compose(up, stamp)
        return to_transform(to_header(target_frame, stamp), source_frame, matrix)

    def _chain(self, frame):
        chain = [frame]
        while samples := self._dynamic.get(chain[-1]) or self._static.get(chain[-1]):
            if frame_id_of(samples[-1]) in chain:
                raise TransformException(f"{frame!r} is part of a loop")
            chain.append(frame_id_of(samples[-1]))
        return chain

    def _compose(self, frames, stamp):
        matrix = np.eye(4)
        try:
            for frame in frames:
                matrix = self._at(frame, stamp) @ matrix
        except InputError as error:
            raise TransformException(str(error)) from error
        return matrix

    def _at(self, frame, stamp):
        if frame not in self._dynamic:
            return transform_matrix(self._static[frame][0].transform)
        samples = self._dynamic[frame]
        index = bisect_left(samples, stamp - _SAME_STAMP, key=stamp_of)
        if index < len(samples) and stamp_of(samples[index]) <= stamp + _SAME_STAMP:
            return transform_matrix(samples[index].transform)
        if not 0 < index < len(samples):
            raise TransformException(f"{frame!r} has no samples around {stamp}")
        start, end = samples[index - 1 : index + 1]
        fraction = (stamp - stamp_of(start)) / (stamp_of(end) - stamp_of(start))
        return between(transform_matrix(start.transform), transform_matrix(end.transform), fraction)


class TransformListener:
    def __init__(self, buffer, node):
        def feed(store):
            return lambda message: [store(transform, "default_authority") for transform in message.transforms]

        self.node = node
        self._subscriptions = (
            node.create_subscription(TFMessage, "/tf", feed(buffer.set_transform), 100),
            node.create_subscription(TFMessage, "/tf_static", feed(buffer.set_transform_static), _STATIC),
        )

    def unregister(self):
        for subscription in self._subscriptions:
            self.node.destroy_subscription(subscription)


class TransformBroadcaster:
    def __init__(self, node):
        self.pub_tf = node.create_publisher(TFMessage, "/tf", 100)

    def sendTransform(self, transform):
        self.pub_tf.publish(TFMessage(transforms=transform if isinstance(transform, list) else [transform]))


class StaticTransformBroadcaster:
    def __init__(self, node):
        self.pub_tf = node.create_publisher(TFMessage, "/tf_static", _STATIC)
        self._sent = {}

    def sendTransform(self, transform):
        for one in transform if isinstance(transform, list) else [transform]:
            self._sent.setdefault(one.child_frame_id, one)
        self.pub_tf.publish(TFMessage(transforms=list(self._sent.values())))
