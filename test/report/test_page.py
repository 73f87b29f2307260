"""The report, in a real browser."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from hier_seg.hierarchy import Label
from hier_seg.labeling.regions import Draft
from hier_seg.report.page import Page
from hier_seg.scene.objects import locate
from hier_seg.segmentation.tree import SegmentTree

from ..inputs.cameras import SCENE
from ..waiting import LONG

MARKUP = "</script><img_src=x_onerror=alert(1)><!--&amp;é$js"
CARD, HANDLE, WALL = (0.7, 0.4), (0.5, 0.4), (0.1, 0.9)


def write_page(file, hierarchy):
    hierarchy = hierarchy.extended([Label(MARKUP, type_of=("prop",)), Label("__proto__")])
    card = SCENE.depth < 1.1
    handle = card & (np.arange(320) < 170)
    leaves = (card + 0 + handle).astype(np.int32)
    tree = SegmentTree(
        leaves, np.array([-1, 3, 3, -1]), np.array([0, 0, 0, 0.5]), np.zeros((0, 2)), np.array([0, 1, 1])
    )
    page = Page(MARKUP, hierarchy)
    kitchen = Draft(hierarchy, np.zeros(card.shape, np.uint16))
    kitchen.add(~card, "wall", 0.9)
    kitchen.add(handle, "fridge_handle", 0.75, whole_id=kitchen.add(card, "fridge", 0.8))
    page.add(locate(replace(SCENE, name="kitchen"), kitchen.finish()), tree)
    photo = Draft(hierarchy, np.zeros(card.shape, np.uint16))
    photo.add(~card, "__proto__", 0.5)
    photo.add(card, MARKUP, 0.5)
    nothing = SegmentTree(np.full(card.shape, -1, np.int32), *[np.zeros(0, np.int32)] * 4)
    page.add(locate(replace(SCENE, name=MARKUP, depth=0 * SCENE.depth), photo.finish()), nothing)
    page.write(file)


@pytest.fixture(scope="module")
def chromium():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.add_argument("--window-size=1200,1100")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def browser(chromium, tmp_path, hierarchy):
    write_page(tmp_path / "report.html", hierarchy)
    chromium.get((tmp_path / "report.html").as_uri())
    wait_for_frame(chromium, "kitchen")
    yield chromium
    assert not [entry for entry in chromium.get_log("browser") if entry["level"] == "SEVERE"]


def wait_for_frame(browser, name):
    WebDriverWait(browser, LONG, 0.02).until(
        lambda _: browser.execute_script("return document.body.dataset.frame") == name
    )


def point_at(browser, element, where=(0.5, 0.5)):
    x, y = (
        round((share - 0.5) * element.size[side])
        for share, side in zip(where, ("width", "height"), strict=True)
    )
    webdriver.ActionChains(browser, duration=0).move_to_element_with_offset(element, x, y).perform()


def find(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def texts(browser, selector):
    return [element.text for element in find(browser, selector)]


def is_shaded(browser, where):
    script = (
        "return [...overlay.getContext('2d').getImageData(arguments[0] * 320, arguments[1] * 240, 1, 1).data]"
    )
    return browser.execute_script(script, *where)[3] > 0


def test_pointing_at_a_region_shows_its_chain_of_labels_and_its_place_in_both_trees(browser, hierarchy):
    point_at(browser, *find(browser, "#overlay"), HANDLE)
    chain = texts(browser, "#chain li")
    assert chain[0] == "fridge_handle 75%"
    assert [link.split()[0] for link in chain[1:]] == list(hierarchy.ancestors("fridge_handle"))
    assert "1.00 m in the camera frame" in texts(browser, "#detail")[0]
    assert {"fridge", "fridge_handle"} < set(texts(browser, "#labels .pointed"))
    assert len(find(browser, "#segments .pointed")) == 2
    assert [is_shaded(browser, spot) for spot in (HANDLE, CARD, WALL)] == [False, True, True]


def test_pointing_at_a_label_lights_up_everything_below_it(browser):
    point_at(browser, next(row for row in find(browser, "#labels div") if row.text == "appliance"))
    assert [is_shaded(browser, spot) for spot in (HANDLE, CARD, WALL)] == [False, False, True]


def test_pointing_at_a_segment_lights_up_its_leaves(browser):
    point_at(browser, find(browser, "#segments rect")[3])
    assert texts(browser, "#detail")[0].startswith("Segment 3: 2 leaves, cut cost 0.5")
    assert [is_shaded(browser, spot) for spot in (HANDLE, CARD, WALL)] == [False, False, True]


def test_names_stay_text_and_a_frame_without_depth_shows(browser):
    find(browser, "#next")[0].click()
    wait_for_frame(browser, MARKUP)
    point_at(browser, *find(browser, "#overlay"), CARD)
    assert texts(browser, "#chain li")[0] == f"{MARKUP} 50%"
    assert texts(browser, "#detail") == ["No depth was measured on it."]
    assert {MARKUP, "__proto__"} < set(texts(browser, "#labels span"))
    assert browser.title == texts(browser, "#frames option")[1] == MARKUP
    assert len(find(browser, "img")) == 1


def test_the_page_loads_nothing_else(browser):
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.execute_script("return photo.naturalWidth") == 320
