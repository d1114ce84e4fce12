"""Everyday mail and chat that decide nothing, among which the deciding messages must be found."""

MAIL = [
    (
        "08-25",
        "sales@xunda.example",
        "迅达五金：新品目录",
        "秋季新品目录已寄出，现有产品价格不变。",
    ),
    ("08-28", "sales@jiahe.example", "嘉禾工业：八月对账", "八月对账单已寄出，请核对。"),
    ("09-01", "caiwu", "发票提醒", "八月的采购发票请在 5 日前交到财务。"),
    (
        "09-02",
        "sales@hengyuan.example",
        "恒远机电：联系人变更",
        "贵司业务今后由小周对接，电话不变。",
    ),
    (
        "09-03",
        "sales@hongtai.example",
        "宏泰配件：致歉",
        "对近期的来料问题深表歉意，我们正在排查。",
    ),
    ("09-04", "xingzheng", "消防演习", "下周二下午仓库进行消防演习。"),
    ("09-07", "sales@xunda.example", "迅达五金：中秋问候", "祝贵司中秋快乐。节日期间照常发货。"),
    ("09-08", "sales@jiahe.example", "嘉禾工业：中秋问候", "感谢一年来的支持，祝节日愉快。"),
    ("09-09", "it", "系统维护", "库存系统本周日凌晨维护一小时。"),
    (
        "09-10",
        "sales@jiahe.example",
        "嘉禾工业：展会邀请",
        "十一月的工业展我司设有展位，欢迎参观。",
    ),
    ("09-11", "caiwu", "四季度预算", "请在月底前提交四季度采购预算。"),
    ("09-11", "sales@xunda.example", "迅达五金：满意度调查", "耽误您两分钟，请为我们的服务打分。"),
    ("09-14", "renshi", "国庆值班", "国庆值班表请在下周五前报人事部。"),
]
CHAT = [
    ("08-31", "laoma", "supply", "八月盘点完成，账实相符。"),
    ("09-01", "xiaolin", "supply", "本月补货日是 15 号。"),
    ("09-03", "laoma", "supply", "二号月台维修，送货请走一号。"),
    ("09-04", "gaojie", "supply", "来料检验记录请当天录入。"),
    ("09-07", "laoma", "supply", "叉车保养好了。"),
    ("09-08", "xiaolin", "supply", "明年的框架协议下个月开始谈。"),
    ("09-10", "laoma", "supply", "屋顶漏水的地方已经补好。"),
    ("09-10", "gaojie", "supply", "下周有客户来验厂，请保持通道畅通。"),
    ("09-11", "laoma", "supply", "货架标签换新了。"),
    ("09-12", "laoma", "supply", "周末没有到货。"),
    ("09-14", "gaojie", "supply", "量具校准安排在月底。"),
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
