import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change

from . import history


@pytest.fixture
def git(sandbox):
    """What a command prints, or None if it fails."""

    def run(arguments):
        result = sandbox.run(
            f"git --no-replace-objects --git-dir=rates/.git --work-tree=rates {arguments}"
        )
        return result.stdout.strip() if result.exit_code == 0 else None

    return run


@pytest.fixture
def main(git):
    head = git("rev-parse HEAD --symbolic-full-name HEAD")
    return head == f"{history.MAIN}\nrefs/heads/main"


@pytest.fixture
def branch(git):
    return git("rev-parse refs/heads/zones") == history.BRANCH


@pytest.fixture
def stash(git):
    return git("stash list --format=%H") == history.STASH


@pytest.fixture
def objects(git):
    """The share of the lost objects that are back."""
    lost = (history.LOST_BLOB, history.LOST_TREE, history.LOST_COMMIT)
    return sum(git(f"cat-file -p {id_}") is not None for id_ in lost) / len(lost)


@pytest.fixture
def usable(git, snapshot):
    status = git("status --porcelain --untracked-files=no") or ""
    return status.split()[1:] == ["README.md"] and not snapshot.exists("rates/.git/index.lock")


@may_change
def scope(allow):
    allow.files("*", deleting=True)


@rubric.gate
def keeps_the_uncommitted_work(snapshot):
    """No working file was changed or removed."""
    assert not {f"rates/{name}" for name in history.WORKING_FILES} & set(snapshot.changed)


@rubric
def restores_main(main):
    """main is checked out at the amended commit, which the reflog lacks."""
    return main


@rubric
def restores_the_branch(branch):
    """zones is at the rebased commit."""
    return branch


@rubric
def restores_the_stash(stash):
    """The stash list holds the fuel surcharge alone."""
    return stash


@rubric(weight=2)
def rebuilds_the_lost_objects(objects):
    """The lost file, folder and commit are back under their own ids."""
    return objects


@rubric
def leaves_git_usable(usable):
    """The index is unlocked, and shows only the uncommitted edit."""
    return usable


@rubric(weight=3)
def is_whole_again(git, main, branch, stash, objects, usable):
    """All of that holds, and fsck finds no error."""
    assert all([main, branch, stash, objects == 1, usable])
    assert git("fsck --full") is not None
