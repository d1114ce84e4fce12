"""A suite that leaves every kind of file in a run folder, and a way to compare such folders."""

import gzip
import hashlib
import io
import json
import shutil
import tarfile

from PIL import Image

from tests.support.fake_model import call, say, turn
from tests.support.project import GRADER, fair_verdict, is_for_judge, shelver, without_times

JUDGED = (
    GRADER
    + """
@rubric
def is_polite(trace, judge):
    return judge.score("The answer is polite.", trace.answer)
"""
)
SEEN = """
@rubric
def counts(snapshot):
    assert snapshot.read_text("numbers.txt").endswith("400000\\n")

@rubric
def looks_right(snapshot, judge):
    return judge.score("It is red.", snapshot.read_bytes("red.png"))
"""


def write_suite(project):
    """`count` leaves a snapshot of several chunks, and `fail` fails."""
    picture = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(picture, "PNG")
    files = {"workspace/red.png": picture.getvalue()}
    project.task("count", SEEN, prompt="Count.", files=files)
    project.task("fail", "@rubric\ndef never():\n    assert False")
    for name in ("shelve_a", "shelve_b"):
        project.task(name, JUDGED, files={"workspace/note.txt": name})


def script(request):
    if is_for_judge(request):
        return fair_verdict(request, 0.8)
    if "Count." in json.dumps(request["messages"]):
        return say("Counted.") if turn(request) else call("Bash", command="seq 400000 >numbers.txt")
    return shelver(request)


def copy_project(project, folder):
    shutil.copytree(project.path, folder, ignore=shutil.ignore_patterns("runs", ".*"))
    return folder


def contents(folder):
    """All of a run folder but for its id and its times."""
    found = {}
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        if path.name not in (".lock", "spend.log"):
            found[str(path.relative_to(folder))] = _content(path)
    manifest = found["run.json"]
    manifest.update(id=None, created=None, plan=sorted(manifest["plan"]))
    return found


def _content(path):
    if path.suffix == ".json":
        return _without_clocks(without_times(json.loads(path.read_bytes())))
    if path.suffix == ".gz":
        # A trial that was continued differs only in which replies it reused, and in the day.
        events = map(json.loads, gzip.decompress(path.read_bytes()).split(b"\n")[1:])
        return [without_times(fields | {"reused": None, "days": None}) for _, fields in events]
    if path.suffix != ".tar":
        return path.read_bytes()
    with tarfile.open(path) as archive:
        return {
            member.name: hashlib.sha256(archive.extractfile(member).read()).hexdigest()
            for member in archive
            if member.isfile()
        }


def _without_clocks(value):
    if isinstance(value, dict):
        return {k: _without_clocks(v) for k, v in value.items() if k not in ("started", "at")}
    return list(map(_without_clocks, value)) if isinstance(value, list) else value


def assert_same(folder, expected):
    ours, theirs = contents(folder), contents(expected)
    assert sorted(ours) == sorted(theirs)
    for name, content in ours.items():
        assert content == theirs[name], name
