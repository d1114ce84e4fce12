import csv
import io
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_claw import spreadsheet
from pytest_claw.errors import InputError
from pytest_claw.reporting.scores.loading import load_scores

CLEAN = "task,family,A 1.5,B\npay,finance,0.94,0.8\n计划,ops,0.125,1\n"
SCORES = {"A 1.5": {"pay": [0.94], "计划": [0.125]}, "B": {"pay": [0.8], "计划": [1]}}


def read(folder, content):
    (folder / "m.csv").write_bytes(content.encode())
    table = load_scores([folder / "m.csv"], "live")
    return {m: {task: cell.scores for task, cell in table.scored(m).items()} for m in table.models}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeffScores, by task;;;\r\n;;;\r\nTask;Family;A 1.5;B\r\n\r\npay;finance;0,94;0,8\r\n"
        ";;;\r\n计划;ops;0,125;1\r\n",
        'sep=,\nTask\nTASK ID, family, A 1.5, B,\npay, finance, "0,94", .8,\n计划,ops,1.25E-1,1.0,',
        "task\tA 1.5\tB\tMean\npay\t94%\t80 %\t87%\n计划\t12,5%\t100%\t56%\nTotal\t1.07\t1.8\t\n",
        ",task,A 1.5,B,Remarks\r0,pay,0.94,0.8,checked\r1,计划,0.125,1,\r,Source: our runs\r",
    ],
)
def test_a_matrix_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == SCORES


@pytest.mark.parametrize("blank", ["", " ", "n/a", "-", "#N/A", "NaN"])
def test_an_empty_cell_is_missing_and_not_zero(tmp_path, blank):
    assert read(tmp_path, CLEAN.replace("0.8", blank))["B"] == {"计划": [1]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "found no header row"),
        ("task,A\n", "has no scores"),
        ("task,A\npay,94\n", "line 2, column 'A': '94' is not a score"),
        ("task,A\npay,1\nplan,-0.5\n", "line 3, column 'A': '-0.5' is not a score"),
        ("task,A\npay,1\nplan,#DIV/0!\n", "is not a score"),
        ("task,A\npay,0,94\n", "line 2: '94' is in column 3, which has no header"),
        ("task,A,a\npay,1,1\n", "the column 'a' appears twice"),
        ("task,A\npay,1\npay,0\n", "line 3: the task 'pay' appears twice"),
        ("task,A\n,1\n", "names no task"),
        ('task,A,B\npay,1,"1\nplan,0,0\nship,0,0\n', "quote"),
    ],
    ids=range(10),
)
def test_a_bad_matrix_gets_a_message_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=r"m\.csv") as error:
        read(tmp_path, content)
    assert message in str(error.value)


def test_a_very_long_cell_is_read(tmp_path):
    assert read(tmp_path, "task,A\n" + "x" * 200_000 + ",1\n") == {"A": {"x" * 200_000: [1]}}


def test_a_matrix_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "MAX_CELLS", 7)
    with pytest.raises(InputError, match="more than the limit"):
        read(tmp_path, CLEAN)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text('task,;\t"\n\r01.%A-e', max_size=40))
def test_any_text_gives_scores_in_range_or_a_message(tmp_path_factory, body):
    try:
        found = read(tmp_path_factory.getbasetemp(), "task,A\n" + body)
    except InputError:
        return
    assert all(0 <= s <= 1 for row in found.values() for scores in row.values() for s in scores)


@pytest.fixture
def live_scores():
    path = Path(os.environ.get("CLAW_SHARED", "absent"), "data/live-scores.csv").resolve()
    if not path.is_file():
        pytest.skip("$CLAW_SHARED does not lead to the published Live scores")
    return path


def test_the_published_live_figures(live_scores, claw, tmp_path):
    report = claw("report", live_scores, "--claw-protocol", "live", "--json").json
    rows = report["leaderboards"][0]["rows"]
    figures = {
        r["model"]: (r["passed"], f"{r['pass_rate']:.1%}", f"{r['score']:.1%}") for r in rows
    }
    assert figures["Claude Opus 4.6"] == (70, "66.7%", "83.7%")
    assert figures["GPT-5.4"] == (67, "63.8%", "81.8%")
    assert figures["Gemini 3.1 Pro"][:2] == (57, "54.3%")
    assert figures["Doubao Seed 2.0 Pro"][:2] == (47, "44.8%")
    assert [row["model"] for row in rows[4:6]] == ["MiniMax M2.7", "Gemini 3.1 Pro"]
    assert [report["discrimination"][name] for name in ("all_pass", "all_fail")] == [19, 27]
    rates = [(part["label"], part["pass_rate"]) for part in report["breakdowns"]]
    assert round(min(rate for label, rate in rates if label == "workspace"), 3) == 0.722
    assert round(max(rate for label, rate in rates if label == "service"), 3) == 0.598

    header, *lines = csv.reader(io.StringIO(live_scores.read_text(encoding="utf-8")))
    saved = ["\ufeffLive scores", "", ";".join(header), ";;;"]
    saved += [";".join(line[:3] + [cell.replace(".", ",") for cell in line[3:]]) for line in lines]
    (tmp_path / "saved.csv").write_bytes("\r\n".join(saved).encode())
    assert claw("report", "saved.csv", "--claw-protocol=live", "--json").json == report
