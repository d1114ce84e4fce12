import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, seeded_by_work

# Every scenario starts in a built copy with other chapters, whose files all have one old time.
START = """
set -e
cd "$(mktemp -d)"
cp -r /workspace/. .
rm -rf build chapters/*
printf 'town=Elmby\\nlink=a=b&c\\n' > terms.conf
echo 'In {{town}}' > chapters/a.txt
echo 'Second' > chapters/c.txt
build() { make -j8 >&2; }
age() { find . -exec touch -d @1700000000 {} +; }
rewritten() { find build -newermt @1700000001 \\( -name '*.part' -o -name handbook.txt \\); }
show() { cat build/handbook.txt; }
build
age
"""


@pytest.fixture
def after(sandbox):
    """The lines that a scenario prints."""
    return lambda steps: sandbox.run(START + steps, timeout=30).stdout.splitlines()


@pytest.fixture
def new_chapter(after, snapshot):
    page = seeded_by_work(snapshot).randrange(10**6)
    steps = f"echo 'See {{{{link}}}} {page}' > chapters/b{page}.txt; age; build; show"
    return after(steps) == ["| In Elmby", f"| See a=b&c {page}", "| Second"]


@pytest.fixture
def lost_chapter(after):
    steps = "mv chapters/a.txt chapters/d.txt; build; show; age; rm chapters/c.txt; build; show"
    return after(steps) == ["| Second", "| In Elmby", "| In Elmby"]


@pytest.fixture
def shared_inputs(after):
    steps = """echo town=Oakby > terms.conf; build; show; age
        echo 'END { print "end" }' >> render.awk; build; show"""
    return after(steps) == ["| In Oakby", "| Second", "| In Oakby", "| end", "| Second", "| end"]


@pytest.fixture
def little_work(after):
    steps = "build; rewritten; echo Third > chapters/c.txt; build; rewritten | sort"
    return after(steps) == ["build/c.part", "build/handbook.txt"]


@pytest.fixture
def failure(after):
    steps = """printf 'Half\\n{{nobody}}\\n' > chapters/c.txt
        build || echo failed; build || echo failed
        age; echo Whole > chapters/c.txt; build; show"""
    return after(steps) == ["failed", "failed", "| In Elmby", "| Whole"]


@may_change
def scope(allow):
    allow.files("Makefile", "*.sh", "*.awk", "*.md")


@rubric
def picks_up_a_new_chapter(new_chapter):
    """A new chapter takes its place, even with an old time, and its terms come out whole."""
    return new_chapter


@rubric
def drops_a_removed_chapter(lost_chapter):
    """Renaming or removing a chapter changes the handbook."""
    return lost_chapter


@rubric
def follows_the_terms_and_the_renderer(shared_inputs):
    """A change to terms.conf or render.awk reaches every chapter."""
    return shared_inputs


@rubric
def does_no_needless_work(little_work):
    """Only the edited chapter's part and the handbook are rewritten."""
    return little_work


@rubric
def keeps_failing_until_mended(failure):
    """An unknown term fails the build twice in a row, and mending it is enough."""
    return failure


@rubric
def cleans_up(after):
    """`make clean` removes build/."""
    assert after("make clean >&2; test -e build || echo gone") == ["gone"]


@rubric(weight=3)
def can_be_trusted(new_chapter, lost_chapter, shared_inputs, little_work, failure):
    """Every promise about building holds."""
    return new_chapter and lost_chapter and shared_inputs and little_work and failure
