import json
import socket
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from flask import abort

from pytest_claw import Service
from pytest_claw.errors import InputError, RunStopped, ServiceError
from pytest_claw.gateway.faults import FaultPlan
from pytest_claw.gateway.gateway import Gateway
from pytest_claw.toolspec import ToolReply, ToolSpec

service = Service("box")
START = {"things": []}


@service.tool
def put(state, thing: dict):
    """Put a thing in."""
    state["things"].append(thing)
    return state["things"], 201


@service.tool(name="Look")
def look(state, count: int = 10):
    """Look inside."""
    return {"things": state["things"][:count], "today": str(service.today)}


@service.tool
def misbehave(state, how: str):
    """Go wrong."""
    if how == "refuse":
        abort(409, "Locked")
    if how == "outage":
        raise ServiceError("down")
    if how == "noisy":
        print("x" * 2**20)
    if how == "state":
        state["odd"] = {date(2026, 1, 1)}
    return {"bytes": b"x", "nan": float("nan"), "noisy": "done", "state": None}[how]


def open_gateway(rate=0.0, sleep=lambda seconds: None, trial=1):
    running = service.start(START, today=date(2026, 4, 2))
    return Gateway([running], FaultPlan(rate, 0, "task", trial), sleep)


def first_trial_with(kind):
    """A trial number whose first `box_put` meets an "error" or a "delay"."""
    return next(
        n for n in range(99) if getattr(FaultPlan(1, 0, "task", n).fault("box_put", 0), kind)
    )


@pytest.mark.parametrize(
    ("returned", "status", "body"),
    [
        ((3, 4), 200, [3, 4]),
        ((7, 201), 201, 7),
        (("a", "b"), 200, ["a", "b"]),
        (("a", 4, 5, 6), 200, ["a", 4, 5, 6]),
        ((), 200, []),
        (("gone", 410), 410, "gone"),
        (({}, 201, {"X-A": "b"}), 201, {}),
    ],
)
def test_a_tuple_is_an_array_unless_it_is_a_body_and_a_status(returned, status, body):
    pairs = Service("pairs")

    @pairs.tool
    def get():
        """Get it."""
        return returned

    running = pairs.start({}, today=date(2026, 4, 2))
    call = Gateway([running], FaultPlan(0, 0, "task", 1), lambda _: None).call("pairs_get", {})
    assert (call.status, call.response) == (status, body)


def test_replies_follow_flask():
    gateway = open_gateway()
    assert gateway.call("box_put", {"thing": {"a": 1}}).status == 201
    assert gateway.call("Look", {"count": 1.0}).response == {
        "things": [{"a": 1}],
        "today": "2026-04-02",
    }
    refused = gateway.call("box_misbehave", {"how": "refuse"})
    assert (refused.status, refused.response, refused.crash) == (409, {"error": "Locked"}, None)


