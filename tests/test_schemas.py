"""The editors' schemas, and the messages for data that does not fit a shape.

Run this file with Python to write the schemas again after changing a shape.
"""

import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

import pytest_claw
from pytest_claw.agents.commandline.config import AgentFile, read_config
from pytest_claw.errors import InputError
from pytest_claw.models.config import ClawFile
from pytest_claw.schemas import conform, json_schema
from pytest_claw.task.definition import TaskFile

PACKAGE = Path(pytest_claw.__file__).parent
EDITOR_SCHEMAS = {
    "task/task.schema.json": TaskFile,
    "models/claw.schema.json": ClawFile,
    "agents/commandline/agent.schema.json": AgentFile,
}


def editor_schema(shape):
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | json_schema(shape)


@pytest.mark.parametrize("name", EDITOR_SCHEMAS)
def test_an_editor_schema_is_valid_and_current(name):
    saved = json.loads((PACKAGE / name).read_bytes())
    Draft202012Validator.check_schema(saved)
    assert saved == editor_schema(EDITOR_SCHEMAS[name]), "Run `python tests/test_schemas.py`."


MISTAKES = [
    (TaskFile, "[a]", "the file must be a set of `key: value` entries, but is ['a']."),
    (TaskFile, "prompt: ' '", "`prompt` cannot be ' '."),
    (TaskFile, "{prompt: a, network: 'no'}", "`network` must be true or false, but is 'no'."),
    (TaskFile, "{prompt: a, limits: {turns: true}}", "`limits.turns` must be a whole number"),
    (TaskFile, "{prompt: a, limits: {seconds: .inf}}", "`limits.seconds` cannot be inf."),
    (TaskFile, "{prompt: a, tags: [a, 1]}", "`tags[1]` must be text, but is 1."),
    (TaskFile, "{prompt: a, surface: servce}", "Did you mean 'service'?"),
    (TaskFile, "{prompt: a, today: [1]}", "`today` must be text or a whole number, but is [1]."),
    (TaskFile, "{prompt: a, services: {str: 1}}", "`services.str` must be text or a set of"),
    (TaskFile, "{prompt: a, services: {a: {dta: x}}}", "in `services.a`. Did you mean 'data'?"),
    (TaskFile, "{prompt: a, services: {a: {live: 1}}}", "`services.a.live` must be true or"),
    (ClawFile, "judge: {general: 1}", "`judge.general` must be text, but is 1."),
    (ClawFile, "models: {a: }", "`models.a` must be a set of `key: value` entries, but is empty."),
    (ClawFile, "models: {a: {model: m, price: {input: 1}}}", "`models.a.price` lacks the key"),
    (AgentFile, "{command: a, protocol: chatt}", "`protocol` cannot be 'chatt'. Did you mean"),
    (AgentFile, "{command: a, protocol: {chatt: a}}", "`protocol` cannot have the key 'chatt'."),
    (AgentFile, "{command: a, protocol: {}}", "`protocol` cannot be {}."),
    (AgentFile, "{command: a, protocol: 1}", "`protocol` must be text or a set of"),
    (AgentFile, "{command: a, env: {A B: c}}", "`env` cannot have the key 'A B'."),
    (AgentFile, "{command: a, env: {A: []}}", "`env.A` must be text or a number or true or"),
    (AgentFile, "{command: a, tools: {t: {}}}", "`tools.t` lacks the key 'as'."),
    (AgentFile, "{command: a, tools: {t: {as: Bash, args: {a: [1]}}}}", "`tools.t.args.a[0]` must"),
]


@pytest.mark.parametrize(("shape", "text", "message"), MISTAKES)
def test_a_mistake_is_named_and_editors_flag_it_too(shape, text, message):
    with pytest.raises(InputError, match=r"^a\.yaml: ") as refused:
        conform(yaml.safe_load(text), shape, "a.yaml")
    assert message in str(refused.value)
    assert not Draft202012Validator(editor_schema(shape)).is_valid(yaml.safe_load(text))


def test_an_agent_needs_a_command_or_an_agent_to_extend(tmp_path):
    (tmp_path / "a.yaml").write_text("mcp: true")
    with pytest.raises(InputError, match="lacks the key 'command'"):
        read_config(tmp_path / "a.yaml")
    editor = Draft202012Validator(editor_schema(AgentFile))
    assert editor.is_valid({"extends": "codex"})
    assert not editor.is_valid({"mcp": True})


@pytest.mark.parametrize("seconds", [300, 300.0])
def test_values_and_their_order_stay_as_written_since_hashes_depend_on_them(seconds):
    written = {"limits": {"seconds": seconds, "turns": 2}, "prompt": " Hello."}
    assert json.dumps(conform(written, TaskFile, "a.yaml")) == json.dumps(written)


@pytest.mark.parametrize(
    "written",
    [{"prompt": "\ud83d"}, {"prompt": "a", "\ud83d": 1}, {"prompt": "a", "surface": "\ud83d"}],
    ids=ascii,
)
def test_half_a_surrogate_pair_where_it_cannot_stand_is_an_input_error(written):
    with pytest.raises(InputError):
        conform(written, TaskFile, "a.json")


if __name__ == "__main__":
    for name, shape in EDITOR_SCHEMAS.items():
        (PACKAGE / name).write_text(json.dumps(editor_schema(shape), indent=2) + "\n")
