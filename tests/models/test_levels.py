"""The concurrency that finds its own level, against simulated servers on a simulated clock."""

import heapq
import random
from collections import deque
from itertools import count
from types import SimpleNamespace

import pytest

from pytest_claw.concurrency import Concurrency, Level
from tests.support.fake_model import say

TIMEOUT = 300
HI = [{"role": "user", "content": "Hi"}]


class Server:
    """Works on `slots` requests at once. It queues or refuses the rest, and those over `rpm`.

    It also `refuses` a share of all requests, by chance.
    """

    def __init__(self, slots=1000, queues=True, rpm=None, seconds=1.0, spread=0.5, refuses=0):
        self._refuses = refuses
        self._free_at = [0.0] * slots
        self._queues, self._rpm, self._seconds, self._spread = queues, rpm, seconds, spread
        self._recent = deque()
        self._random = random.Random(1)
        self.longest = 0.0

    def reply_time(self, now):
        """None for a refusal."""
        while self._recent and self._recent[0] <= now - 60:
            self._recent.popleft()
        if len(self._recent) == self._rpm or (self._free_at[0] > now and not self._queues):
            return None
        if self._refuses and self._random.random() < self._refuses:
            return None
        self._recent.append(now)
        seconds = self._seconds * self._random.lognormvariate(0, self._spread)
        done = max(now, self._free_at[0]) + seconds
        heapq.heapreplace(self._free_at, done)
        self.longest = max(self.longest, done - now)
        return done


def simulate(server, least=8, most=256, replies=6000):
    """The seconds that the replies take, and the level by then. A refusal pauses all for 1 s."""
    level, now, paused_until, open_requests = Level(least, most, TIMEOUT, 0), 0.0, 0.0, []
    backing_off = deque()
    while replies:
        while backing_off and (backing_off[0] <= now or not open_requests):
            backing_off.popleft()
        trials = max(least, level.limit) - len(backing_off)
        while len(open_requests) < min(level.limit, trials):
            sent = max(now, paused_until)
            done = server.reply_time(sent)
            heapq.heappush(open_requests, (done or sent + 0.01, done is None, level.limit))
        now, refused, limit = heapq.heappop(open_requests)
        if refused:
            backing_off.append(paused_until := now + 1)
            level.refused(now, len(open_requests), limit)
        else:
            level.answered(now)
            replies -= 1
    return now, level.limit


@pytest.mark.parametrize(
    ("server", "best"),
    [
        ({}, 256),
        ({"seconds": 20}, 256),
        ({"slots": 1}, 1),
        ({"slots": 16}, 16),
        ({"slots": 50}, 50),
        ({"slots": 1, "queues": False}, 1),
        ({"slots": 1, "queues": False, "seconds": 0.05}, 1),
        ({"slots": 1, "queues": False, "seconds": 20}, 1),
        ({"slots": 3, "queues": False}, 3),
        ({"slots": 16, "queues": False}, 16),
        ({"slots": 50, "queues": False}, 50),
        ({"rpm": 1200}, 22),
        ({"rpm": 20, "seconds": 20}, 8),
        ({"refuses": 0.1, "seconds": 20}, 8),
    ],
    ids=str,
)
def test_it_comes_near_the_best_fixed_concurrency(server, best):
    replies = 12_000
    seconds, _ = simulate(Server(**server), replies=replies)
    assert seconds < 1.25 * simulate(Server(**server), best, best, replies)[0]


def test_it_reaches_the_most_within_three_rounds():
    assert simulate(Server(spread=0), replies=8 + 32 + 128) == (3, 256)


@pytest.mark.parametrize("seconds", [1, 5, 15])
def test_a_one_slot_server_never_holds_a_request_until_its_timeout(seconds):
    server = Server(slots=1, seconds=seconds)
    _, level = simulate(server, replies=3000)
    assert level <= 32
    assert server.longest < TIMEOUT


def test_a_server_that_falls_behind_holds_back_the_trials():
    concurrency = Concurrency(8, 256)
    agent, judge = (concurrency.queue_for(name, TIMEOUT) for name in ("agent", "judge"))
    agent.level.limit = 128
    assert concurrency.level == 128
    judge.waiting.extend([None] * 9)
    assert concurrency.level == 8


def test_a_fixed_concurrency_holds_no_request_back():
    assert Concurrency(20).queue_for("agent", TIMEOUT) is None


@pytest.fixture
def level_after(control, monkeypatch):
    """Makes calls, each of which takes a hundredth of a second, and gives the highest level."""
    clock = SimpleNamespace(monotonic=count(0, 0.01).__next__)
    monkeypatch.setattr("pytest_claw.concurrency.time", clock)
    control.concurrency = Concurrency(8, 256)
    return lambda client, calls: max(
        client.complete(HI) and control.concurrency.level for _ in range(calls)
    )


@pytest.mark.parametrize(("allowed", "workers", "level"), [(16, 1, 16), (24, 2, 12), (2, 1, 2)])
def test_the_level_respects_an_aliass_limit_which_holds_back_no_other_alias(
    serve, client_for, level_after, allowed, workers, level
):
    server = serve(say("Hi."))
    assert level_after(client_for(server, workers=workers, concurrency=allowed), 9) == level
    assert level_after(client_for(server), 9) == 32


@pytest.mark.parametrize(("workers", "level"), [(1, 24), (2, 12)])
def test_the_level_falls_with_what_is_left_of_the_budget(
    serve, client_for, control, level_after, workers, level
):
    """A call of 100,000 tokens would cost $1."""
    client = client_for(serve(say("Hi.")), workers=workers, price={"input": 10, "output": 10})
    control.max_cost = 25
    assert level_after(client, 9) == level
    control.spend(24)
    assert level_after(client, 1) == 8