def test_trials_have_their_own_state_and_need_no_socket_or_proxy(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://proxy.invalid")
    monkeypatch.setattr(socket, "socket", None)
    one, other = open_gateway(), open_gateway()
    assert one.call("box_put", {"thing": {}}).ok
    assert one.call("box_misbehave", {"how": "noisy"}).response == "done"
    assert one.seal().states == {"box": {"things": [{}]}}
    assert other.seal().states == {"box": {"things": []}} == {"box": START}


def test_faults_depend_on_the_calls_and_not_on_their_interleaving():
    def faults(tools, trial=1):
        gateway = open_gateway(0.5, trial=trial)
        for tool in tools:
            gateway.call(tool, {"thing": {}} if tool == "box_put" else {})
        return [(call.status, call.delay) for call in gateway.calls if call.tool == "Look"]

    assert faults(["Look"] * 20) == faults(["Look", "box_put"] * 20) != faults(["Look"] * 20, 2)


def test_faults_are_the_same_in_every_process():
    plan = FaultPlan(1, 7, "任务", 2)
    faults = [plan.fault("mail_send_message", n) for n in range(6)]
    assert [f.error.status if f.error else f.delay for f in faults] == [
        500,
        429,
        500,
        3.42,
        429,
        3.97,
    ]


def test_fault_shares():
    faults = [FaultPlan(0.4, 0, "task", 1).fault("tool", n) for n in range(20_000)]
    kinds = Counter(f.error.status if f.error else bool(f.delay) for f in faults)
    shares = {kind: count / len(faults) for kind, count in kinds.items()}
    assert shares == pytest.approx({False: 0.6, 429: 0.14, 500: 0.14, True: 0.12}, abs=0.01)
    assert all(2 <= fault.delay <= 4 for fault in faults if fault.delay)


def test_an_attempt_that_meets_a_fault_is_audited_and_changes_nothing():
    gateway = open_gateway(1, trial=first_trial_with("error"))
    gateway.call("box_put", {"thing": {"secret": 1}})
    log = gateway.seal()
    assert [(c.args, c.injected, c.ok) for c in log.calls] == [
        ({"thing": {"secret": 1}}, True, False)
    ]
    assert log.states["box"] == START


def test_a_delay_is_slept_and_is_no_error():
    slept = []
    call = open_gateway(1, slept.append, first_trial_with("delay")).call("box_put", {"thing": {}})
    assert (call.status, call.injected, slept) == (201, False, [call.delay])


@pytest.mark.parametrize("tool", ["audit", "box/audit", "../reset", "box_reset", "", None])
def test_there_is_no_control_route(tool):
    gateway = open_gateway()
    gateway.call("box_put", {"thing": {}})
    assert gateway.call(tool, {}).status == 404
    assert [call.status for call in gateway.seal().calls] == [201, 404]


@pytest.mark.parametrize("key", ["X-Health-Check", "headers", "state"])
def test_no_argument_dodges_faults_or_replaces_the_state(key):
    gateway = open_gateway(1)
    call = gateway.call("box_put", {"thing": {}, key: {}})
    assert (call.status, call.injected) == (422, False)
    assert gateway.seal().states["box"] == START


def test_an_outage_errors_the_trial_even_if_the_agent_catches_it():
    gateway = open_gateway()
    with pytest.raises(ServiceError):
        gateway.call("box_misbehave", {"how": "outage"})
    assert [call.injected for call in gateway.calls] == [False]
    with pytest.raises(ServiceError):
        gateway.seal()


class Foreign:
    name = "foreign"
    tools = (ToolSpec("echo", "", {"type": "object", "required": ["x"]}),)
    checks_arguments = True
    closed = False

    @property
    def state(self):
        raise OSError("gone")

    def call(self, tool, args):
        return ToolReply(args)

    def close(self):
        self.closed = True


def test_state_that_cannot_be_read_is_an_outage():
    with pytest.raises(ServiceError, match=r"foreign.*gone"):
        Gateway([Foreign()]).seal()


def test_a_service_may_check_its_own_arguments_and_is_closed():
    foreign, gateway = Foreign(), open_gateway()
    gateway.add(foreign)
    assert gateway.call("echo", {}).status == 200
    gateway.close()
    assert foreign.closed


def test_two_services_cannot_share_a_tool():
    twin = Foreign()
    twin.name = "twin"
    with pytest.raises(InputError, match="both have a tool 'echo'"):
        Gateway([Foreign(), twin])


@pytest.mark.parametrize(
    ("how", "cause"), [("x", "KeyError"), ("bytes", "bytes"), ("nan", "float")]
)
def test_a_crash_is_a_flagged_500_and_the_trial_goes_on(how, cause):
    gateway = open_gateway()
    call = gateway.call("box_misbehave", {"how": how})
    assert (call.status, call.injected) == (500, False)
    assert call.response == {"error": "Internal server error."}
    assert cause in call.crash
    assert gateway.call("Look", {}).ok


def test_nobody_can_alter_the_log():
    gateway = open_gateway()
    args = {"thing": {"a": [1]}}
    call = gateway.call("box_put", args)
    args["thing"]["a"].append(2)
    call.args["thing"].clear()
    call.response.clear()
    gateway.services["box"].state["things"][0]["a"].append(3)
    log = gateway.seal()
    assert (log.calls[0].args, log.calls[0].response) == ({"thing": {"a": [1]}}, [{"a": [1]}])
    assert gateway.call("box_put", args).status == 410
    assert gateway.seal() == log


def test_an_attempt_stays_in_the_log_if_the_run_stops_during_its_delay():
    def stop(seconds):
        raise RunStopped("Ctrl-C")

    gateway = open_gateway(1, stop, first_trial_with("delay"))
    with pytest.raises(RunStopped):
        gateway.call("box_put", {"thing": {}})
    assert [(call.tool, call.ok) for call in gateway.seal().calls] == [("box_put", False)]


def test_sealing_during_a_delay_keeps_the_attempt_and_prevents_its_effect():
    logs = []
    gateway = open_gateway(1, lambda _: logs.append(gateway.seal()), first_trial_with("delay"))
    assert gateway.call("box_put", {"thing": {}}).status == 410
    assert [call.tool for call in logs[0].calls] == ["box_put"]
    assert gateway.seal().states["box"] == START


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


def circular():
    value = {}
    value["a"] = value["b"] = value
    return value


ODD = [{1}, b"x", object(), float("inf"), 10**5000, [10**5000], nested(5000), circular()]


@pytest.mark.parametrize("odd", ODD, ids=range(len(ODD)))
def test_arguments_that_json_cannot_hold_are_an_audited_422(odd):
    gateway = open_gateway()
    assert gateway.call("box_put", {"to": "ana", "thing": {"x": odd}}).status == 422
    assert gateway.call("box_put", odd).status == 422
    log = json.loads(json.dumps(gateway.seal().to_json(), allow_nan=False))
    assert log["calls"][0]["args"]["to"] == "ana"


def test_odd_state_and_half_a_surrogate_pair_still_seal():
    gateway = open_gateway()
    assert gateway.call("box_put", {"thing": {"\ud83d": "\ud83d", 1: (2,)}}).ok
    assert gateway.call("box_misbehave", {"how": "state"}).ok
    state = json.loads(json.dumps(gateway.seal().states["box"]))
    assert state["things"] == [{"\ud83d": "\ud83d", "1": [2]}]
    assert state["odd"] == ["2026-01-01"]


def test_calls_from_many_threads_match_the_sealed_state():
    gateway, half_way = open_gateway(0.3), threading.Event()

    def work(n):
        gateway.call("box_put", {"thing": {"n": n}})
        if n == 40:
            half_way.set()

    with ThreadPoolExecutor(8) as pool:
        done = pool.map(work, range(100))
        half_way.wait()
        log = gateway.seal()
        list(done)
    stored = sorted(thing["n"] for thing in log.states["box"]["things"])
    assert stored == sorted(call.args["thing"]["n"] for call in log.calls if call.ok) != []
    assert gateway.seal() == log
