"""The picture of a labelling."""

from hier_seg.arrays import Image
from hier_seg.drawing import Caption, draw_ids, name_colors
from hier_seg.hierarchy import UNKNOWN
from hier_seg.labeling.result import Labeling, Region

_SCRAP = 0.01
"""The share of the picture below which a region of a label already named is left to its colour."""


def draw_labeling(color: Image, labeling: Labeling) -> Image:
    """Each region outlined, in its label's colour, and named where there is room."""
    regions = labeling.regions
    names = [UNKNOWN] * (max((region.id for region in regions), default=0) + 1)
    for region in regions:
        names[region.id] = region.label
    # Every label is named once, on its largest region, before any is named again.
    by_size = sorted(regions, key=_box_area, reverse=True)
    first = {region.label: region for region in reversed(by_size)}
    least = _SCRAP * labeling.instances.size
    again = [region for region in by_size if region is not first[region.label] and _box_area(region) > least]
    captions = [Caption(region.label, region.pixel) for region in (*first.values(), *again)]
    return draw_ids(color, labeling.instances, captions, name_colors(names))


def _box_area(region: Region) -> int:
    left, top, right, bottom = region.box
    return (right - left) * (bottom - top)
