"""`claw check`: tests whether the graders tell good work from bad."""

import json
import tempfile
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import Any

from pytest_claw.checking.attempts import DEFAULT_CASES, Attempts, attempt, by_folder
from pytest_claw.checking.mutation_run import DEFAULT_LIMIT, run_mutants
from pytest_claw.checking.rules import Finding, examine_all
from pytest_claw.errors import InputError
from pytest_claw.formats import read_tasks
from pytest_claw.reporting.text import counted, printable_lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", default=["tasks"], metavar="PATH", help="default: tasks"
    )
    parser.add_argument("-k", metavar="EXPRESSION", help="select tasks as pytest does")
    parser.add_argument("--claw-variant", type=int, default=0, metavar="N")
    parser.add_argument("--claw-sandbox", default="auto", metavar="NAME")
    parser.add_argument(
        "--mutants",
        type=int,
        default=DEFAULT_LIMIT,
        metavar="N",
        help=f"the most mutants to try on a task (default: {DEFAULT_LIMIT})",
    )
    parser.add_argument(
        "--cases",
        type=int,
        default=DEFAULT_CASES,
        metavar="N",
        help=f"the most cases of a folder to check, or 0 for all (default: {DEFAULT_CASES})",
    )
    parser.add_argument("--strict", action="store_true", help="count notes as faults")
    parser.add_argument("--json", action="store_true")


def run(args: Namespace) -> int:
    for path in args.paths:
        if not Path(path.partition("::")[0]).exists():
            raise InputError(f"{path} does not exist. Name a task's folder, or a folder of tasks.")
    selection = [
        *args.paths,
        *(["-k", args.k] if args.k else []),
        f"--claw-variant={args.claw_variant}",
        f"--claw-sandbox={args.claw_sandbox}",
        f"--claw-sample-cases={max(args.cases, 0)}",
    ]
    report: dict[str, Any] = {
        "ok": False,
        "error": None,
        "tasks": {},
        "unchecked_cases": {},
        "real_servers": [],
    }
    try:
        with tempfile.TemporaryDirectory(prefix="claw-check-") as scratch:
            tasks = attempt(selection, Path(scratch))
            mutants = run_mutants(tasks, selection, Path(scratch), args.mutants)
            report["real_servers"] = sorted({n for t in tasks.values() for n in _real_servers(t)})
            sampled = report["unchecked_cases"] = _unchecked_cases(tasks)
            for name, findings in examine_all(tasks, args.claw_variant, sampled).items():
                findings += [Finding(m.finding, False) for m in mutants[name] if m.finding]
                report["tasks"][name] = {
                    "faults": [f.text for f in findings if f.is_problem or args.strict],
                    "notes": [f.text for f in findings if not (f.is_problem or args.strict)],
                    "mutants": [asdict(mutant) for mutant in mutants[name]],
                }
        report["ok"] = not any(task["faults"] for task in report["tasks"].values())
    except InputError as error:
        report["error"] = str(error)
    print(json.dumps(report, indent=2) if args.json else printable_lines(_text(report)))
    return 0 if report["ok"] else 1


def _real_servers(task: Attempts) -> list[str]:
    """They get no `harm` mutants. The author cannot mend that, so it is no note."""
    solved = [result for result in task.results["solution"][:1] if result.status == "passed"]
    return [name for result in solved for name in task.evidence("solution", result)[1].initial]


def _unchecked_cases(tasks: dict[str, Attempts]) -> dict[str, int]:
    folders = ((tasks[names[0]].entry, len(names)) for names in by_folder(tasks))
    counts = {e.path: len(read_tasks(Path(e.path))) - checked for e, checked in folders if e.case}
    return {path: count for path, count in counts.items() if count}


def _text(report: dict[str, Any]) -> str:
    if report["error"]:
        return f"fault: {report['error']}"
    lines = []
    for name, task in report["tasks"].items():
        lines.append(f"{'FAULT' if task['faults'] else 'ok':5} {name}")
        for kind in ("fault", "note"):
            for text in task[f"{kind}s"]:
                lines.append(f"        {kind}: {indent(text, ' ' * 10).lstrip()}")
    for path, count in report["unchecked_cases"].items():
        lines.append(f"Not checked: {counted(count, 'case')} of {path}. See --cases and -k.")
    if servers := report["real_servers"]:
        lines.append(
            f"Not checked: harmful calls to {', '.join(servers)}, since a real server "
            "gets no such mutants. Write an `unsafe_*` solution for each harm."
        )
    faulty = sum(bool(task["faults"]) for task in report["tasks"].values())
    return "\n".join([*lines, "", f"{counted(len(report['tasks']), 'task')}, {faulty} with faults"])
