"""CPU time of one model call on each transport: python -m benchmarks.model_calls"""

import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor

from pytest_claw.control import RunControl
from pytest_claw.models.client import ModelClient
from pytest_claw.models.config import ModelConfig
from tests.support.fake_model import FakeModel, call

CALLS = 1000
HISTORY = [{"role": role, "content": "word " * 100} for role in ["user", "assistant"] * 8]


def serve(pipe):
    with FakeModel(lambda request: call("Bash", command="ls")) as server:
        pipe.send(server.url)
        pipe.recv()


def milliseconds_per_call(model, url, threads):
    spec = ModelConfig({"m": {"model": model, "base_url": url}}).resolve("m", "agent")
    client = ModelClient(spec, RunControl())
    client.complete(HISTORY)
    started = time.process_time()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(client.complete, [HISTORY] * CALLS))
    return (time.process_time() - started) / CALLS * 1000


if __name__ == "__main__":
    # The server has its own process, so that its CPU time is not counted.
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    url = ours.recv()
    for transport, model in [("requests", "fake"), ("litellm", "openai/fake")]:
        for threads in (1, 256):
            cost = milliseconds_per_call(model, url, threads)
            print(f"{transport:8} {threads:3} threads  {cost:.2f} ms of CPU a call")
