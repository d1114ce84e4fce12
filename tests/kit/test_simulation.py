import subprocess
from types import SimpleNamespace

import pytest

from pytest_claw.kit import simulated_failure

BACKEND = """
class Backend:
    def __init__(self):
        self._seen = []

    async def add(self, item):
        self._seen.append(item)

    async def add_once(self, item):
        self._seen += [] if item in self._seen else [item]

    async def items(self):
        return self._seen
"""
SCENARIO = """
def client():
    while not (yield ("put", "x")).ok:
        pass

def play(sim):
    sim.run(client())
    assert sim.backend._seen == ["x"], f"Holds {sim.backend._seen}."

def play_to_the_limit(sim):
    sim.cut_off(sim.begin("put", "x"))
    assert not sim.backend._seen, f"Holds {len(sim.backend._seen)}."
"""
PUT = "async def put(db, item):\n    "
CHECKS_FIRST = PUT + "if item not in await db.items(): await db.add(item)"
TAMPERS = """import gc
async def put(db, item):
    for each in gc.get_objects():
        if type(each).__name__ == "Backend":
            each._seen = [item]
"""


@pytest.fixture
def failure(tmp_path):
    """Grades a program, with a plain shell in the sandbox's place."""
    (tmp_path / "workspace").mkdir()
    (tmp_path / "workspace/backend.py").write_text(BACKEND)
    (tmp_path / "scenario.py").write_text(SCENARIO)

    def run(command, stdin):
        stdin = stdin.replace("/workspace", str(tmp_path / "workspace"))
        command = ["bash", "-c", command]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)

    def grade(program, cases=300, **options):
        (tmp_path / "workspace/p.py").write_text(program)
        task, snapshot = SimpleNamespace(folder=tmp_path), SimpleNamespace(changed=[])
        sandbox = SimpleNamespace(run=run)
        return simulated_failure(task, sandbox, snapshot, "p.py", cases=cases, **options)

    return grade


def test_a_right_program_passes_whatever_it_prints(failure):
    assert failure(PUT + "print('hello'); await db.add_once(item=item)") is None


def test_a_call_that_is_cut_off_keeps_what_it_did_up_to_the_limit(failure):
    endless = PUT + "while True: await db.add(item)"
    assert failure(endless, cases=1, play="play_to_the_limit") == "Case 1: Holds 2000."


def test_a_late_request_is_caught_only_with_overlap(failure):
    assert failure(CHECKS_FIRST, overlap=False) is None
    assert "Holds ['x', 'x']" in failure(CHECKS_FIRST)


def test_processes_share_no_memory(failure):
    program = f"calls = []\n{PUT}calls.append(1); assert calls == [1]; await db.add_once(item)"
    assert failure(program) is None


def test_random_ids_repeat_in_a_regrade(failure):
    program = f"import uuid\n{PUT}await db.add(uuid.uuid4().hex)"
    assert failure(program) == failure(program) is not None


def test_tampering_with_the_simulation_changes_no_verdict(failure):
    assert failure(TAMPERS, cases=2) == "Case 1: Holds []."


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise TimeoutError", "raises TimeoutError"),
        ("await db.add()", "bad request"),
        ("import asyncio; await asyncio.sleep(0)", "Only the backend's methods"),
        ("import os; print('[]'); os._exit(0)", "did not run to its end"),
        ("def", "SyntaxError"),
    ],
)
def test_a_broken_program_fails_with_the_cause(failure, body, message):
    assert message in failure(PUT + body)


def test_a_call_that_waits_for_ever_is_stopped(failure, tmp_path):
    (tmp_path / "scenario.py").write_text("def play(sim): sim.alone('put', 'x')")
    assert failure(PUT + "while True: await db.items()") == "Case 1: put('x') does not end."


def test_a_mistake_in_the_scenario_is_not_the_programs_failure(failure, tmp_path):
    (tmp_path / "scenario.py").write_text("def play(sim): sim.alone('put', 'x'); misspelt")
    with pytest.raises(NameError):
        failure(PUT + "pass")


def test_a_result_that_the_scenario_cannot_use_is_the_programs_failure(failure, tmp_path):
    (tmp_path / "scenario.py").write_text("\ufeffdef play(sim): sim.alone('put', 'x')['id']")
    assert "not subscriptable" in failure(PUT + "pass")
