"""A published task asks what its own harness asks, with that harness's settings."""

import json
import subprocess
import sys

import pytest

from pytest_claw.cli import doctor, main
from tests.published.checkout import playing, service
from tests.support.fake_model import call, fail, say, verdict

LOOKS = """
import io
from PIL import Image
picture = io.BytesIO()
Image.new("RGB", (9, 9)).save(picture, "JPEG")
shown = base64.b64encode(picture.getvalue()).decode()
return Scores(completion=judge.evaluate_visual("Alike?", [shown], [shown, "AAAA"]).score)
"""
CONFIG = """
model:
  api_key: ${{CLERK_KEY}}
  base_url: {url}
  model_id: acme/clerk
  context_window: 1000
  extra_body:
    reasoning: {{effort: high}}
    account: ${{CLERK_KEY}}
    routes: [{{api_key: secret-in-a-list}}]
judge:
  api_key: written-out-secret
  base_url: {url}
  model_id: acme/clerk
  enabled: true
user_agent_model:
  base_url: {url}
  model_id: acme/person
defaults: {{trace_dir: traces}}
"""


def claw(*words):
    command = [sys.executable, "-m", "pytest_claw.cli", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def test_the_agent_and_the_judge_get_the_checkouts_words(project, claw_eval):
    claw_eval.mail_task()
    judge = project.model(lambda request: verdict(1), "judge")
    claw_eval.run(call("gmail_send", to="nobody"), judge=judge.name)
    request = claw_eval.model.requests[-1]
    tools = [tool["function"] for tool in request["tools"]]
    names = [tool["name"] for tool in tools]
    assert (names[:3], tools[2]["description"]) == (
        ["gmail_list", "gmail_send", "Bash"],
        "The suite's.",
    )
    assert request["messages"][0]["content"] == f"You are the clerk. Use {' '.join(names)}."
    assert request["messages"][-1]["content"] == '{"detail": "No such person."}'
    [question] = judge.requests
    asked = [message["content"] for message in question["messages"]]
    assert asked == ["Mark it.", "Write to Ann.|Done.|[]|Is it polite?"]
    assert "response_format" not in question


def test_the_visual_judge_gets_the_checkouts_words_and_only_sound_pictures(project, claw_eval):
    claw_eval.task(grade=LOOKS)
    judge = project.model(lambda request: verdict(0.4), "judge")
    assert claw_eval.run(judge=judge.name).result()["completion"] == 0.4
    role, (text, *pictures) = (message["content"] for message in judge.requests[0]["messages"])
    assert (role, text["text"]) == ("Mark it hard.", "Alike? 1 1")
    assert [part["image_url"]["url"][:11] for part in pictures] == ["data:image/"] * 2


@pytest.mark.parametrize(
    ("reply", "completion"),
    [
        ('```json\n{"score": 0.5, "reasoning": "It says "hi"."}\n```', 0.2),
        ('{"score": 0, "reasoning": "It says {"score": 1, "x": "y"} of itself" so."}', None),
        ('{"score": 8, "reasoning": "Out of ten."}', None),
    ],
)
def test_stray_quotes_in_a_verdict_are_taken_but_no_doubtful_score(
    project, claw_eval, reply, completion
):
    claw_eval.mail_task()
    judge = project.model(lambda request: say(reply), "judge")
    run = claw_eval.run(say('{"score": 1, "x": "y"}'), judge=judge.name)
    assert run.result()["completion"] == completion


@pytest.mark.parametrize("reply", [fail(400), say("")], ids=["error", "silence"])
@pytest.mark.parametrize("role", ["user", "judge"])
def test_an_outage_of_the_user_or_the_visual_judge_is_no_score(project, claw_eval, role, reply):
    def answer(request):
        if request["messages"][0]["content"] in ("You are Bo.", "Mark it hard."):
            return reply
        return verdict(1)

    claw_eval.task(grade=LOOKS, user_agent={"enabled": role == "user", "persona": "You are Bo."})
    model = project.model(answer, role)
    result = claw_eval.run(options=[f"--claw-{role}={model.name}"]).result()
    assert (result["status"], result["score"]) == ("errored", None)
    assert "published_score" not in result["metrics"]


def test_injected_errors_have_the_checkouts_bodies(claw_eval):
    claw_eval.mail_task()
    claw_eval.project.shorten_delays()
    run = claw_eval.run(*[call("gmail_list")] * 2, options=["--claw-error-rate=1", "--claw-seed=1"])
    failed = [each for each in run.trace()["tool_calls"] if each["injected"]]
    assert failed
    assert all(c["response"] == {"error": "busy", "again_in": c["status"]} for c in failed)


def test_a_checkout_without_its_prompts_is_refused(claw_eval):
    claw_eval.task()
    (claw_eval.project.path / "first/src/claw_eval/runner/system_prompt.py").unlink()
    claw_eval.run().assert_refused("system_prompt.py. Restore it from the suite.")


def test_a_run_keeps_its_wording_and_compare_names_a_change(project, claw_eval):
    claw_eval.mail_task()
    judge = project.model(lambda request: verdict(1), "judge")
    old, new = (claw_eval.run(judge=judge.name) for _ in range(2))
    manifest = json.loads((old.folder / "run.json").read_bytes())
    del manifest["tasks"]["T001_post"]["wording"]  # As version 0.2.0 stored it.
    (old.folder / "run.json").write_text(json.dumps(manifest))
    for name in ("result.json", "trace.json*", "judge.jsonl"):
        for file in old.folder.rglob(name):
            file.unlink()
    assert project.run(old.resume).result()["completion"] == 0.4
    assert judge.requests[-1]["messages"][-1]["content"].startswith("Criterion: Is it polite?")
    said = " ".join(claw("compare", old.folder, new.folder).split())
    assert "prompts and tool schemas: pytest-claw's own in A, the published harness's" in said

    claw_eval.write("src/claw_eval/config.py", "class PromptConfig: role = 'You are new.'")
    project.start(new.resume).wait().assert_refused("its harness's prompts changed since the run")


def test_a_harness_configuration_names_all_three_models(project, claw_eval, monkeypatch):
    def answer(request):
        if request["model"] == "acme/person":
            return say("[DONE]")
        return playing()(request) if "tools" in request else verdict(1)

    server = project.model(answer)
    claw_eval.mail_task(user_agent={"enabled": True, "persona": "Bo"})
    claw_eval.write("config_general.yaml", CONFIG.format(url=server.url))
    options = (claw_eval.tasks, "--claw-model=first/config_general.yaml", "--claw-trials=1")
    project.run(*options).assert_refused("CLERK_KEY, which is not set")
    monkeypatch.setenv("CLERK_KEY", "from-the-variable")
    run = project.run(*options)
    assert (run.result()["model"], run.result()["completion"]) == ("acme/clerk", 0.4)
    assert [(request["model"], request.get("reasoning")) for request in server.requests] == [
        *(("acme/clerk", {"effort": "high"}), ("acme/person", None), ("acme/clerk", None)),
    ]
    keys = [headers["Authorization"].split()[1] for headers in server.headers]
    assert keys == ["from-the-variable", "written-out-secret", "written-out-secret"]
    assert server.requests[0]["account"] == "from-the-variable"
    saved = "".join(file.read_text() for file in run.folder.rglob("*.json"))
    assert not [key for key in (*keys, "secret-in-a-list") if key in saved]
    assert project.run(run.resume).result()["completion"] == 0.4


def test_doctor_and_analyze_take_a_harness_configuration(project, claw_eval, monkeypatch, capsys):
    claw_eval.mail_task()
    run = claw_eval.run(call("gmail_send", to="eve"), say("Sent."))
    server = project.model(lambda request: verdict(0))
    file = project.write("c.yaml", CONFIG.format(url=server.url))
    monkeypatch.setenv("CLERK_KEY", "from-the-variable")
    assert main(["analyze", str(run.folder), f"--claw-judge={file}"]) == 0
    assert "acme/clerk (judge)" in capsys.readouterr().out
    assert server.headers[-1]["Authorization"] == "Bearer written-out-secret"
    monkeypatch.setattr(doctor, "_sandbox", lambda name: ())
    main(["doctor", f"--claw-model={file}"])
    assert server.requests[-1]["reasoning"] == {"effort": "high"}
    assert server.headers[-1]["Authorization"] == "Bearer from-the-variable"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("model: {base_url: http://localhost:1}", "model_id"),
        ("judge: {model_id: a}", "no section for the agent's model"),
        ("model: {model_id: a, system_prompt_prefix: Hi}", "changed system prompt"),
        ("model: {model_id: a, base_url: nowhere}", "c.yaml: "),
    ],
)
def test_an_unusable_configuration_is_refused(project, claw_eval, content, cause):
    claw_eval.task()
    project.write("c.yaml", content)
    project.run(claw_eval.tasks, "--claw-model=c.yaml").assert_refused(cause)


def test_calls_in_the_harnesss_text_form_run_with_their_types(claw_eval):
    types = {"to": "string", "postage": "number", "extras": "object"}
    keys = service("gmail", {"gmail_send": "/gmail/send"})
    keys["tools"][0]["input_schema"]["properties"] = {n: {"type": t} for n, t in types.items()}
    claw_eval.mail_task(
        grade="keep(dispatches[0].request_body); return Scores()", tools=keys["tools"]
    )
    values = {"to": "ann", "postage": "1.5", "extras": '{"urgent": true}'}
    parameters = "".join(f"<parameter={name}>{text}</parameter>\n" for name, text in values.items())
    claw_eval.run(say(f"Sending.\n<tool_call>\n<function=gmail_send>\n{parameters}</tool_call>"))
    assert claw_eval.kept() == [{"to": "ann", "postage": 1.5, "extras": {"urgent": True}}]
