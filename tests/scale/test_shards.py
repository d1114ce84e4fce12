import json
import random
import shutil

import pytest

from pytest_claw.cli import main
from pytest_claw.runs.ownership import Ownership
from pytest_claw.runs.result import TrialKey
from pytest_claw.runs.shards import tasks_of_shard
from tests.scale.suite import assert_same, contents, script, write_suite
from tests.support.fake_model import fail
from tests.support.project import shelver


@pytest.fixture
def merge(project, capsys):
    def merge(*shards, out="merged"):
        capsys.readouterr()
        arguments = [str(getattr(shard, "folder", shard)) for shard in shards]
        status = main(["merge", *arguments, f"--claw-out={project.path / out}"])
        return status, "".join(capsys.readouterr())

    return merge


def shards_of(project, count, *options):
    return [project.run(f"--claw-shard={n}/{count}", *options) for n in range(1, count + 1)]


@pytest.mark.parametrize("seed", range(10))
def test_shards_are_a_balanced_partition_whatever_the_order(seed):
    rng = random.Random(seed)
    sizes = {f"task{n}": rng.choice([1, 3, 9]) for n in range(rng.randrange(1, 40))}
    keys = [TrialKey("m", 0.0, task, n) for task, size in sizes.items() for n in range(size)]
    count = rng.randrange(1, 9)
    shards = [tasks_of_shard(rng.sample(keys, len(keys)), n + 1, count) for n in range(count)]
    assert sorted(task for shard in shards for task in shard) == sorted(sizes)
    loads = [sum(map(sizes.get, shard)) for shard in shards]
    assert max(loads) - min(loads) <= max(sizes.values())


def test_merged_shards_equal_the_whole_run_and_can_be_regraded(project, merge):
    write_suite(project)
    project.shorten_delays()
    options = [project.model(script).option, "--claw-trials=2", "--claw-error-rate=0.3"]
    whole, shards = project.run(*options), shards_of(project, 3, *options)
    assert [shard.row["trials"] for shard in shards] == [4, 2, 2]
    assert "shard 2/3: 1 task, 2 trials" in shards[1].output
    status, output = merge(*reversed(shards))
    assert (status, output.splitlines()[0]) == (0, "Merged 3 shards: 4 tasks, 8 trials.")
    merged = project.path / "merged"
    assert_same(merged, whole.folder)
    assert next(merged.glob("trials/*/*/shelve_a/1/snapshot.tar")).stat().st_nlink == 3
    assert main(["report", str(merged)]) == 0

    before = contents(shards[0].folder)
    for folder in (merged, whole.folder):
        project.run(f"--claw-regrade={folder}", f"--claw-judge={project.model(script).name}")
    assert json.loads((merged / "summary.json").read_text())["complete"]
    assert len(list(merged.rglob("grade-1.json"))) == 8
    assert contents(shards[0].folder) == before


def test_selection_comes_first_and_an_empty_shard_is_fine(project, merge):
    for name in ("a_one", "b_other", "c_one"):
        project.task(name)
    project.write("test_plain_one.py", "def test_plain(): pass")
    options = ["-k", "_one", "--claw-agent=solution", "--claw-trials=1", "--claw-fail-under=1"]
    shards = shards_of(project, 3, *options)
    assert [shard.column("task") for shard in shards] == [["a_one"], ["c_one"], []]
    assert [shard.exit_code for shard in shards] == [0, 0, 0], shards[2].output
    assert ["2 passed" in shard.output for shard in shards] == [True, False, False]
    assert "Gate for this shard alone passed" in shards[0].output
    assert project.run(shards[2].resume).exit_code == 0
    for shard in shards[:2]:
        project.run(shard.regrade, "--claw-threshold=0.5")
    status, output = merge(*shards, "--claw-fail-under=1")
    assert (status, "Gate passed" in output) == (0, True), output
    assert project.run("--claw-shard=3/3", "-n1", *options).exit_code == 0


def test_a_shard_is_resumed_alone_or_after_the_merge(project, merge):
    for name in "ab":
        project.task(name)
    model = project.model(lambda request: fail(500))
    shards = shards_of(project, 2, model.option, "--claw-trials=1")
    model.script = shelver
    project.run(shards[0].resume, "--claw-shard=2/2").assert_refused("is shard 1/2")
    assert project.run(shards[0].resume, "--claw-shard=1/2").column("status") == ["passed"]
    status, output = merge(*shards)
    assert (status, "--claw-resume=" in output) == (1, True)
    model.requests.clear()
    assert project.run("--claw-resume=merged").column("status") == ["passed"] * 2
    assert len(model.requests) == 2


def test_merge_refuses_what_is_not_one_whole_run(project, merge):
    for name in "abc":
        project.task(name)
    one, two, three = shards_of(project, 3, "--claw-trials=1")

    def assert_refused(shards, *words, out="merged"):
        status, output = merge(*shards, out=out)
        assert status == 2
        assert all(word in output for word in words), output
        assert not (project.path / "merged").exists()

    def second(*options):
        return [one, project.run("--claw-shard=2/3", "--claw-trials=1", *options), three]

    def edited(change):
        folder = shutil.copytree(two.folder, project.path / "edited", dirs_exist_ok=True)
        manifest = json.loads((folder / "run.json").read_text())
        change(manifest)
        (folder / "run.json").write_text(json.dumps(manifest))
        return [one, folder, three]

    assert_refused([two], "missing: 1/3, 3/3")
    assert_refused([two, *second()], "overlap: both are shard 2/3")
    assert_refused([one, project.run("--claw-shard=2/2")], "one of 2 shards")
    assert_refused([one, project.run()], "not made with --claw-shard")
    assert_refused([one, "tasks"], "tasks is not a run folder")
    assert_refused(second("--claw-seed=1"), "--claw-seed is 1, and 0 in")
    assert_refused(second("--ignore=tasks/c"), "c was selected only in")
    assert_refused(edited(lambda m: m["tasks"]["b"].update(release="r2")), "release is r2")
    assert_refused(edited(lambda m: m["versions"].update({"pytest-claw": "9"})), "version is 9")
    assert_refused([one, two, three, "--claw-fail-under=1"], "reference solutions")
    assert_refused([one, two, three], "never overwritten", out="tasks")
    assert_refused([one, two, three], "is in the shard", out=one.folder / "inside")
    held = Ownership(two.folder)
    assert_refused([one, two, three], "in use by another pytest")
    held.release()
    project.run(two.regrade)
    assert_refused([one, two, three], "gradings is 2, and 1 in")
    project.task("c", prompt="Something else.")
    assert_refused(second(), "c: its files")


def test_merge_refuses_an_alias_that_stood_for_two_models(project, merge):
    for name in "ab":
        project.task(name)
    model, shards = project.model(), []
    for number, name in enumerate(["small", "large"], 1):
        project.write("claw.yaml", {"models": {"m": {"model": name, "base_url": model.url}}})
        shards.append(project.run("--claw-model=m", "--claw-trials=1", f"--claw-shard={number}/2"))
    status, output = merge(*shards)
    assert (status, "m stands for" in output) == (2, True), output


@pytest.mark.parametrize("value", ["0/4", "5/4", "1", "/4", "1/0", "a/b", "1/4/2"])
def test_a_bad_shard_is_a_usage_error(project, value):
    project.run(f"--claw-shard={value}").assert_refused("is not I/N")
