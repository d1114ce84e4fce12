"""task.yaml as people really write and save it."""

from datetime import date

import pytest

from pytest_claw.errors import InputError
from pytest_claw.formats import read_task
from pytest_claw.task.definition import TaskLimits

CLEAN = """\
prompt: |
  Shelve the books.
  Burn nothing.
group: general
family: finance
tags: [books]
today: 2026-04-23
services:
  shelf: data/shelf.json
limits:
  turns: 5
user:
  persona: A librarian.
  max_rounds: 2
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        content = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "task.yaml").write_bytes(content)
        return read_task(tmp_path)

    return read


def test_only_the_prompt_is_required(read):
    task = read("prompt: Hello.")
    assert (task.group, task.limits, task.network) == ("general", TaskLimits(24, 300), False)


def test_a_clean_file(read):
    task = read(CLEAN)
    assert (task.prompt, task.today) == ("Shelve the books.\nBurn nothing.\n", date(2026, 4, 23))
    assert (task.limits.turns, task.user.max_rounds) == (5, 2)
    assert task.labels == ["general", "finance", "books"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("prompt", "\ufeffprompt"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("prompt", "# A task\n---\n\nprompt"),
        ("prompt", "Prompt"),
        ("turns", "TURNS"),
        ("turns: 5", "turns: 5.0"),
        ("max_rounds", "max-rounds"),
        ("max_rounds", "maxRounds"),
        ("general", "General"),
        ("finance", "' Finance '"),
        ("shelf:", "Shelf:"),
        ("shelf: data/shelf.json", "shelf: {data: data/shelf.json}"),
        ("tags:", "attachments:\ntags:"),
        *(
            ("2026-04-23", spelling)
            for spelling in (
                *("'2026-04-23'", "20260423", "2026/4/23", "23/04/2026", "4/23/2026"),
                *("23.04.2026", "23 April 2026", "Apr 23, 2026", "2026年4月23日"),
                "2026-04-23T23:30:00-05:00",
            )
        ),
    ],
    ids=ascii,
)
def test_another_spelling_gives_the_same_task(read, old, new):
    assert repr(read(CLEAN.replace(old, new))) == repr(read(CLEAN))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("prompt", "promt", "unknown key 'promt' in the file. Did you mean 'prompt'?"),
        ("turns", "turn", "unknown key 'turn' in `limits`. Did you mean 'turns'?"),
        ("group: general", "group: a\ngroup: b", "'group' appears twice"),
        ("group: general", "group: a\nGroup: b", "'group' appears twice"),
        ("  shelf:", "  Shelf: other.json\n  shelf:", "'shelf' appears twice"),
        ("2026-04-23", "03/04/2026", "can mean more than one date"),
        ("2026-04-23", "April 2026", "can mean more than one date"),
        ("2026-04-23", "2026-02-30", "is not a date"),
        ("turns: 5", "turns: 0", "`limits.turns`"),
        ("turns: 5", "seconds: .nan", "`limits.seconds`"),
        ("turns: 5", "seconds: 5 min", "must be a number"),
        ("turns: 5", "5: turns", "unknown key '5'"),
        ("[books]", "books", "`tags` must be a list"),
        ("  turns", "\tturns", "line 11: not valid YAML"),
        ("A librarian.", "Role: librarian", "line 13: not valid YAML"),
        ("A librarian.", "!!python/object/apply:os.getcwd []", "not valid YAML"),
        ("  persona: A librarian.\n", "", "lacks the key 'persona'"),
        ("Shelve the books.\n  Burn nothing.", "", "`prompt`"),
        ("group:", "---\ngroup:", "not valid YAML"),
    ],
    ids=ascii,
)
def test_a_mistake_is_named_with_its_file(read, old, new, message):
    with pytest.raises(InputError, match=r"task\.yaml") as raised:
        read(CLEAN.replace(old, new))
    assert message in str(raised.value)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param("prompt: " + "x" * 2**20, "limit of 1 MiB", id="size"),
        pytest.param("prompt: " + "[" * 100_000, "nest", id="nesting"),
        pytest.param("prompt: &a [*a]", "deeper than the limit of 64", id="a cycle"),
        pytest.param(ALIASES, "limit of 2,000,000 values", id="aliases"),
        pytest.param("prompt: Café".encode("utf-16"), "Save it as UTF-8", id="utf-16"),
        pytest.param("prompt: Café".encode("cp1252"), "Save it as UTF-8", id="cp1252"),
    ],
)
def test_a_file_past_a_limit_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
