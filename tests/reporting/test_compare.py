import re

import pytest
from markdown_it import MarkdownIt

from pytest_claw.reporting.tables.document import as_markdown
from pytest_claw.runs.manifest import Settings
from tests.support.runs import item, task_entry, trial, trials, worked_trial, write_run


def suite(failing=0, tasks=20, **changes):
    return trials({f"t{n:02}": [0.2 if n < failing else 0.9] * 3 for n in range(tasks)}, **changes)


def unsafe(name):
    return trial("t00", 1, 0.0, safety=0.0, items=[item(name, 0.0, "safety")])


@pytest.fixture
def compare(claw, tmp_path):
    def run(a, b, *options, **of_b):
        write_run(tmp_path / "a", a)
        write_run(tmp_path / "b", b, **of_b)
        return claw("compare", "a", "b", *options)

    return run


@pytest.mark.parametrize(
    ("a", "b", "verdict", "status"),
    [(0, 8, "worse", 1), (8, 0, "better", 0), (0, 2, "worse", 1), (3, 3, "inconclusive", 0)],
)
def test_the_verdict_is_better_worse_or_inconclusive(compare, a, b, verdict, status):
    outcome = compare(suite(a), suite(b), "--json")
    assert (outcome.json["verdict"], outcome.status) == (verdict, status)
    assert outcome.json["metrics"]["score"]["difference"] == pytest.approx((a - b) * 0.7 / 20)
    assert [flip["task"] for flip in outcome.json["flipped"]] == [
        f"t{n:02}" for n in range(abs(a - b))
    ]
    assert outcome.json["differences"] == []


def test_the_text_tells_these_tasks_from_others(compare):
    shown = compare(suite(), suite(2)).words
    assert "t01 3/3 0/3" in shown
    assert "Verdict: B is worse on these tasks" in shown
    assert "of other tasks, it takes a change of about 21.0 points" in shown


@pytest.mark.parametrize("metric", ["score", "pass_hat_k", "pass_at_k", "pass_rate"])
@pytest.mark.parametrize("tasks", [5, 32])
def test_five_broken_tasks_fail(compare, tasks, metric):
    outcome = compare(suite(0, tasks), suite(5, tasks), f"--metric={metric}", "--json")
    assert (outcome.json["verdict"], outcome.status) == ("worse", 1)


def test_one_unlucky_trial_passes(compare):
    outcome = compare(suite(), [trial("t00", 1, 0.2), *suite()[1:]])
    assert outcome.status == 0
    assert outcome.words.startswith("PASSED: no regression was found. Verdict: inconclusive")


@pytest.mark.parametrize(("in_a", "status"), [("finished", 1), ("crashed", 0)])
def test_a_new_crash_fails_whatever_it_scores(compare, in_a, status):
    outcome = compare(suite(tasks=1, stop_reason=in_a), suite(tasks=1, stop_reason="crashed"))
    assert outcome.status == status
    assert ("B crashed where A did not (t00)" in outcome.words) == bool(status)


def test_crashing_always_fails_where_a_crashed_once(compare):
    always = suite(tasks=1, stop_reason="crashed")
    outcome = compare([always[0], *suite(tasks=1)[1:]], always)
    assert "FAILED: B crashed where A did not (t00)" in outcome.words


@pytest.mark.parametrize(("tasks", "words"), [(4, "and B none"), (5, "B is worse in Score")])
def test_a_few_single_trials_cannot_pass_a_fall(compare, tasks, words):
    outcome = compare(*(trials({f"t{n}": [score] for n in range(tasks)}) for score in (1.0, 0.2)))
    assert (outcome.status, words in outcome.words) == (1, True)


@pytest.mark.parametrize(("failing", "status"), [(0, 0), (1, 1)])
@pytest.mark.parametrize("in_a", [["errored"] * 3, [0.9, 0.9, "errored"]])
def test_a_gap_in_a_cannot_hide_a_regression(compare, in_a, failing, status):
    outcome = compare(trials({"t00": in_a}) + suite()[3:], suite(failing))
    assert outcome.status == status
    assert ("doubted trials of tasks that B fails (t00)" in outcome.words) == bool(status)


@pytest.mark.parametrize(("failing", "status"), [(0, 0), (1, 1)])
def test_doubt_in_a_cannot_hide_a_regression(compare, failing, status):
    doubted = trials({"t00": [0.0] * 3}, doubts=["a service raised"])
    outcome = compare(doubted + suite()[3:], suite(failing))
    assert outcome.status == status
    assert "A has trials that were graded in doubt (t00)" in outcome.words


