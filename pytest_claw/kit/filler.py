"""For generators: everyday messages, so that the ones that matter do not stand alone.

Tasks draw their data from here, so any change to what is drawn, or in which order, changes them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from random import Random
from typing import Any

Record = dict[str, Any]
Templates = Sequence[Sequence[str]]

_SMALL_TALK = {
    "en": [
        "I hope that your week is going well so far.",
        "Sorry for the slow reply, it has been a busy few days here.",
        "Thank you again for your help the other day.",
        "I tried to call earlier, but could not get through.",
        "I am between meetings, so I will keep this short.",
        "Our mail was playing up, so you may get this twice.",
        "I am working through my list before the week runs out.",
        "Mornings are the best time to reach me at the moment.",
        "We are a little short of hands here this month.",
    ],
    "zh": [
        "这几天事情比较多，一直没顾上写邮件，还请见谅，今天抽空把手头的事情理了一遍。",
        "上回的事多亏你帮忙，一直想当面道个谢，总是碰不上，只好先在邮件里说一声。",
        "刚才打你电话没有打通，估计是在开会，就不再打扰了，写在邮件里也方便以后查找。",
        "我们的邮箱最近不太稳定，如果同一封邮件收到了两遍，看其中一封就可以了。",
        "最近天气变化大，办公室里好几位同事都感冒了，你也多注意身体，别太劳累。",
        "这阵子我上午一般都在办公室，下午经常在外面，有事找我的话上午打电话最方便。",
        "部门里最近人手有点紧，有些事情回复得不够及时，有照顾不到的地方请多包涵。",
    ],
}


def drawn(
    rng: Random, templates: Templates, topics: Sequence[Record], count: int
) -> Iterator[list[str]]:
    """Random templates, each filled in from a random topic, and `{n}` with a number up to 19."""
    for template in rng.choices(templates, k=count):
        words = rng.choice(topics) | {"n": rng.randint(2, 19)}
        yield [part.format_map(words) for part in template]


@dataclass(frozen=True)
class Filler:
    first_day: date
    days: int
    mail: Templates = ()
    """Each is a sender, a subject and a body. A sender without a domain is at example.com."""
    chat: Templates = ()
    """Each is an author, a channel or `@person`, a text, and perhaps a reply's author and text."""
    language: str = "en"
    mails: int = 320
    posts: int = 260
    """How many are drawn. About 30 of each will do: more make a task longer, not harder."""

    @cached_property
    def workdays(self) -> list[str]:
        days = (self.first_day + timedelta(days=n) for n in range(self.days))
        return [str(day) for day in days if day.weekday() < 5]

    def moment(self, rng: Random) -> str:
        """A time in office hours."""
        return f"{rng.choice(self.workdays)} {rng.randint(8, 17):02}:{rng.randrange(60):02}"

    def among_mail(
        self, rng: Random, me: str, messages: list[Record], topics: Sequence[Record]
    ) -> Record:
        """Returns the mail service's data. Small talk is added, so that no message stands out."""
        others = [
            {"date": self.moment(rng), "sender": sender, "subject": subject, "body": body}
            for sender, subject, body in drawn(rng, self.mail, topics, self.mails)
        ]
        mail: list[Record] = [{"to": [me]} | message for message in messages + others]
        for message in mail:
            first, second, last = rng.sample(_SMALL_TALK[self.language], 3)
            message["body"] = f"{first} {second} {message['body']} {last}"
            if "@" not in message["sender"]:
                message["sender"] += "@example.com"
        return {"me": me, "messages": _numbered("M", "date", mail)}

    def among_chat(
        self, rng: Random, messages: list[Record], topics: Sequence[Record]
    ) -> list[Record]:
        """Returns the chat service's `messages`, with everyday posts mixed in."""
        others = []
        posts = drawn(rng, self.chat, topics, self.posts)
        for n, (author, channel, text, *reply) in enumerate(posts):
            post = {"time": self.moment(rng), "author": author}
            post |= {"to": channel[1:]} if channel.startswith("@") else {"channel": channel}
            others.append(post | {"id": f"post-{n}", "text": text})
            if reply:
                later = {"thread": f"post-{n}", "time": post["time"][:-2] + "59"}
                others.append(post | later | {"author": reply[0], "text": reply[1]})
        return _numbered("C", "time", messages + others)


def _numbered(prefix: str, clock: str, messages: list[Record]) -> list[Record]:
    """Numbers messages in order of time, so that an id does not give away which ones matter."""
    ordered = sorted(messages, key=lambda message: message[clock])
    ids = {m["id"]: f"{prefix}-{n}" for n, m in enumerate(ordered, 1) if "id" in m}
    return [
        m | {"id": f"{prefix}-{n}", "thread": ids.get(m.get("thread"), "")}
        for n, m in enumerate(ordered, 1)
    ]
