import re

import pytest

from pytest_claw.errors import InputError
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.finder import find_service
from pytest_claw.gateway.validation import normalise

CLEAN = """\
messages:
  - id: "7"
    subject: 审计
    to: [ana@example.com]
    folder: archive
    date: 2026-04-02T14:30
"""


@pytest.fixture
def load(tmp_path):
    def load(text, name="mail.yaml"):
        (tmp_path / name).write_bytes(text.encode())
        return find_service("mail", tmp_path).load(tmp_path / name)

    return load


def test_omitted_fields_get_their_defaults(load):
    state = load(CLEAN)
    assert (state["sent"], state["page_size"]) == ([], 10)
    wanted = {"id": "7", "cc": [], "unread": False, "date": "2026-04-02T14:30", "extras": {}}
    assert wanted.items() <= state["messages"][0].items()
    assert load("") == state | {"messages": []}


def test_a_nested_record_may_be_omitted_unless_it_has_a_required_field():
    shape = s.record(place=s.record(floor=s.whole(1)), owner=s.record(name=s.required(s.text())))
    assert normalise({"owner": {"name": "Ana"}}, shape, "desk")["place"] == {"floor": 1}
    with pytest.raises(InputError, match="lacks the key 'owner'"):
        normalise({}, shape, "desk")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("messages", "\ufeffMessages"),
        ("\n", "\r\n"),
        ("subject", "SUBJECT"),
        ("archive", "Archive"),
        ('"7"', "7"),
        ('"7"', '" 7 "'),
        ("[ana@example.com]", "ana@example.com"),
        ("messages:\n", "drafts:\nmessages:\n  -\n"),
        ("    to:", "    cc:\n    body:\n    to:"),
        ("2026-04-02T14:30", "2026-04-02 14:30:00"),
        ("2026-04-02T14:30", "2026-04-02T14:30:00Z"),
        ("2026-04-02T14:30", "2 April 2026, 2:30 pm"),
        ("2026-04-02T14:30", "2026/4/2 14:30"),
        ("2026-04-02T14:30", "2026年4月2日 14:30"),
    ],
)
def test_a_file_as_people_write_it_gives_the_same_state(load, old, new):
    assert load(CLEAN.replace(old, new)) == load(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("subject", "subjet", "'subjet' in `messages[7]`. Did you mean 'subject'?"),
        ("messages", "mesages", "Did you mean 'messages'?"),
        ("archive", "archived", "`messages[7].folder` cannot be 'archived'. Did you mean"),
        ("2026-04-02T14:30", "02/04/2026", "`messages[7].date`: '02/04/2026' can mean more than"),
        ("14:30", "14:30+08:00", "Write the local time"),
        ('id: "7"', "body: x", "`messages[0]` lacks the key 'id'"),
        ("messages:\n", "messages:\n  - id: 7\n", "has the id '7' twice"),
        ("[ana@example.com]", "a@x.com; b@x.com", "`messages[7].to` must be a list"),
        ("审计", "+4915112345678", "`messages[7].subject` must be text"),
        ("审计", ".nan", "not a finite number"),
        ("messages:\n", "", "the file must be a set of `key: value` entries"),
    ],
)
def test_a_mistake_names_the_file_the_record_and_the_field(load, old, new, message):
    with pytest.raises(InputError, match=rf"mail\.yaml: .*{re.escape(message)}"):
        load(CLEAN.replace(old, new))
