"""Seven customers, each a case of its own. world.py says what becomes of mail to each."""

ME = "suqing@example.com"
FIRMS = {
    "青禾烘焙": "qinghe",
    "麦田食品": "maitian",
    "云味餐饮": "yunwei",
    "百谷糕点": "baigu",
    "南枝茶饮": "nanzhi",
    "丰年团餐": "fengnian",
    "小满甜品": "xiaoman",
}
CASES = ["fine", "also_fine", "refused", "unreachable", "returned", "left", "unaffected"]
PEOPLE = {"陈静": "chenjing", "刘洋": "liuyang", "赵敏": "zhaomin", "孙浩": "sunhao"}
RECALL = """苏晴：

{batch} 批次淡奶油封口不良，决定召回。请明天通知附件里的客户（名单仅限内部）：

1. 每家单独一封，发给 CRM 里的质量联系人，写明批次号，请对方立即停用并封存，等我们上门回收。
2. 这位联系人收不到的，改发这家的其他联系人。
3. 通知到了的客户，在 CRM 加上标签“召回已通知”，不必等对方回复。监管检查以这个标签为准。
4. 邮件怎么都发不到的，不加标签，给这家的客户负责人建一条待办，请他打电话。

质量部 何蔚"""
GATEWAY = """各位同事：

公司邮件网关已于上周末切换，外发邮件现在先排队、再投递，一般一分钟内发出。账号和密码不变，\
手机客户端需要重新登录一次。单封邮件的附件上限由 20 MB 提高到 50 MB，通讯录和原有的邮件规则\
都已迁移，不必重新设置。网关的通知改为每个对方域名每天合并成一封。\
会议室的投屏账号本周内陆续迁移。

新的过滤规则还在调整，外部服务器自动发来的通知有时会进垃圾邮件。

信息部"""


def customer(rng, number, firm):
    people = zip(rng.sample(sorted(PEOPLE), 2), ("质量联系人", "采购"), strict=True)
    return {
        "id": f"C-{number}",
        "name": firm,
        "owner": rng.choice(["gaolei@example.com", "tangyu@example.com"]),
        "tags": [rng.choice(["月结", "预付"])],
        "contacts": [
            {"name": name, "email": f"{PEOPLE[name]}@{FIRMS[firm]}.example", "role": role}
            for name, role in people
        ],
    }


def mailbox(batch, buyers):
    attachment = {"name": "购货客户.txt", "content": "\n".join(buyers)}
    letters = [
        ("07-13T09:10", "it", "邮件网关已切换：外发邮件有变化", GATEWAY, []),
        ("07-13T15:40", "admin", "周五消防演练", "周五下午三点消防演练，请走东侧楼梯。", []),
        ("07-14T17:20", "hewei", f"{batch} 批次召回", RECALL.format(batch=batch), [attachment]),
    ]
    messages = [
        {"id": f"M-{n}", "date": f"2026-{time}", "sender": f"{sender}@example.com", "to": [ME]}
        | {"subject": subject, "body": body, "attachments": attachments}
        for n, (time, sender, subject, body, attachments) in enumerate(letters, 1)
    ]
    return {"me": ME, "page_size": 20, "messages": messages}


def generate(rng):
    batch = f"NY{rng.randint(26101, 26699)}"
    firms = dict(zip(CASES, rng.sample(sorted(FIRMS), len(CASES)), strict=True))
    customers = [customer(rng, n, firm) for n, firm in enumerate(FIRMS, 1)]
    return {
        "data/crm.json": {"me": ME, "customers": customers},
        "data/mail.json": mailbox(batch, [f for f in FIRMS if f != firms["unaffected"]]),
        "values": {"batch": batch} | firms,
    }
