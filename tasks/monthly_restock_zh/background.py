"""Everyday messages that decide nothing, too many to read. They name the same people and
things as the deciding ones, so a search narrows the field and does not give the answer."""

from datetime import date, timedelta

DAYS = [date(2026, 8, 10) + timedelta(days=n) for n in range(36)]
WORKDAYS = [str(day) for day in DAYS if day.weekday() < 5]
SMALL_TALK = [
    "这几天事情比较多，一直没顾上写邮件，还请见谅，今天抽空把手头的事情理了一遍。",
    "上回的事多亏你帮忙，一直想当面道个谢，总是碰不上，只好先在邮件里说一声。",
    "刚才打你电话没有打通，估计是在开会，就不再打扰了，写在邮件里也方便以后查找。",
    "我们的邮箱最近不太稳定，如果同一封邮件收到了两遍，看其中一封就可以了。",
    "最近天气变化大，办公室里好几位同事都感冒了，你也多注意身体，别太劳累。",
    "这阵子我上午一般都在办公室，下午经常在外面，有事找我的话上午打电话最方便。",
    "部门里最近人手有点紧，有些事情回复得不够及时，有照顾不到的地方请多包涵。",
]
MAIL = [
    ("sales@hengyuan.example", "恒远机电：对账", "{name}的 {n} 张发票已寄出，请查收。"),
    ("sales@hengyuan.example", "恒远机电：新品", "{name}明年会出 {n} 个新型号，现有价格不变。"),
    ("sales@jiahe.example", "嘉禾工业：展会邀请", "十一月的工业展我司在 {n} 号馆，欢迎参观。"),
    ("sales@jiahe.example", "嘉禾工业：包装", "{name}的外箱换了颜色，交期和价格都不变。"),
    ("sales@xunda.example", "迅达五金：问候", "节日期间照常发货，{name}备货充足。"),
    ("sales@xunda.example", "迅达五金：满意度调查", "耽误您 {n} 分钟，请为我们的服务打分。"),
    ("sales@hongtai.example", "宏泰配件：资料", "第 {n} 版产品目录已寄出。"),
    ("caiwu", "发票提醒", "{old} 的发票还没交到财务，已经晚了 {n} 天。"),
    ("shenji", "抽查", "请提供 {old} 的验收单。"),
    ("gongyi", "图纸", "{name}（{id}）的图纸已更新到第 {n} 版，用量不变。"),
]
CHAT = [
    ("laoma", "supply", "{name}挪到 {n} 号货架了。"),
    ("laoma", "supply", "{old} 的送货单谁拿了？", "xiaolin", "在我这里。"),
    ("gaojie", "supply", "{name}的检验记录还差 {n} 份，请补录。", "laoma", "下午补。"),
    ("gaojie", "supply", "华南仓有 {n} 件{name}外观不良，先隔离。"),
    ("gaojie", "supply", "{name}的检具还有 {n} 天到校准期。"),
    ("xiaolin", "supply", "{name}明年的框架协议还有 {n} 条要谈。"),
]


def moment(rng):
    return f"{rng.choice(WORKDAYS)} {rng.randint(8, 17):02}:{rng.randrange(60):02}"


def numbered(prefix, clock, messages):
    """Numbered in order of time, so that an id does not give away which ones matter."""
    ordered = sorted(messages, key=lambda message: message[clock])
    ids = {m["id"]: f"{prefix}-{n}" for n, m in enumerate(ordered, 1) if "id" in m}
    return [
        m | {"id": f"{prefix}-{n}", "thread": ids.get(m.get("thread"), "")}
        for n, m in enumerate(ordered, 1)
    ]


def drawn(rng, templates, topics, count):
    for template in rng.choices(templates, k=count):
        words = rng.choice(topics) | {"n": rng.randint(2, 19)}
        yield [part.format_map(words) for part in template]


def among_mail(rng, me, messages, topics):
    """All mail gets the same small talk, so that no preview or length stands out."""
    others = [
        {"date": moment(rng), "sender": sender, "subject": subject, "body": body}
        for sender, subject, body in drawn(rng, MAIL, topics, 320)
    ]
    mail = [{"to": [me]} | message for message in messages + others]
    for message in mail:
        first, second, last = rng.sample(SMALL_TALK, 3)
        message["body"] = f"{first} {second} {message['body']} {last}"
        if "@" not in message["sender"]:
            message["sender"] += "@example.com"
    return {"me": me, "messages": numbered("M", "date", mail)}


def among_chat(rng, messages, topics):
    others = []
    for n, (author, channel, text, *reply) in enumerate(drawn(rng, CHAT, topics, 260)):
        post = {"time": moment(rng), "author": author}
        post |= {"to": channel[1:]} if channel.startswith("@") else {"channel": channel}
        others.append(post | {"id": f"post-{n}", "text": text})
        if reply:
            later = post["time"][:-2] + "59"
            others.append(
                post | {"thread": f"post-{n}", "time": later, "author": reply[0], "text": reply[1]}
            )
    return numbered("C", "time", messages + others)
