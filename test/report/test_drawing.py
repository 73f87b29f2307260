import numpy as np

from hier_seg.drawing import Caption, draw_ids, name_colors

GREY = np.full((120, 160, 3), 128, np.uint8)


def test_regions_are_tinted_and_outlined_and_the_background_stays_plain():
    ids = np.full((120, 160), -1, np.int32)
    ids[40:80, 20:60], ids[40:80, 100:140] = 1, 2
    picture = draw_ids(GREY, ids)
    assert (picture[0, 0] == 128).all()
    assert (picture[40, 30] == 255).all()
    assert len({tuple(picture[60, column]) for column in (40, 80, 120)}) == 3
    assert (GREY == 128).all()


def test_a_caption_is_never_covered_by_a_later_one_and_stays_in_the_picture():
    nothing, first = np.zeros((120, 160), np.uint16), Caption("fridge_handle", (159, 0))
    alone = draw_ids(GREY, nothing, [first])
    crowded = draw_ids(GREY, nothing, [first, *[Caption("é" * 90, (140, 2))] * 9])
    plate = (alone == 24).all(axis=-1)
    assert plate.sum() > 500
    assert (crowded[plate] == alone[plate]).all()


def test_a_name_keeps_its_colour_whatever_it_is_drawn_with():
    assert (name_colors(["wall", "mug"])[1] == name_colors(["mug"])[0]).all()
