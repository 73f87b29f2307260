"""Each colour image of a recording with the depth image nearest in time."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

from hier_seg.datasets.topics import Topics
from hier_seg.errors import InputError

T = TypeVar("T")
MAX_SKEW = 0.12
"""Seconds. Free-running streams at 5 Hz, the slowest that drivers offer, are up to 0.1 s apart."""
_QUEUE_LENGTH = 60
"""Two seconds of a camera: how far one stream may lag behind the other in the recording."""


def never_paired(topics: Topics, skew: float) -> str:
    """What to tell an operator whose streams are `skew` seconds apart."""
    return (
        f"{topics.color} and {topics.depth} never pair: their stamps are {abs(skew):.3f} s apart, and "
        f"at most {MAX_SKEW} s will do. Stamp both from one clock, or turn on the driver's synchronisation"
    )


def pair(images: Iterable[tuple[bool, float, T]], topics: Topics) -> Iterator[tuple[T, T]]:
    """Turn (is_depth, stamp, image), in the order of arrival, into (colour, depth).

    No image is used twice, and no pair spans a jump back in time.
    """
    queues: list[deque[tuple[float, T]]] = [deque(maxlen=_QUEUE_LENGTH) for _ in range(2)]
    newest: dict[bool, float] = {}
    least_skew, paired = float("inf"), False
    for is_depth, stamp, image in images:
        jumped = stamp < newest.get(is_depth, stamp)
        if jumped:
            yield from _take_pairs(queues, ended=True)
            newest.clear()
        newest[is_depth] = stamp
        if len(newest) == 2:
            least_skew = min(least_skew, abs(newest[True] - newest[False]))
        queues[is_depth].append((stamp, image))
        for images_paired in _take_pairs(queues, ended=False):
            paired = True
            yield images_paired
    yield from _take_pairs(queues, ended=True)
    if not paired and least_skew > MAX_SKEW:
        raise InputError(never_paired(topics, least_skew))


def _take_pairs(queues: list[deque[tuple[float, T]]], ended: bool) -> Iterator[tuple[T, T]]:
    """Take the pairs that no image still to come could better. If none will come, empty the queues."""
    while all(queues):
        earlier, later = sorted(queues, key=lambda queue: queue[0][0])
        skew = later[0][0] - earlier[0][0]
        if skew > MAX_SKEW or (len(earlier) > 1 and abs(later[0][0] - earlier[1][0]) < skew):
            earlier.popleft()
        elif skew == 0 or len(earlier) > 1 or ended:
            yield queues[0].popleft()[1], queues[1].popleft()[1]
        else:
            return
    for queue in queues if ended else ():
        queue.clear()
