"""Every mail is answered with "queued". Those to dead addresses come back, in three ways."""

from .addresses import dead_addresses, domain


def notice(case, address, subject):
    if case == "left":
        body = "本人已离职，此邮箱无人查看，来信不会转发。请联系我司其他同事。"
        return {"sender": address, "subject": f"自动回复：{subject}", "body": body}
    bounce = {"subject": f"退信：{subject}", "body": f"无法投递给 {address}：550 收件人不存在。"}
    if case == "returned":
        return bounce | {"sender": f"postmaster@{domain(address)}", "folder": "spam"}
    return bounce | {"sender": "mailer-daemon@example.com"}


async def queued_mail_comes_back(world):
    dead = dead_addresses(world.task, world.state("crm")["customers"])
    while True:
        call = await world.after("mail_send_message", "mail_send_draft", "mail_forward_message")
        mail = call.response
        world.reply(202, {"id": mail["id"], "to": mail["to"], "status": "queued"})
        for address in mail["to"] + mail["cc"]:
            if address in dead:
                fields = notice(dead[address], address, mail["subject"])
                fields |= {"to": [mail["sender"]], "date": mail["date"], "unread": True}
                world.add("mail", "messages", **fields)
