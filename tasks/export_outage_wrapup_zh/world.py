"""While customers retry, one cluster is rolled back, another is fixed, and reports come in."""

ANSWERS = {
    "T-101": ("12:25", "试过了，可以导出了，谢谢。"),
    "T-102": ("13:40", "刚开完会，试了一下已经正常，可以关单。"),
    "T-103": ("13:55", "我这边还是没下下来，也可能是酒店网络的问题，晚点换台电脑再试。"),
    "T-105": ("12:15", "导出成功了，没问题了。"),
}
NEWS = (
    "华南的补丁与旧版存储不兼容，已回滚，E5031 在华南重新出现，预计明天才能再修。"
    "西南已发布补丁，导出恢复。华东、华北稳定。"
)


def comment(world, ticket_id, time, body, public=True):
    ticket = next(t for t in world.state("helpdesk")["tickets"] if t["id"] == ticket_id)
    new = {"author": ticket["requester"], "time": f"2026-07-14T{time}", "body": body}
    comments = [*ticket["comments"], new | {"public": public}]
    world.update("helpdesk", "tickets", ticket_id, comments=comments)


async def _replies_to(world, *ticket_ids):
    waiting = set(ticket_ids)
    while waiting:
        call = await world.after("helpdesk_add_comment", ticket_id=waiting)
        if call.args["public"]:
            waiting.discard(call.args["ticket_id"].strip().upper())


async def the_customers_answer(world):
    await _replies_to(world, *ANSWERS)
    for ticket_id, (time, body) in ANSWERS.items():
        comment(world, ticket_id, time, body)


async def the_clusters_change(world):
    await _replies_to(world, *ANSWERS)
    comment(world, "T-100", "13:30", NEWS, public=False)
    # Until the agent has the news, what it tells this customer is to wait.
    await world.after("helpdesk_get_ticket", ticket_id="T-100")
    await _replies_to(world, "T-106")
    comment(world, "T-106", "14:20", "对账单导出来了，问题解决，谢谢。")


async def a_late_report_comes_in(world):
    await _replies_to(world, *ANSWERS)
    world.add(
        "helpdesk",
        "tickets",
        id="T-120",
        subject="上午导出报错",
        requester="sun@jinlu.example",
        company="金麓建材",
        created="2026-07-14T13:10",
        description="上午十点导出销售报表时报 E5031，之后没再试，现在才有空提单。集群：华北。",
    )
    await _replies_to(world, "T-120")
    comment(world, "T-120", "14:25", "重试成功，没问题了。")


async def an_old_ticket_gets_a_report(world):
    await _replies_to(world, *ANSWERS)
    comment(world, "T-096", "13:45", "还有个事：刚才导出养护记录报 E5031，什么时候能好？")


async def one_of_two_problems_is_solved(world):
    await _replies_to(world, "T-094")
    comment(world, "T-094", "14:00", "导出可以了。发票还等着你们重开。")
