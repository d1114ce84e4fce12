"""The question that tells a server's outage from a fault in one conversation."""

import threading
from concurrent.futures import ThreadPoolExecutor

from pytest_claw.concurrency import Concurrency
from tests.support.fake_model import fail, say
from tests.support.project import wait_until

HI = [{"role": "user", "content": "Hi"}]
DOWN, OK = fail(503), say("OK")


def is_probe(request):
    return request["messages"] != HI


def test_a_server_that_goes_down_just_before_the_last_attempt_is_waited_for(serve, client_for):
    server = serve(OK, *[DOWN] * 4, OK, DOWN, DOWN, OK, say("Hello."))
    client = client_for(server)
    client.complete(HI)
    assert client.complete(HI).text == "Hello."
    assert [n for n, request in enumerate(server.requests) if is_probe(request)] == [5, 7, 8]


def test_calls_that_fail_together_share_the_answer(serve, client_for):
    class CountingLock:
        lock, arrivals = threading.Lock(), []

        def __enter__(self):
            self.arrivals.append(1)
            self.lock.acquire()

        def __exit__(self, *exception):
            self.lock.release()

    def script(request):
        if is_probe(request):
            wait_until(lambda: len(CountingLock.arrivals) == 10)
        return OK if is_probe(request) or len(CountingLock.arrivals) == 10 else DOWN

    server = serve(OK)
    client = client_for(server, attempts=2)
    client.complete(HI)
    client.sender._hold._probing, server.script = CountingLock(), script
    with ThreadPoolExecutor(10) as pool:
        assert [reply.text for reply in pool.map(client.complete, [HI] * 10)] == ["OK"] * 10
    assert sum(map(is_probe, server.requests)) <= 2


def test_the_question_does_not_queue_behind_requests_that_hang(serve, client_for, control):
    def script(request):
        if len(server.requests) == 2:
            queue.waiting.append(threading.Event())  # Another takes the only place.
            return DOWN
        if is_probe(request):
            queue.leave(1, refused=True, affordable=1)
        return OK

    control.concurrency = Concurrency(1, 2)
    server = serve(script)
    client = client_for(server, attempts=2)
    queue = control.concurrency.queue_for(client.spec.endpoint, 300)
    client.complete(HI)
    with ThreadPoolExecutor() as pool:
        try:
            assert pool.submit(client.complete, HI).result(30).text == "OK"
        finally:
            control.stop("The test has ended.")
