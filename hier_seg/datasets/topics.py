"""Which topics of a bag or a live system carry the camera."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from posixpath import commonpath
from typing import Any

from hier_seg.errors import InputError

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
CLOUD_TYPE = "sensor_msgs/msg/PointCloud2"
_DEPTH_ENCODING = re.compile(r"^(16uc1|mono16|32fc1)|compresseddepth", re.IGNORECASE)
_DEPTH_NAME = re.compile(r"/(aligned_)?depth(/|_reg|_to_|_image|_raw|_0|$)", re.IGNORECASE)
_REGISTERED_NAME = re.compile(r"registered|aligned|_to_(rgb|color)")
_BY_PRODUCT = re.compile(r"(\b|_)(ir|infra(red)?\d?|confidence|disparity)(\b|_)|_to_depth", re.IGNORECASE)


@dataclass(frozen=True)
class Topics:
    """The topics of one camera. None means "not named" before the choice, and "not used" after it."""

    color: str | None = None
    depth: str | None = None
    color_info: str | None = None
    depth_info: str | None = None
    cloud: str | None = None

    @staticmethod
    def read(setting: Callable[[str], str | None]) -> Topics:
        """From options or parameters, which are named as in `settings`."""
        return Topics(*(setting(name) or None for name in Topics().settings()))

    def settings(self) -> dict[str, str | None]:
        """The topics under the names that users set them by, such as `color_topic`."""
        return {f"{role}_topic": topic for role, topic in vars(self).items()}

    def __str__(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, vars(self).values())))


@dataclass(frozen=True)
class Stream:
    """A topic, and what one of its messages tells about it. Without a message, its name has to do."""

    topic: str
    msgtype: str
    encoding: str = ""
    frame_id: str = ""

    @staticmethod
    def of(topic: str, msgtype: str, message: Any) -> Stream:
        """Describe a topic by one of its images, clouds or calibrations."""
        encoding = getattr(message, "encoding", getattr(message, "format", ""))
        return Stream(topic, msgtype, encoding, message.header.frame_id.lstrip("/"))

    @property
    def holds_depth(self) -> bool:
        """Whether the images can be depth, by their encoding where that is known."""
        if not self.encoding:
            return bool(_DEPTH_NAME.search(self.topic)) and not self.topic.endswith("/compressed")
        return bool(_DEPTH_ENCODING.search(self.encoding)) and "jpeg" not in self.encoding


def choose_topics(streams: Sequence[Stream], named: Topics) -> Topics:
    """Fill in the topics that the user has not named, where there is one sensible choice."""
    images, infos, clouds = (
        [stream for stream in streams if stream.msgtype in types]
        for types in (IMAGE_TYPES, (INFO_TYPE,), (CLOUD_TYPE,))
    )
    colors = [image for image in images if not image.holds_depth and image.topic != named.depth]
    depths = [image for image in images if image.holds_depth and not _BY_PRODUCT.search(image.topic)]
    if named.cloud or (clouds and not (named.color or named.depth or (colors and depths))):
        return Topics(cloud=_choose("cloud", clouds, named.cloud).topic)
    color = _choose("color", images if named.color else _one_camera(colors), named.color, *_BEST_VERSION)
    # Where 8-bit depth is all there is, choose it: decoding it then says what is wrong.
    depths = depths or [image for image in images if "depth" in image.topic.lower() and image != color]
    depth = _choose(
        "depth", images if named.depth else depths, named.depth, *_near(color), _registered, *_BEST_VERSION
    )
    color_info = depth_info = None
    if infos or named.color_info:
        color_info = _choose("color-info", infos, named.color_info, *_near(color)).topic
    own = [
        info for info in infos if _kinship(info, depth) > _kinship(info, color) or _twin(info, depth, color)
    ]
    if own or named.depth_info:
        depth_info = _choose(
            "depth-info", infos if named.depth_info else own, named.depth_info, *_near(depth)
        ).topic
    return Topics(color.topic, depth.topic, color_info, depth_info)


Preference = Callable[[Stream], int]
_BEST_VERSION: tuple[Preference, ...] = (
    lambda stream: stream.msgtype == IMAGE_TYPES[0],
    lambda stream: "rect" in stream.topic,
    lambda stream: "color" in stream.topic,
    lambda stream: "raw" in stream.topic,
)
"""Among image_proc's versions of one picture: not compressed, rectified, demosaiced, and 16-bit depth."""


def _choose(role: str, candidates: list[Stream], named: str | None, *preferences: Preference) -> Stream:
    best = [stream for stream in candidates if not named or stream.topic.strip("/") == named.strip("/")]
    for preference in preferences:
        top = max(map(preference, best), default=0)
        best = [stream for stream in best if preference(stream) == top]
    if len(best) == 1:
        return best[0]
    raise _undecided(role, best or candidates, named)


def _undecided(role: str, candidates: list[Stream], named: str | None = None) -> InputError:
    if not candidates:
        return InputError(
            f"no messages on {named or f'any {role} topic'}: a camera needs colour, depth and "
            "CameraInfo topics, or an organised XYZRGB cloud"
        )
    cause = f"no messages on {named}" if named else f"several {role} topics would do"
    return InputError(
        f"{cause}: set --{role}-topic to one of {', '.join(sorted(s.topic for s in candidates))}"
    )


def _one_camera(colors: list[Stream]) -> list[Stream]:
    """The colour streams without infrared, grey and pictures of depth, if all come from one camera."""
    for unwanted in (
        lambda stream: _BY_PRODUCT.search(stream.topic),
        lambda stream: _DEPTH_NAME.search(stream.topic) or stream.topic.endswith("/compressedDepth"),
        lambda stream: re.search("mono|8UC1|16UC1|32FC1", stream.encoding or stream.topic),
    ):
        colors = [stream for stream in colors if not unwanted(stream)] or colors
    if len({stream.frame_id or stream.topic.rpartition("/image")[0] for stream in colors}) > 1:
        raise _undecided("color", colors)
    return colors


def _near(image: Stream) -> tuple[Preference, ...]:
    """Prefer a stream in the image's frame, and then one beside it in the tree of names."""
    return (lambda stream: stream.frame_id in (image.frame_id, ""), lambda stream: _kinship(stream, image))


def _registered(depth: Stream) -> bool:
    return bool(_REGISTERED_NAME.search(depth.topic))


def _twin(info: Stream, image: Stream, other: Stream) -> bool:
    """Whether a calibration is in the image's frame, and that tells it from the other image."""
    return "" != info.frame_id == image.frame_id != other.frame_id


def _kinship(first: Stream, second: Stream) -> int:
    """How many leading parts the two names share."""
    return len(PurePosixPath(commonpath([f"/{first.topic}", f"/{second.topic}"])).parts)
