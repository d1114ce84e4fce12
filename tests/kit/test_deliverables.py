import random

import pytest

from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.grading.recording import recording
from pytest_claw.grading.views import Snapshot
from pytest_claw.kit import near, number, read_figures, read_object, read_rows
from pytest_claw.task.contents import pack


@pytest.fixture
def written(tmp_path):
    """A workspace whose one file, `out`, has this text."""
    snapshot = WorkspaceArchive(tmp_path / "workspace.tar")

    def write(text, encoding="utf-8"):
        pack({} if text is None else {"out": text.encode(encoding)}, snapshot.archive)
        return Snapshot(snapshot, {})

    with recording():
        yield write
    snapshot.close()


@pytest.mark.parametrize(
    ("wanted", "forms"),
    [
        (2350, [2350, 2350.0, "2350.", " +2,350.00 ", "2 350", "£2,350", "2350 €", "2.35E3"]),
        (2350, ["２，３５０", "￥2350", "2\u202f350"]),
        (-2350, [-2350, "−2350", "-£2,350", "$-2,350", "(2,350.00)", "($2,350)"]),
        (0.5, [".5", "0.50%", "0.5 ％"]),
        (None, [None, True, "", "-", "$", "nan", "inf", [14], "14 or 15", "14k", "--14", "(-14)"]),
        (None, ["1,4", "14,04", "0,014", "1 4", "1_4"]),
    ],
)
def test_a_number_is_read_in_each_usual_form_and_nothing_else_is(wanted, forms):
    assert [number(form) for form in forms] == [wanted] * len(forms)


def test_a_formatted_number_comes_back_and_the_slack_includes_its_ends():
    rng = random.Random(0)
    for _ in range(500):
        cents, slack = rng.randint(-(10**7), 10**7), rng.randint(0, 500)
        form = rng.choice(["{:.2f}", "{:,.2f}", "${:,.2f}", "{:+.2f}%"]).format
        assert number(form(cents / 100)) == cents / 100
        for side in (-1, 1):
            assert near(form((cents + side * slack) / 100), cents / 100, slack / 100)
            assert not near(form((cents + side * (slack + 1)) / 100), cents / 100, slack / 100)


def test_rows_are_the_same_however_they_were_saved(written):
    text = '\ufeff Plate ,Second\r\n\r\nK74 ,"1,030"\r\n,\r\nM58\r\n , \r\n'
    rows = [{"plate": "k74", "second": "1,030"}, {"plate": "m58", "second": ""}]
    assert read_rows(written(text), "out") == rows


@pytest.mark.parametrize("text", [None, "", "[1]", "[" * 100_000], ids=range(4))
def test_a_missing_or_broken_file_holds_nothing(written, text):
    snapshot = written(text)
    assert (read_rows(snapshot, "out"), read_object(snapshot, "out")) == ([], {})
    with pytest.raises(AssertionError, match="out must be a JSON object with a number for 't'"):
        read_figures(snapshot, "out", ["t"])


TABLES = {
    "spaced": '"id", "amount"\n"a1", "2,5"\n"a2", "7"\n',
    "semicolons": "id;amount\na1;2,5\na2;7",
    "tabs": "id\tamount\r\na1\t2,5\r\na2\t7\r\n",
    "title": 'Refunds\n\nid,amount\na1,"2,5"\na2,7\n',
    "padded title": "Refunds, March;\nid;amount\na1;2,5\na2;7\n",
    "blank lines": '\n\nid,amount\na1,"2,5"\na2,7\n\n',
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("form", TABLES)
def test_a_table_is_found_in_each_form(written, form, encoding):
    rows = [{"id": "a1", "amount": "2,5"}, {"id": "a2", "amount": "7"}]
    assert written(TABLES[form], encoding).read_csv("out") == rows


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("id,note\n1," + "x" * 140_000, [{"id": "1", "note": "x" * 140_000}]),
        ("id\na;b\nc", [{"id": "a;b"}, {"id": "c"}]),
        ("id,note\n", []),
        ("id,note\na,x,y\nb,x,y", [{"id": "a", "note": "x"}, {"id": "b", "note": "x"}]),
        ("id,note\na,x;y;z\nb,", [{"id": "a", "note": "x;y;z"}, {"id": "b", "note": ""}]),
    ],
    ids=range(5),
)
def test_odd_cells_do_not_move_the_header(written, text, rows):
    assert read_rows(written(text), "out") == rows


def test_a_table_that_cannot_be_read_fails_with_the_cause(written):
    with pytest.raises(AssertionError, match="quote is never closed"):
        read_rows(written('id,note\n1,"a\n2,b'), "out")


def test_figures_need_a_number_for_each_key_and_for_no_other(written):
    snapshot = written('\ufeff{"Profit": "-£2,350", "df": 4, "note": "See above"}')
    assert read_figures(snapshot, "out", ["profit", "DF"]) == {"profit": -2350, "DF": 4}
    with pytest.raises(AssertionError, match="'note'"):
        read_figures(snapshot, "out", ["profit", "note"])