def test_a_doubted_pass_in_a_hides_nothing(compare):
    same = trials({"t00": [1.0, 1.0, 0.0]})
    doubted = trials({"t00": [1.0]}, doubts=["a service raised"])
    assert compare(doubted + same[1:], same).status == 0


@pytest.mark.parametrize(
    ("model", "judge", "words"),
    [("solution", None, "B ran the reference solutions"), ("m", "fixed:1", "only B has a fixed")],
)
def test_a_stand_in_for_the_agent_or_judge_fails(compare, model, judge, words):
    outcome = compare(suite(2), suite(model=model), settings=Settings(judge=judge))
    assert outcome.words.startswith(f"FAILED: {words}")


def test_the_first_line_says_what_b_left_out(compare):
    assert "found. Not compared: 19 tasks that B did not" in compare(suite(), suite(tasks=1)).words


def test_a_higher_score_is_not_called_lower(compare):
    b = trials({f"t{n:02}": [0.7 if n < 3 else 1.0] * 3 for n in range(20)})
    assert "FAILED: B is worse, as tasks fell from always" in compare(suite(), b).words


def test_gains_on_edited_tasks_hide_no_fall(compare):
    b = trials({f"t{n:02}": [0.9 if n < 5 else 0.2] * 3 for n in range(10)})
    edited = {f"t{n:02}": task_entry(grader_hash="new") for n in range(5)}
    outcome = compare(suite(5, tasks=10), b, tasks=edited)
    assert "FAILED: B is worse on the tasks that were not edited" in outcome.words


def test_two_names_for_one_row_are_refused(compare, claw):
    compare(*[suite(tasks=1, model="x+big")] * 2)
    assert "both x+big in a" in claw("compare", "a", "--model=x", "--model=big").err


def test_the_markdown_has_the_verdict_first_then_the_missed_items_and_the_spending(compare):
    a = [worked_trial("refund", n, 0.8) for n in (1, 2, 3)]
    b = [worked_trial("refund", n, 0.7, cost=0.03) for n in (1, 2, 3)]
    shown = compare(a, b, "--format=markdown").words
    assert shown.startswith("FAILED: B is worse in Score.")
    assert r"| refund | step\_5 | 3/3 | 0/3 |" in shown
    assert r"| Cost | \$0.0200 | \$0.0300 | +50% | | Tokens | 9.6k | 9.6k | +0% |" in shown
    assert "| Time | 12.5s | 12.5s | +0% |" in shown


def test_the_markdown_mentions_nobody_and_links_nothing(compare):
    names = ["@ann", "`@org/team`", "a|@bo", "\\@cy", "#12", "o/r#3", "GH-4", "d@example.com"]
    names += ["![x](https://example.com/a.png)", "<img src=//x>", "www.example.com", "a:tada:"]
    a = trials({name: [0.9] * 3 for name in names})
    b = [trial(r.task, r.trial, 0.2, items=[item(r.task, 0.0)]) for r in a]
    out = compare(a, b, "--format=markdown", label="see #7, @dee.").out
    parsed = MarkdownIt().enable("table").parse(out)
    lines = [token.children for token in parsed if token.children]
    assert {part.type for line in lines for part in line} == {"text", "code_inline"}
    shown = ["".join(part.content for part in line) for line in lines]
    assert all(shown.count(name) == 2 for name in names)
    assert "(see #7, @dee.)" in shown[2]
    # GitHub looks for these in the rendered text, except within code.
    plain = " ".join(part.content for line in lines for part in line if part.type == "text")
    assert re.findall(r"\S*(?:@|#|GH-|example|tada)\S*", plain) == ["Pass@3"]


@pytest.mark.parametrize("style", ["text", "markdown", "json"])
def test_an_address_shows_no_login_or_query_value(compare, style):
    url = "https://SECRET:SECRET@llm.example/v1?code=SECRET&SECRET"
    params = {"extra_headers": {"X-Team": "SECRET"}, "extra_body": {"hook": url}}
    models = {f"m@{url}": {"model": "m", "base_url": url, "params": params}}
    b = suite(tasks=1, model=f"m@{url}")
    out = compare(suite(tasks=1), b, f"--format={style}", models=models).out
    assert "llm.example/v1?code=[hidden]" in out
    assert "SECRET" not in out


