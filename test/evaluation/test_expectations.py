import pytest

from hier_seg.errors import InputError
from hier_seg.evaluation.expectations import Expectation, Reply, load_replay_test
from hier_seg.tasks.find import FindError, Match

CHAIR = Reply(FindError.OK, Match.SUBSTITUTE, ("chair", "sittable"), (1.0, 2.0, 0.5), "map", "")
NOTHING = Reply(FindError.NOT_FOUND, Match.NONE, ("",), None, "", "found no sofa")


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "expect.yaml").write_bytes(text.encode(encoding))
    return load_replay_test(tmp_path / "expect.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_as_a_clean_one(tmp_path, encoding):
    text = "input: bag\r\nexpect:\r\n- find: no\r\n  match: Substitute\r\n"
    text += "  near: [1, 2, 5e-1]\r\n  by_frame: 010\r\n"
    test = load(tmp_path, text, encoding)
    assert test.input == tmp_path / "bag"
    assert test.expectations == (Expectation("no", Match.SUBSTITUTE, near=(1, 2, 0.5), by_frame=10),)


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ("[]", "a list of entries"),
        ("[{find: sofa, neer: [1, 2, 3]}]", "entry 1 .* 'neer' is not one of"),
        ("[{find: sofa, near: [1,5, 2,0, 0,5]}]", "decimal points"),
        ("[{find: sofa, near: [1, 2, .nan]}]", "near is"),
        ("[{find: sofa, within: 1}]", "only with `near`"),
        ("[{find: sofa, error: missing}]", "not_found"),
        ("[{find: sofa, find: chair}]", "duplicate key"),
        ("[{find: sofa, by_frame: -1}]", "from 0"),
    ],
)
def test_a_mistake_is_named_rather_than_left_unchecked(tmp_path, entries, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, f"input: bag\nexpect: {entries}")


@pytest.mark.parametrize(
    ("expectation", "reply", "fault"),
    [
        (Expectation("sofa", Match.SUBSTITUTE, object="sittable", near=(1, 2.2, 0.5)), CHAIR, ""),
        (Expectation("sofa", Match.SUBSTITUTE, near=(1, 3, 0.5)), CHAIR, "1.00 m from"),
        (Expectation("sofa", Match.SUBSTITUTE, object="bench"), CHAIR, "got chair"),
        (Expectation("sofa"), CHAIR, "got substitute"),
        (Expectation("sofa"), NOTHING, "found no sofa"),
        (Expectation("sofa", error=FindError.NOT_FOUND), NOTHING, ""),
        (Expectation("sofa", error=FindError.NOT_FOUND), CHAIR, "got ok"),
    ],
)
def test_a_reply_is_held_against_every_part_of_an_expectation(expectation, reply, fault):
    assert fault in expectation.fault(reply)
    assert bool(fault) == bool(expectation.fault(reply))


def test_a_find_must_come_once_but_an_absence_must_last():
    present, absent = Expectation("sofa"), Expectation("sofa", error=FindError.NOT_FOUND)
    assert (present.settled_by(""), present.settled_by("a fault")) == (True, False)
    assert (absent.settled_by(""), absent.settled_by("a fault")) == (False, True)
