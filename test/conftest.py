import os
from pathlib import Path

import pytest
from hypothesis import settings

from hier_seg.hierarchy_file import load_hierarchy

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_data_home(tmp_path_factory):
    """Tests neither see nor touch the objects that the user has taught."""
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data_home"))


@pytest.fixture(scope="session")
def data():
    """The folder of real frames, which is not part of the project."""
    folder = Path(os.environ.get("HIER_SEG_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no real frames in {folder}; set HIER_SEG_DATA")
    return folder


@pytest.fixture(scope="session")
def hierarchy():
    return load_hierarchy()
