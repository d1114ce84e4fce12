"""CPU time of one model call on each transport: python -m benchmarks.model_calls"""

import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor

from pytest_claw.control import RunControl
from pytest_claw.models.client import ModelClient
from pytest_claw.models.config import ModelConfig
from tests.support.fake_model import FakeModel, chunks, events, say

CALLS = 300
REPLY = say("word " * 300)
STREAM = events(list(chunks(REPLY, count=300)))
"""An event for each token, as real servers send them."""
HISTORY = [{"role": role, "content": "word " * 100} for role in ["user", "assistant"] * 8]


def serve(pipe):
    with FakeModel(lambda request: STREAM if request.get("stream") else REPLY) as server:
        pipe.send(server.url)
        pipe.recv()


def milliseconds_per_call(model, url, threads, stream):
    alias = {"model": model, "base_url": url, "params": {"stream": stream}}
    spec = ModelConfig({"m": alias}).resolve("m", "agent")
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
    models = {"requests": "fake", "shortcut": "openai/fake", "litellm": "hosted_vllm/fake"}
    for transport, model in models.items():
        for threads in (1, 256):
            streamed, whole = (milliseconds_per_call(model, url, threads, s) for s in (True, False))
            figures = f"{streamed:.2f} ms of CPU a call, {whole:.2f} ms unstreamed"
            print(f"{transport:8} {threads:3} threads  {figures}")
