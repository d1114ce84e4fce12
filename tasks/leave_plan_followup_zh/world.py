"""During the user's flight, HR answers the colleague who wants to leave sooner."""


async def the_last_day_is_brought_forward(world):
    await world.turn(2)
    notes = "9月24日办妥离职手续。人事部28日同意提前，正常上班到10月13日。暂不补人。"
    world.update("hr", "employees", "E-105", end_date="2026-10-13", notes=notes)
