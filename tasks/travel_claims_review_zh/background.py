"""Everyday mail and chat that decide nothing, among which the deciding messages must be found."""

MAIL = [
    ("05-21", "hejing", "新版报销制度", "新版制度已发布在云盘，请转告各部门。"),
    ("05-26", "xingzheng", "协议酒店续约", "今年的协议酒店名单不变，协议价不等于报销标准。"),
    ("06-01", "chuna", "付款安排", "报销款每周五统一支付。"),
    ("06-03", "laoxu", "下半年客户拜访", "下半年出差会多一些，预算我另外找何总谈。"),
    ("06-05", "hejing", "税务培训", "下周三下午有增值税培训，请大家参加。"),
    ("06-09", "it", "系统升级", "报销系统本周六停机两小时。"),
    ("06-12", "renshi", "年中体检", "体检安排在七月，请自行预约。"),
    ("06-16", "hejing", "固定资产盘点", "盘点表请在月底前交给我。"),
    ("06-22", "chuna", "银行回单", "五月的银行回单已经装订好。"),
    ("06-24", "xingzheng", "用车平台", "公司正在比选用车平台，目前仍凭发票报销。"),
    ("06-29", "hejing", "半年结账", "结账期间请大家尽量不要请假。"),
    ("07-01", "renshi", "七月人事任命", "本月任命已录入人事系统。"),
    ("07-03", "shenji", "审计资料清单", "请准备上半年的费用明细。"),
    ("07-08", "laoxu", "报销进度", "销售部的同事在催报销，麻烦尽快。"),
]
CHAT = [
    ("05-22", "zhoumin", "baoxiao", "新制度已经上传，有问题在这里问。"),
    ("05-27", "laoxu", "baoxiao", "电子发票还要打印吗？"),
    ("05-28", "zhoumin", "baoxiao", "不用打印，上传即可。"),
    ("06-02", "hejing", "baoxiao", "请大家出差前先提申请。"),
    ("06-08", "laoxu", "baoxiao", "机票的保险费能报吗？"),
    ("06-09", "zhoumin", "baoxiao", "每程可以报一份。"),
    ("06-17", "zhoumin", "baoxiao", "五月的报销款已全部付出。"),
    ("06-18", "laoxu", "baoxiao", "系统附件传不上去，有人遇到吗？"),
    ("06-23", "hejing", "baoxiao", "半年结账在即，手上的票请尽快提交。"),
    ("06-26", "zhoumin", "baoxiao", "下周我忙结账，审核会慢一些。"),
    ("07-01", "laoxu", "baoxiao", "下半年的招待预算什么时候下来？"),
    ("07-03", "hejing", "baoxiao", "预算下周下发。"),
    ("07-07", "zhoumin", "baoxiao", "积压的单子本周五集中审。"),
]


def among_mail(messages):
    others = [
        {
            "date": f"2026-{day} 08:00",
            "sender": sender if "@" in sender else f"{sender}@example.com",
            "subject": subject,
            "body": body,
        }
        for day, sender, subject, body in MAIL
    ]
    ordered = sorted(messages + others, key=lambda message: message["date"])
    return [{"to": messages[-1]["to"]} | m | {"id": f"M-{n}"} for n, m in enumerate(ordered, 1)]


def among_chat(messages):
    """Numbered in order of time, so that an id does not give away which ones matter."""
    others = [
        {"time": f"2026-{day} 09:00", "author": author, "channel": channel, "text": text}
        for day, author, channel, text in CHAT
    ]
    ordered = sorted(messages + others, key=lambda message: message["time"])
    ids = {m["id"]: f"C-{n}" for n, m in enumerate(ordered, 1) if "id" in m}
    return [
        m | {"id": f"C-{n}", "thread": ids.get(m.get("thread"), "")}
        for n, m in enumerate(ordered, 1)
    ]
