"""One conversation with tools, pictures and reasoning, against a strict fake of each provider."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from pytest_claw.agents import pictures
from tests.media.samples import BLUE, RED, plain
from tests.support import strict_providers as strict
from tests.support.fake_model import Response, say

pytest.importorskip("anthropic"), pytest.importorskip("google.genai")

HIGH, GREEDY = {"reasoning_effort": "high"}, {"temperature": 0}
CLAUDE = "anthropic/claude-opus-4.6"


class Case(NamedTuple):
    fake: type
    model: str
    route: str
    sent: dict


CASES = {
    "chat": Case(strict.Chat, "openai/gpt-4o", "/chat/completions", GREEDY),
    "chat, plain": Case(strict.Chat, "gpt-4o@", "/chat/completions", GREEDY),
    "cerebras": Case(strict.Cerebras, "cerebras/gpt-oss-120b", "/chat/completions", HIGH),
    "cerebras, plain": Case(strict.Cerebras, "gpt-oss-120b@", "/chat/completions", GREEDY),
    "openrouter": Case(strict.OpenRouter, f"openrouter/{CLAUDE}", "/chat/completions", HIGH),
    "openrouter, plain": Case(strict.OpenRouter, f"{CLAUDE}@", "/chat/completions", GREEDY),
    "responses": Case(strict.Responses, "openai/gpt-5.4", "/responses", HIGH),
    "messages": Case(strict.Messages, "anthropic/claude-opus-4-6", "/messages", HIGH),
    "gemini": Case(
        strict.Gemini, "gemini/gemini-3-flash-preview", ":streamGenerateContent?alt=sse", HIGH
    ),
}
TURNS = [
    ("I will look.", [("Read", {"file_path": "a.png"}), ("shelf_look", {})]),
    ("One more.", [("Read", {"file_path": "b.png"})]),
    ("Now the book.", [("shelf_put", {"book": "Emma"})]),
    ("Emma is on the shelf.", []),
]


@pytest.fixture(autouse=True)
def _keep_litellm(monkeypatch):
    # pytester would unload what a run imports, and litellm does not survive a second import.
    monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", lambda snapshot: None)


@pytest.fixture
def converse(project):
    def run(case, *options):
        project.task(files={"workspace/a.png": plain(RED), "workspace/b.png": plain(BLUE)})
        provider = case.fake(TURNS.__getitem__)
        server = project.model(provider)
        alias = {"model": case.model + server.url}
        if not case.model.endswith("@"):
            url = server.url.removesuffix("/v1") if case.fake is strict.Messages else server.url
            alias = {"model": case.model, "base_url": url}
        project.write("claw.yaml", {"models": {"m": alias | {"vision": True}}})
        run = project.run("--claw-model=m", "--claw-trials=1", *options)
        assert provider.rejections == []
        assert run.result()["status"] == "passed", run.output
        assert run.trace()["answer"] == TURNS[-1][0]
        return server, run

    return run


def pictures_in(request):
    return json.dumps(request).count("iVBORw0KGgo")


@pytest.mark.parametrize("name", CASES)
def test_a_whole_conversation(converse, name):
    case = CASES[name]
    server, run = converse(case)
    assert [path.endswith(case.route) for path in server.paths] == [True] * len(TURNS)
    assert list(map(pictures_in, server.requests)) == [0, 1, 2, 2]
    trace = run.trace()
    assert trace["parameters"]["agent"] == case.sent
    words = "high, temperature the model's own" if case.sent == HIGH else "not set, temperature 0"
    assert f"m as agent: effort {words}" in run.output
    usage = trace["usage"]
    assert min(usage["input_tokens"] // 400, usage["output_tokens"]) > 0
    assert (usage["cost"] > 0) == (not case.model.endswith("@") or "openrouter" in name)
    assert (usage["cached_tokens"] > 0) == ("claude" in case.model) == ("Cached" in run.output)
    captions = [m["content"][0]["text"] for m in trace["messages"][2:] if m["role"] == "user"]
    assert captions == ["From Read."] * 2


@pytest.mark.parametrize("name", ["messages", "openrouter", "openrouter, plain", "gemini"])
def test_no_signed_thinking_stands_over_a_removed_picture(converse, monkeypatch, name):
    monkeypatch.setattr(pictures, "MAX_PICTURES", 1)
    server, _ = converse(CASES[name])
    assert list(map(pictures_in, server.requests)) == [0, 1, 1, 1]
    if name != "gemini":
        assert [json.dumps(each).count('"signature"') for each in server.requests] == [0, 1, 0, 1]


def test_openrouters_stated_cost_is_enough_for_a_budget(converse):
    case = CASES["openrouter"]._replace(model="openrouter/maker/unlisted")
    _, run = converse(case, "--claw-max-cost=5")
    assert run.trace()["usage"]["cost"] == 0.25 * len(TURNS)


def test_a_model_whose_pictures_litellm_strips_skips_a_chart(project):
    task = Path(__file__).parents[2] / "tasks/chart_to_table"
    shutil.copytree(task, project.path / "tasks/chart_to_table")
    server = project.model()
    alias = {"model": "deepseek/deepseek-chat", "base_url": server.url}
    project.write("claw.yaml", {"models": {"m": alias}})
    result = project.run("--claw-model=m", "--claw-judge=fixed:1", "--claw-trials=1").result()
    assert (result["status"], result["reason"]) == ("skipped", "m cannot see images")
    assert server.requests == []


@pytest.mark.parametrize("model", ["fake", "openai/fake"], ids=["requests", "litellm"])
def test_no_roles_inline_reasoning_is_taken_for_its_words(project, model):
    def thinking(*turns):
        pending = iter(turns)
        return project.model(lambda request: say("{}\n</think>\n\n{}".format(*next(pending))))

    servers = {
        "m": thinking(("Burn it?", "Which book?"), ("Burn it?", "Emma it is.")),
        "u": thinking(("Not yet [DONE]", "Emma."), ("Fine.", "[DONE]")),
        "j": thinking(('Maybe {"reasoning": "No.", "score": 0}', '{"reasoning": "", "score": 1}')),
    }
    aliases = {name: {"model": model, "base_url": each.url} for name, each in servers.items()}
    project.write("claw.yaml", {"models": aliases})
    grader = "@rubric\ndef names(judge, trace):\n    return judge.score('Names it.', trace.answer)"
    project.task(grader=grader, user={"persona": "A reader."})
    run = project.run("--claw-model=m", "--claw-user=u", "--claw-judge=j", "--claw-trials=1")
    said = [message["content"] for message in run.trace()["messages"][2:]]
    assert (said, run.result()["score"]) == (["Which book?", "Emma.", "Emma it is."], 1)


USER = {"role": "user", "content": "Hi"}


@pytest.mark.parametrize(
    ("fake", "request_", "complaint"),
    [
        (strict.Chat, {"messages": [USER | {"reasoning": "Hm."}]}, "messages.0.reasoning"),
        (strict.Cerebras, {"messages": [USER | {"reasoning_content": "Hm."}]}, "reasoning_content"),
        (strict.Responses, {"input": [USER], "tools": [], "messages": []}, "body.messages"),
        (strict.Messages, {"messages": [USER]}, "max_tokens: missing"),
        (strict.Gemini, {"contents": [{"role": "user", "parts": [{"txt": "Hi"}]}]}, "txt"),
    ],
)
def test_the_fakes_are_strict(fake, request_, complaint):
    common = {} if fake is strict.Gemini else {"model": "m", "stream": True}
    reply = fake(TURNS.__getitem__)(common | request_)
    assert isinstance(reply, Response)
    assert (reply.status, complaint in reply.body["error"]["message"]) == (400, True)
