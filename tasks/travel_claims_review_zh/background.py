"""Everyday messages that decide nothing, too many to read. They name the same people and
things as the deciding ones, so a search narrows the field and does not give the answer."""

from datetime import date, timedelta

DAYS = [date(2026, 5, 18) + timedelta(days=n) for n in range(53)]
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
    ("hejing", "下周几件事", "{name}的备用金还有 {n} 笔没有核销，请提醒一下。"),
    ("hejing", "下周几件事", "{city}分公司的报表晚了 {n} 天，请催一下。"),
    ("hejing", "培训安排", "我同意{name}参加第 {n} 期税务培训，不涉及差旅。"),
    ("laoxu", "报销进度", "{name}在催报销，说已经等了 {n} 天，麻烦尽快。"),
    ("laoxu", "客户拜访", "下半年{city}要多跑 {n} 趟，预算我另外找何总谈。"),
    ("xingzheng", "协议酒店", "{city}新增 {n} 家协议酒店，协议价不等于报销标准。"),
    ("chuna", "付款安排", "本周五付 {n} 笔报销款，{name}的卡号已核对。"),
    ("notice@fapiao.example", "发票状态通知", "发票 {old} 已归集到贵司票夹。"),
    ("notice@fapiao.example", "发票状态通知", "发票 {old} 的版式文件已可重新下载。"),
    ("notice@fapiao.example", "发票状态通知", "本周共有 {n} 张发票待认证。"),
    ("shenji", "审计资料", "请提供发票 {old} 的原件。"),
]
CHAT = [
    ("laoxu", "baoxiao", "{name}的电子发票还要打印吗？", "zhoumin", "不用，上传即可。"),
    ("laoxu", "baoxiao", "{city}的客户第 {n} 次约我们过去了。"),
    ("laoxu", "baoxiao", "{city}的酒店涨了 {n}%，标准能不能调？", "hejing", "年底修订时再议。"),
    ("hejing", "baoxiao", "通知：{city}办事处的快递地址改到 {n} 楼。"),
    ("hejing", "baoxiao", "还有 {n} 位同事的票没交，请抓紧。", "laoxu", "我去催。"),
    ("zhoumin", "baoxiao", "{name}，你有 {n} 张旧单据可以来取回了。"),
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
