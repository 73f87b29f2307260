import pytest

from hier_seg.labeling.encoders.siglip import CropEncoder
from hier_seg.labeling.labeler import Labeler


@pytest.fixture(scope="session")
def shared_labeler():
    return Labeler()


@pytest.fixture
def labeler(shared_labeler):
    shared_labeler.reset()
    return shared_labeler


@pytest.fixture
def crops(monkeypatch):
    """An entry for each crop that is embedded."""
    made, embed = [], CropEncoder.__call__
    monkeypatch.setattr(CropEncoder, "__call__", lambda *arguments: made.append(1) or embed(*arguments))
    return made
