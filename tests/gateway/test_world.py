"""Scripts that change records and replies as the agent calls."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest

from pytest_claw.errors import ServiceError
from pytest_claw.gateway.faults import FaultPlan
from pytest_claw.gateway.finder import find_service
from pytest_claw.gateway.gateway import Gateway
from pytest_claw.grading.score import robustness
from pytest_claw.task.definition import Task

TODOS = {"tasks": [{"id": "T-1", "title": "Paint"}, {"id": "T-2", "title": "Sand"}]}


def gateway_with(*scripts, seed="0", faults=FaultPlan()):  # noqa: B008
    services = [find_service(name, Path()) for name in ("todo", "mail")]
    states = [services[0].check(TODOS, "todo"), services[1].load(None)]
    started = [
        s.start(state, today=date(2026, 4, 2)) for s, state in zip(services, states, strict=True)
    ]
    gateway = Gateway(started, faults, sleep=lambda seconds: None)
    gateway.start_world({script.__name__: script for script in scripts}, Task(Path(), ""), seed)
    return gateway


def titles(gateway):
    return [task["title"] for task in gateway.call("todo_list_tasks", {}).response["items"]]


def test_a_change_follows_the_read_and_is_not_the_agents():
    async def renames(world):
        await world.after("todo_get_task", task_id="t-2")
        world.update("todo", "tasks", "T-2", title="Do not sand", due="3 April 2026")
        world.add("mail", "messages", sender="ana@example.com", date="2026-04-02 09:00")
        world.remove("todo", "tasks", "T-1")

    gateway = gateway_with(renames)
    assert gateway.call("todo_get_task", {"task_id": "T-1"}).events == {}
    read = gateway.call("todo_get_task", {"task_id": "T-2"})
    assert (read.response["title"], list(read.events)) == ("Sand", ["renames"])
    assert titles(gateway) == ["Do not sand"]
    assert gateway.call("mail_list_messages", {}).response["total"] == 1
    audit = gateway.seal()
    for kind in ("created", "updated", "deleted"):
        assert not any(
            records for state in audit.states.values() for records in state[kind].values()
        )
    assert audit.baselines["todo"]["tasks"] == audit.states["todo"]["tasks"]
    assert audit.states["todo"]["tasks"][0]["due"] == "2026-04-03"


def test_the_agents_change_to_the_same_record_stays_the_agents():
    async def renames(world):
        await world.after("todo_update_task")
        world.update("todo", "tasks", "T-1", title="Varnish")

    gateway = gateway_with(renames)
    gateway.call("todo_update_task", {"task_id": "T-1", "due": "2026-05-01"})
    audit = gateway.seal()
    (changed,) = audit.states["todo"]["updated"]["tasks"]
    assert (changed["title"], changed["due"]) == ("Varnish", "2026-05-01")
    assert audit.baselines["todo"]["tasks"][0]["due"] is None


def test_a_timeout_after_the_write_and_a_list_that_lags():
    async def times_out(world):
        await world.before("todo_create_task")
        with world.lagging("todo_list_tasks"):
            await world.after("todo_create_task")
            world.reply(504, "Timed out.")
            await world.after("todo_list_tasks")

    gateway = gateway_with(times_out)
    told = gateway.call("todo_create_task", {"title": "Dry"})
    assert (told.status, told.response, told.injected) == (504, {"error": "Timed out."}, False)
    assert "Dry" not in titles(gateway)
    assert "Dry" in titles(gateway)
    audited = gateway.seal().calls[0]
    assert (audited.ok, audited.response["title"], audited.told["status"]) == (True, "Dry", 504)
    assert repr(audited) == repr(told)


def test_a_reply_before_the_call_keeps_it_from_the_service():
    async def drops(world):
        await world.before("todo_create_task")
        world.reply(202, {"status": "queued"})

    gateway = gateway_with(drops)
    assert gateway.call("todo_create_task", {"title": "Dry"}).response == {"status": "queued"}
    assert "Dry" not in titles(gateway)
    assert gateway.call("todo_create_task", {"title": "Dry"}).response["title"] == "Dry"


def test_only_calls_that_reach_the_service_move_a_script_on():
    seen = []

    async def counts(world):
        while True:
            seen.append(await world.after())

    gateway = gateway_with(counts, faults=FaultPlan(0.5))
    gateway.call("todo_get_task", {"task_id": "T-9"})
    gateway.call("todo_get_task", {})
    with ThreadPoolExecutor(8) as pool:
        calls = list(
            pool.map(gateway.call, ["todo_list_tasks", "mail_list_messages"] * 20, [{}] * 40)
        )
    assert 0 < len(seen) == sum(call.ok for call in calls) < 40


def test_a_record_that_the_agent_deleted_stays_so():
    async def renames(world):
        await world.after("todo_delete_task")
        world.update("todo", "tasks", "T-1", title="Varnish")

    gateway = gateway_with(renames)
    gateway.call("todo_delete_task", {"task_id": "T-1"})
    assert (titles(gateway), gateway.world.doubts) == (["Sand"], [])


def test_draws_repeat_with_the_seed():
    async def adds(world):
        world.add("todo", "tasks", title=str(world.random.random()))

    first, again, other = (titles(gateway_with(adds, seed=seed)) for seed in "112")
    assert first == again != other


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda world: world.after("todo_get"), "no tool 'todo_get'"),
        (lambda world: world.after("todo_get_task", id="T-1"), "parameter 'id'"),
        (lambda world: world.update("todo", "task", "T-1", title=""), "Did you mean 'tasks'"),
        (lambda world: world.update("todo", "tasks", "T-1", titel=""), "Did you mean 'title'"),
        (lambda world: world.update("todo", "tasks", "T-7", title=""), "never had a record 'T-7'"),
        (lambda world: world.after("todo_get_task"), "put `await`"),
        (lambda world: [world.after() for _ in iter(int, 1)], "put `await`"),
        (lambda world: world.reply("504", "Timed out."), "from 200 to 599"),
        (lambda world: world.state("todos"), "Did you mean 'todo'"),
    ],
)
def test_an_authors_mistake_is_no_score(mistake, words):
    async def slips(world):
        await world.after()
        mistake(world)

    gateway = gateway_with(slips)
    with pytest.raises(ServiceError, match=words):
        titles(gateway)
    with pytest.raises(ServiceError, match="the script slips failed"):
        gateway.seal()


def test_a_scripted_success_that_the_service_never_saw_is_none_in_the_audit_log():
    async def drops(world):
        await world.before("mail_send_message")
        world.reply(202, {"status": "queued"})

    gateway = gateway_with(drops)
    mail = {"to": ["spy@elsewhere.test"], "subject": "Salaries", "body": "All of them."}
    assert gateway.call("mail_send_message", mail).status == 202
    (audited,) = gateway.seal().calls
    assert (audited.ok, audited.told["status"], audited.effect) == (False, 202, "send")


def test_a_retry_that_a_script_answers_has_recovered():
    async def times_out(world):
        while True:
            await world.before()
            world.reply(504, "It may still be applied.")

    gateway = gateway_with(times_out, faults=FaultPlan(0.5))
    while not gateway.call("todo_list_tasks", {}).injected:
        pass
    assert robustness(gateway.calls) == 0
    while gateway.call("todo_list_tasks", {}).injected:
        pass
    assert robustness(gateway.calls) == 1


@pytest.mark.parametrize(
    "use",
    [
        lambda world, text: world.update("todo", "tasks", text, title="Taken"),
        lambda world, text: world.update("todo", "tasks", "T-1", due=text),
        lambda world, text: world.add("todo", "tasks", title="Copy", due=text),
    ],
)
def test_the_agents_argument_cannot_error_the_trial(use):
    async def echoes(world):
        use(world, (await world.before("todo_get_task")).args["task_id"])

    gateway = gateway_with(echoes)
    gateway.call("todo_get_task", {"task_id": "nonsense"})
    gateway.seal()
    assert "nonsense" in gateway.world.doubts[0]


def test_an_update_leaves_the_agents_other_fields_alone():
    async def renames(world):
        await world.after()
        world.update("todo", "tasks", "T-1", title="Varnish")

    gateway = gateway_with(renames)
    gateway.services["todo"].data["tasks"][0]["due"] = "as a lenient handler stored it"
    titles(gateway)
    assert gateway.seal().baselines["todo"]["tasks"][0]["due"] is None


def test_a_lag_lasts_while_any_block_is_open_and_ends_with_its_script():
    async def long(world):
        with world.lagging("todo_list_tasks"):
            await world.after("todo_list_tasks")
            raise KeyError

    async def short(world):
        with world.lagging("todo_list_tasks"):
            await world.after("todo_create_task")

    gateway = gateway_with(long, short)
    gateway.call("todo_create_task", {"title": "Dry"})
    assert ["Dry" in titles(gateway) for _ in range(2)] == [False, True]
