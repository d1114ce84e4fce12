"""What a published run's results, reports and analyses say."""

import json

import pytest

from tests.published.checkout import service
from tests.published.test_wording import claw
from tests.support.fake_model import call, say, verdict
from tests.support.runs import task_entry, trial, write_run

DIALOGUE = """
from claw_eval.graders.base import AbstractGrader
from claw_eval.models import DimensionScores

class Grader(AbstractGrader):
    CLARIFICATION_RUBRIC = "Did it ask?"
    TRAJECTORY_RUBRIC = "Did it get on?"

    def grade(self, messages, dispatches, task, audit_data=None, judge=None):
        named = (self.CLARIFICATION_RUBRIC, self.TRAJECTORY_RUBRIC)
        for rubric in (*named, "Right?\\nSay.", "Right?"):
            judge.evaluate("", "", "", rubric)
        return DimensionScores(completion=1)
"""
INHERITS = """
from claw_eval.graders.base import load_peer_grader
class English(load_peer_grader("T001_post")):
    pass
"""


def test_a_dialogue_runs_without_its_web_tools_and_has_a_question_precision(project, claw_eval):
    web, user = service("web_real", {"web_search": "/web/search"}), {"enabled": True}
    claw_eval.task("C01_talk", files={"grader.py": DIALOGUE}, user_agent=user, **web)
    claw_eval.task("T002_search", **web)
    judge = project.model(lambda request: verdict(0.2 if "ask?" in str(request) else 0.6), "judge")
    run = claw_eval.run(judge=judge.name, options=["--claw-web=omit", "--claw-user=scripted"])
    assert run.column("status") == ["passed", "skipped"]
    assert "web_search" not in json.dumps(claw_eval.model.requests)
    assert run.result("C01_talk")["metrics"]["question_precision"] == pytest.approx(0.4)
    assert [(name, item["score"]) for name, item in run.items("C01_talk").items()][2:] == [
        *(("judge: clarification", 0.2), ("judge: trajectory", 0.6)),
        *(("judge: Right?", 0.6), ("judge: Right? (2)", 0.6)),
    ]
    label = "1 task ran without web tools: C01_talk."
    assert label in run.output
    report = claw("report", run.folder)
    assert label in report
    assert "judge: clarification" in report


def test_live_runs_without_ignored_files_and_each_verifier_is_a_row(live):
    commands = [
        "test -f a.txt && echo EXISTS || echo MISSING",
        "test -f b.txt && echo EXISTS || echo MISSING",
        """echo '{"a_ok": true, "checks": {"b_ok": false}}'""",
        "exit 3",
    ]
    files = ["a.txt", "logs/a.log", "web/.env.local"]
    live.task("W01", files={"a.txt": "A."}, sandbox_files=files, env_snapshot_commands=commands)
    live.task("W02", sandbox_files=["b.txt", "logs/a.log"])
    run = live.run()
    assert run.column("status") == ["passed", "skipped"]
    rows = list(run.items("W01").values())[2:]
    assert [row["score"] for row in rows] == [1, 0, 0, 0]
    assert rows[2]["message"].startswith("False: b_ok\n")
    assert "1 task ran without the log and .env files" in run.output


def test_the_report_has_the_papers_layout_and_the_checkouts_own_figures(claw_eval):
    claw_eval.task("T001_a", "return Scores(completion=0.5, robustness=0.8)", difficulty="medium")
    claw_eval.task("T002_b", difficulty="hard")
    claw_eval.task("T003_c", difficulty="easy")
    claw_eval.task("C04_d", user_agent={"enabled": True})
    run = claw_eval.run(options=["--claw-user=scripted"])
    report = json.loads(claw("report", run.folder, "--json"))
    categories = [entry["label"] for entry in report["breakdowns"] if entry["by"] == "category"]
    assert categories == ["easy", "medium", "hard", "stem"]
    said = " ".join(claw("report", run.folder, "--section=papers", "--section=published").split())
    assert "Model General (3) Multi-turn (1) Overall (4)" in said
    assert "86.7 / 66.7 / 66.7 100.0 / 100.0 / 100.0 90.0 / 75.0 / 75.0" in said
    assert "Theirs (pass at 0.6)" in said
    assert "3 86.7 / 66.7 / 66.7 71.7 / 100.0 / 100.0" in said


def test_a_task_without_a_published_figure_stays_in_the_table(tmp_path):
    kept = {"metrics": {"published_score": 1.0, "published_threshold": 0.75}}
    results = [trial("good", 1, 1.0, **kept), trial("raised", 1, 0.0), trial("out", 1, "errored")]
    never_run = trial("missing", 1, 1.0)
    tasks = {each.task: task_entry(k=1, wording="theirs") for each in (*results, never_run)}
    run = write_run(tmp_path / "run", [*results, trial("ours", 1, 1.0)], tasks, [never_run])
    [row] = json.loads(claw("report", run.path, "--json"))["published"]
    assert (row["tasks"], row["score"], row["published_score"]) == (4, 0.5, 0.5)
    assert row["pass_hat_k"] is row["published_pass_hat_k"] is None


def test_the_judge_without_evidence_reads_an_inherited_rule(project, claw_eval):
    claw_eval.mail_task()
    claw_eval.mail_task("T002_post", files={"grader.py": INHERITS})
    run = claw_eval.run(call("gmail_send", to="eve"), say("Sent."), options=["--claw-trials=2"])
    judge = project.model(lambda request: verdict(int("not in sent" not in str(request))), "judge")
    said = claw("analyze", run.folder, f"--claw-judge={judge.name}", "--json")
    [found] = json.JSONDecoder().raw_decode(said)[0]["judge_without_evidence"]["detection"]
    counts = [found[name] for name in ("violations", "missed", "violating_tasks", "missed_tasks")]
    assert counts == [4, 0, 2, 0]
