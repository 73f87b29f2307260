"""The picture of a labelling."""

from hier_seg.arrays import Image
from hier_seg.drawing import Caption, draw_ids, name_colors
from hier_seg.hierarchy import UNKNOWN
from hier_seg.labeling.result import Labeling, Region


def draw_labeling(color: Image, labeling: Labeling) -> Image:
    """Each region outlined, in its label's colour, and named where there is room."""
    regions = labeling.regions
    names = [UNKNOWN] * (max((region.id for region in regions), default=0) + 1)
    for region in regions:
        names[region.id] = region.label
    # Small regions choose their caption's place first: a large one is easily told from its colour.
    captions = [Caption(region.label, region.pixel) for region in sorted(regions, key=_box_area)]
    return draw_ids(color, labeling.instances, captions, name_colors(names))


def _box_area(region: Region) -> int:
    left, top, right, bottom = region.box
    return (right - left) * (bottom - top)