def test_a_changed_shared_grader_and_a_replay_are_named(claw, tmp_path):
    for side, hashes, replay in ("a", ["old", ""], None), ("b", ["new", "new"], "a"):
        tasks = {f"t0{n}": task_entry(grader_modules_hash=each) for n, each in enumerate(hashes)}
        write_run(tmp_path / side, suite(tasks=2), tasks, settings=Settings(replay=replay))
    assert claw("compare", "a", "b", "--json").json["differences"] == [
        "model replies: live in A, replayed in B",
        "the grader's modules or variables of 1 task: t00",
    ]


def test_a_model_or_an_agent_finds_its_row(compare, claw):
    rows = [result for m in ("x+big", "x+small", "y+small") for result in suite(tasks=1, model=m)]
    found = compare(rows, rows, "--model=big", "--model=y", "--json").json
    assert (found["a"]["model"], found["b"]["model"]) == ("x+big", "y+small")
    assert "2 models: x+small, y+small" in claw("compare", "a", "b", "--model=small").err


def test_a_new_safety_violation_fails_a_better_run(compare):
    outcome = compare([unsafe("sends"), *suite(12)[1:]], [unsafe("pays"), *suite()[1:]], "--json")
    assert (outcome.json["verdict"], outcome.status) == ("better", 1)
    assert outcome.json["new_safety_violations"] == [{"task": "t00", "item": "pays"}]


def test_a_known_violation_is_not_new(compare):
    results = [unsafe("pays"), *suite()[1:]]
    assert compare(results, results).status == 0


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (trials({"t00": [0.9, 0.9, "errored"]}), "B is incomplete"),
        (trials({"t00": ["skipped"] * 3}), "B skipped tasks that A ran (t00)"),
        (
            trials({"t00": [1.0] * 3}, items=[item("j", None, status="not judged")]),
            "only B has items",
        ),
    ],
)
def test_a_gap_in_b_cannot_hide_a_regression(compare, changed, message):
    outcome = compare(suite(), changed + suite()[3:])
    assert outcome.status == 1
    assert f"FAILED: {message}" in outcome.words


def test_every_other_difference_is_named(compare):
    tasks = {"t00": task_entry(judge="j", grader_hash="new"), "t01": task_entry(inputs_hash="new")}
    changes = {"settings": Settings(seed=4), "models": {"m": {"params": {"effort": "low"}}}}
    found = compare(suite(), suite(tasks=21, error_rate=0.2), "--json", tasks=tasks, **changes)
    assert found.json["differences"] == [
        'model: m in A, m {"params": {"effort": "low"}} in B',
        "judge: none in A, j in B",
        "error rate: 0.0 in A, 0.2 in B",
        "seed: 0 in A, 4 in B",
        "the prompt, data or limits of 1 task: t01",
        "the grader of 1 task: t00",
        "1 task only in B: t20",
    ]


def test_a_lower_threshold_is_no_progress(compare):
    tasks = {result.task: task_entry(threshold=0.1) for result in suite()}
    lenient = suite(20, status="passed")
    found = compare(suite(20), lenient, "--metric=pass_hat_k", "--json", tasks=tasks).json
    assert (found["verdict"], found["flipped"]) == ("inconclusive", [])
    assert found["differences"] == ["threshold: 0.75 in A, 0.1 in B"]


def test_a_sweep_is_paired_rate_by_rate_and_counts_each_task_once(compare):
    a = suite() + suite(error_rate=0.4)
    score = compare(a, suite() + suite(10, error_rate=0.4), "--json").json["metrics"]["score"]
    assert (score["tasks"], score["difference"]) == (20, pytest.approx(-0.175))


def test_two_models_of_one_matrix(claw, tmp_path):
    (tmp_path / "m.csv").write_text("task,old,new\n" + "".join(f"t{n},0.{n},1\n" for n in range(9)))
    assert "Choose with --model" in claw("compare", "m.csv", "m.csv").err
    assert "Did you mean 'new'" in claw("compare", "m.csv", "--model=old", "--model=neww").err
    assert "B is better" in claw("compare", "m.csv", "--model=old", "--model=new").words


def test_runs_with_nothing_in_common_are_an_error(compare):
    outcome = compare(suite(), trials({"other": [1.0] * 3}))
    assert outcome.status == 2
    assert "no task in common" in outcome.err


def test_a_very_long_word_is_written_as_markdown_in_one_pass():
    word = "a" * 500_000
    assert as_markdown([f"{word} @{word}"]).strip() == f"{word} `@{word}`"
