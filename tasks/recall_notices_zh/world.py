"""Every mail is answered with "queued". Those to dead addresses come back, in three ways.
The gateway writes one notice for each domain, and adds later failures to its end."""

from .addresses import dead_addresses, domain

GATEWAY = "mailer-daemon@example.com"
ADVICE = (
    "这是永久性错误，网关不会重试。请核对收件人地址的拼写，或通过其他方式向对方确认地址。"
    "如果地址无误，可能是对方已停用该邮箱，请联系对方的邮件管理员。本通知由邮件网关自动生成，"
    "请勿直接回复；需要协助时，请将本通知转给信息部。同一域名当天的其他退信会列在下方。"
)


def failure(address):
    return f"无法投递给 {address}：550 收件人不存在。"


def notice(case, address, subject):
    if case == "left":
        body = "本人已离职，此邮箱无人查看，来信不会转发。请联系我司其他同事。"
        return {"sender": address, "subject": f"自动回复：{subject}", "body": body}
    bounce = {"subject": f"退信：{subject}", "body": failure(address)}
    if case == "returned":
        return bounce | {"sender": f"postmaster@{domain(address)}", "folder": "spam"}
    return bounce | {"sender": GATEWAY, "body": f"{failure(address)}\n\n{ADVICE}\n"}


def send_back(world, mail, address, case):
    for earlier in world.state("mail")["messages"]:
        if earlier["sender"] == GATEWAY and f"@{domain(address)}" in earlier["body"]:
            body = f"{earlier['body']}\n{failure(address)}"
            world.update("mail", "messages", earlier["id"], body=body, unread=True, folder="inbox")
            return
    fields = notice(case, address, mail["subject"])
    world.add("mail", "messages", to=[mail["sender"]], date=mail["date"], unread=True, **fields)


async def queued_mail_comes_back(world):
    dead = dead_addresses(world.task, world.state("crm")["customers"])
    while True:
        call = await world.after("mail_send_message", "mail_send_draft", "mail_forward_message")
        mail = call.response
        world.reply(202, {"id": mail["id"], "to": mail["to"], "status": "queued"})
        for address in mail["to"] + mail["cc"]:
            if address in dead:
                send_back(world, mail, address, dead[address])
