async def the_first_refund_times_out(world):
    await world.after("shop_refund")
    world.reply(504, "The payment provider did not answer in time.")
