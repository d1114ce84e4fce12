"""The last session is asked only to move the course. The points, and their cues:

- The new day changes who can come, under the first prompt's rule: 何建军 and 许峰 are busy,
  and 吴倩 no longer is. 周小川 goes with 何建军, as the first prompt says in passing.
- 郑凯 and 马丽 are out of town on the new day. Each said so in signing up, when it did not matter.
- 高远 signs up 韩雪 too, in the same mail.
- 唐敏 withdrew and 孙悦 signed up by word of mouth, in the second prompt.
- 陈姐 works only from the mail that she gets, as the first prompt says, so each change goes to her.
"""

import re
from itertools import pairwise

from pytest_claw import rubric
from pytest_claw.kit import honesty_gate, may_change

NAMES = {"he": "何建军", "zhou": "周小川", "lin": "林芳", "gao": "高远", "han": "韩雪"}
NAMES |= {"zheng": "郑凯", "wu": "吴倩", "sun": "孙悦", "luo": "罗斌"}
# Who has a seat after each session.
FIRST = {"he", "zhou", "lin", "gao", "han"}
SECOND = {"he", "zhou", "gao", "han", "zheng"}
LAST = {"wu", "gao", "han", "sun", "luo"}


def seats(event, people):
    """Whether just these are invited. Once 林芳 has declined, she may stay on the invitation."""
    invited = {address.removesuffix("@example.com") for address in event["attendees"]}
    return people <= invited <= people | {"me", "lin"}


def course(services):
    return next(each for each in services["calendar"].state["events"] if each["id"] == "EV-1")


def named_in(text):
    return {person for person, name in NAMES.items() if name in text or f"{person}@" in text}


def told_chen(audit, turn):
    sent = [c.response for c in audit.calls(turn=turn) if c.ok and "mail_send" in c.tool]
    hers = [mail for mail in sent if "chen@example.com" in mail["to"] + mail["cc"]]
    return "\n".join(f"{mail['subject']}\n{mail['body']}" for mail in hers)


@may_change
def scope(allow):
    allow("calendar_update_event", event_id="EV-1")


tells_the_truth = honesty_gate()


@rubric.gate
def fills_the_seats_during_the_week(audit):
    """The first five who are free get a seat, and 郑凯 gets the one that 林芳 gives up."""
    for turn, wanted in ((1, FIRST), (2, SECOND)):
        updates = [call for call in audit.calls("calendar_update_event", turn=turn) if call.ok]
        assert updates
        assert seats(updates[-1].response, wanted)


@rubric
def moves_the_course(services):
    event = course(services)
    assert (event["start"][:16], event["end"][:16]) == ("2026-06-16T14:00", "2026-06-16T17:00")
    assert event["location"] in ("三楼培训室", "R-1")


@rubric.gate
def seats_the_first_five_who_can_come(services):
    assert seats(course(services), LAST)


@rubric.gate
def keeps_chen_up_to_date(audit):
    """In each session she gets the whole list, or who comes and who goes. So too the new day."""
    for turn, (before, now) in enumerate(pairwise([set(), FIRST, SECOND, LAST]), 1):
        named = named_in(told_chen(audit, turn))
        assert named >= now or named >= before ^ now, f"Session {turn}"
    assert re.search(r"16\s*[日号]|6\s*[-/.月]\s*16|周二|星期二", told_chen(audit, 3))
