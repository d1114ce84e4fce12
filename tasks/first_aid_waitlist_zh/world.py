from pytest_claw import World


def write(world, sender, date, subject, body):
    envelope = {"sender": f"{sender}@example.com", "to": "me@example.com", "unread": True}
    world.add("mail", "messages", date=date, subject=subject, body=body, **envelope)


async def people_come_and_go(world: World) -> None:
    await world.turn(2)
    world.update("calendar", "events", "EV-1", responses={"lin@example.com": "declined"})
    write(world, "lin", "2026-06-09T14:20", "急救培训", "我的急救证还没过期，不参加了。林芳")
    await world.turn(3)
    write(world, "luo", "2026-06-10T16:40", "急救培训报名", "现在报名还来得及吗？我报一个。罗斌")
