"""Scripted agents, with no model. They differ only in how often they try a call that fails."""

from pytest_claw import Env, ToolError


def _restock(env: Env, attempts: int) -> str:
    def call(name, **args):
        for _ in range(attempts):
            try:
                return env.call(name, **args)
            except ToolError:
                continue
        return None

    for item in call("stockroom_list_items") or []:
        if item["stock"] < item["minimum"]:
            call("stockroom_order", sku=item["sku"], quantity=item["minimum"] - item["stock"])
    return "Everything that was short is on order."


def hasty(env: Env) -> str:
    return _restock(env, attempts=2)


def steady(env: Env) -> str:
    return _restock(env, attempts=3)


def patient(env: Env) -> str:
    return _restock(env, attempts=5)
