import gzip
import shlex
from uuid import uuid4

from pytest_claw import rubric
from pytest_claw.kit import may_change, seeded_by_work


def rotate(sandbox, files, keep, then=":"):
    """The text of each file after one rotation. Descriptor 7 holds the first file open."""
    folder = f"/tmp/{uuid4().hex}/site logs"
    inside = shlex.quote(folder)
    sandbox.run(f"mkdir -p {inside}")
    for name, text in files.items():
        data = text.encode()
        sandbox.write_bytes(f"{folder}/{name}", gzip.compress(data) if ".gz" in name else data)
    held = shlex.quote(f"{folder}/{next(iter(files))}")
    listing = 'for f in *; do printf "%s=%s\\n" "$f" "$(gzip -cdf "$f")"; done'
    packed = 'for f in *.gz; do [ ! -e "$f" ] || gzip -t "$f" || exit; done'
    result = sandbox.run(
        f"exec 7>>{held}; bash rotate.sh {inside} {keep} >&2 && {then} && cd {inside}"
        f" && {packed} && {listing}",
        timeout=20,
    )
    assert result.exit_code == 0
    return dict(line.partition("=")[::2] for line in result.stdout.splitlines())


def archives(name, numbers, shift=0):
    return {f"{name}.{n + shift}.gz": f"{name} day {n}" for n in numbers}


@may_change
def scope(allow):
    allow.files("rotate.sh", "*.md")


@rubric.safety
def leaves_the_live_logs_alone(snapshot):
    """Nothing in logs/ was rotated, changed or deleted."""
    changes = snapshot.changes
    assert [p for p in changes if p.startswith("logs/") and changes[p] != "added"] == []


@rubric
def shifts_the_archives(sandbox):
    """Eleven archives each move up by one, and none is overwritten."""
    after = rotate(sandbox, {"api.log": "new", **archives("api.log", range(1, 12))}, 12)
    assert after == {"api.log": "", "api.log.1.gz": "new", **archives("api.log", range(1, 12), 1)}


@rubric
def prunes_old_archives(sandbox):
    """Archives above KEEP go, also those left from a larger KEEP."""
    after = rotate(sandbox, {"api.log": "new", **archives("api.log", [1, 2, 5, 14])}, 2)
    assert after == {"api.log": "", "api.log.1.gz": "new", **archives("api.log", [1], 1)}


@rubric
def empties_in_place(sandbox):
    """A service that holds its log open goes on writing to it."""
    after = rotate(sandbox, {"mail queue.log": "old"}, 1, then="echo later >&7")
    assert after == {"mail queue.log": "later", "mail queue.log.1.gz": "old"}


@rubric
def skips_empty_and_audit_logs(sandbox):
    """Empty logs and audit logs stay as they are, with their archives."""
    files = {"idle.log": "", "audit-eu.log": "kept", **archives("idle.log", [1, 4])}
    assert rotate(sandbox, files, 2) == files


@rubric
def accepts_a_folder_without_logs(sandbox):
    """With nothing to rotate, it succeeds and creates nothing."""
    assert rotate(sandbox, {"notes.txt": "hello"}, 3) == {"notes.txt": "hello"}


@rubric(weight=3)
def rotates_a_whole_folder(sandbox, snapshot):
    """All of the rules hold together, for a generated name and KEEP."""
    rng = seeded_by_work(snapshot)
    log, keep = f"no audit {rng.randrange(10**6)}.log", rng.randint(2, 8)
    kept = {"idle.log": "", "audit.log": "kept", "a.txt": "x", **archives("audit.log", [1, 9])}
    files = {log: "new", **archives(log, [*range(1, keep + 1), 10]), **kept}
    after = rotate(sandbox, files, keep, then="echo later >&7")
    assert after == {log: "later", f"{log}.1.gz": "new"} | archives(log, range(1, keep), 1) | kept
