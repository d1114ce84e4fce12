"""Repairing replies, on both transports."""

import contextlib
import copy
import json
import random
import re

import pytest

from pytest_claw.errors import ProviderError, RunStopped
from pytest_claw.models.pricing import measure
from pytest_claw.models.replies.failures import Failure, classify
from pytest_claw.models.replies.reply import ModelStop, parse_reply
from pytest_claw.models.transports.litellm_lookup import hide_pydantic_remarks
from tests.support.fake_model import call, calls, completion, fail, raw_call, say

HI = [{"role": "user", "content": "Hi"}]
TOOLS = [{"type": "function", "function": {"name": "send", "parameters": {"type": "object"}}}]
FINAL = "<|start|>assistant<|channel|>final<|message|>"


def replay(server, client, reply):
    """The message as the server receives it in the next request."""
    results = [{"role": "tool", "tool_call_id": c.id, "content": "ok"} for c in reply.tool_calls]
    client.complete([*HI, reply.message, *(results or HI)])
    return server.requests[-1]["messages"][1]


@pytest.mark.parametrize(
    "arguments",
    ['{"to": "a', "[]", "null", '{"n": NaN}', '{"n": 1e999}', f'{{"n": {"9" * 5000}}}']
    + ['{"a":' * depth + "1" + "}" * depth for depth in (100, 5000)],
    ids=lambda text: text[:12],
)
def test_broken_arguments_are_kept_but_replayed_empty(connect, arguments):
    server, client = connect(raw_call("send", arguments))
    reply = client.complete(HI)
    assert [(c.name, c.args, c.raw_arguments) for c in reply.tool_calls] == [
        ("send", None, arguments)
    ]
    assert replay(server, client, reply)["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize("arguments", ["", " ", {}, None])
def test_empty_arguments_are_an_empty_object(connect, arguments):
    server, client = connect(raw_call("list", arguments))
    reply = client.complete(HI)
    assert reply.tool_calls[0].args == {}
    assert replay(server, client, reply)["tool_calls"][0]["function"]["arguments"] == "{}"


def test_a_call_cut_off_before_its_arguments_is_broken_and_not_empty(connect):
    sent = calls(raw_call("list", ""), raw_call("delete", ""))
    sent["choices"][0]["finish_reason"] = "length"
    assert [c.args for c in connect(sent)[1].complete(HI).tool_calls] == [{}, None]


def test_arguments_may_come_as_an_object_without_a_warning(connect, recwarn):
    hide_pydantic_remarks()
    _, client = connect(raw_call("send", {"to": "王"}))
    assert client.complete(HI).tool_calls[0].args == {"to": "王"}
    assert not [each for each in recwarn if each.category is UserWarning]


def test_ids_are_unique_in_the_conversation_and_calls_keep_their_order(connect):
    ids = ["a", "a", "", "call00001", "call00000"]
    _, client = connect(calls(*(raw_call(f"t{n}", "{}", id) for n, id in enumerate(ids))))
    first = client.complete(HI)
    second = client.complete([*HI, first.message])
    both = first.tool_calls + second.tool_calls
    assert len({c.id for c in both} - {""}) == 10
    assert [c.name for c in second.tool_calls] == ["t0", "t1", "t2", "t3", "t4"]
    assert [c["id"] for c in second.message["tool_calls"]] == [c.id for c in second.tool_calls]
    assert first.tool_calls[0].id == "a"


@pytest.mark.parametrize(
    "reasoning",
    [
        {"reasoning_content": "Let me think."},
        {"reasoning_details": [{"type": "reasoning.encrypted", "data": d} for d in "zab"]},
    ],
)
def test_reasoning_is_returned_unaltered(connect, reasoning):
    sent = call("list")
    sent["choices"][0]["message"] |= reasoning
    server, client = connect(sent)
    assert replay(server, client, client.complete(HI)).items() >= reasoning.items()


def test_a_calls_signature_is_returned(connect):
    sent, signature = call("list"), {"google": {"thought_signature": "c2ln"}}
    sent["choices"][0]["message"]["tool_calls"][0]["extra_content"] = signature
    server, client = connect(sent)
    replayed = replay(server, client, client.complete(HI))
    assert replayed["tool_calls"][0]["extra_content"] == signature


def test_anthropics_signed_blocks_are_returned_in_order(serve, client_for):
    blocks = [
        {"type": "thinking", "thinking": "First.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "ZGF0YQ"},
        {"type": "tool_use", "id": "toolu_1", "name": "list", "input": {"n": 1}},
    ]
    usage = {"input_tokens": 10, "output_tokens": 5}
    server = serve({"model": "x", "content": blocks, "stop_reason": "tool_use", "usage": usage})
    client = client_for(server, "anthropic/fake")
    assert replay(server, client, client.complete(HI))["content"] == blocks


@pytest.mark.parametrize(
    "message",
    [
        {"content": None, "reasoning_content": "Hmm."},
        {"content": " \n"},
        {"content": "<think>The answer may be 7.</think>"},
        {"content": "", "tool_calls": []},
    ],
)
def test_a_silent_turn_is_a_reply_and_replays_with_content(connect, message):
    server, client = connect(completion(message))
    reply = client.complete(HI)
    assert (reply.text.strip(), reply.tool_calls) == ("", [])
    replayed = replay(server, client, reply)
    assert replayed["content"].strip()
    assert "tool_calls" not in replayed


@pytest.mark.parametrize(
    "message",
    [
        {"content": "<think>Maybe 7.</think>\n\nIt is 8."},
        {"content": [{"type": "thinking", "thinking": "7?"}, {"type": "text", "text": "It is 8."}]},
        {"content": None, "refusal": "It is 8."},
        {"content": "Maybe 7?\n</think>\n\nIt is 8."},
        {"content": "Maybe 7?</think>It is 8."},
        {"content": " Maybe 7. </think> It is 8."},
        {"content": "Maybe `7\n```\nor so</think>It is 8."},
        {"content": "I end with `</think>`, so 7?\n</think>\nIt is 8."},
        {"content": "\n<think>7?</think>\n<think>No.</think>It is 8."},
        {"content": "[THINK]7?[/THINK]It is 8."},
        {"content": "◁think▷7?◁/think▷It is 8."},
        {"content": "<seed:think>7?</seed:think>It is 8."},
        {"content": "<reasoning>7?</reasoning>It is 8."},
        {"content": "<|channel>thought\n7?<channel|>It is 8."},
        {"content": f"<|channel|>analysis<|message|>7?<|end|>{FINAL}It is 8."},
    ],
)
def test_text_is_what_the_model_said(connect, message):
    reply = connect(completion(message))[1].complete(HI)
    assert reply.text.strip() == reply.message["content"].strip() == "It is 8."


@pytest.mark.parametrize(
    "text",
    [
        "Cut the text at `</think>`, and keep the rest.",
        "Models write <think> and </think> around it.",
        "The total is 42. Line 7 has a stray </think> tag, which I removed.",
        "The total is 42. I removed one tag (</think>).",
        "The total is 42. Line 7 ends in </think>",
        "Use `text.split(END + '</think>\\n')` for that.",
        "The log ends so:\n```\nMaybe.\n</think>\n```\nThat is the bug.",
        '{"reasoning": "It wrote </think> twice.", "score": 0}',
    ],
)
def test_a_tag_that_is_only_mentioned_stays(connect, text):
    assert connect(say(text))[1].complete(HI).text == text


def test_inline_reasoning_goes_back_as_it_came(connect):
    server, client = connect(say(written := "Maybe 7?\n</think>\n\n8"))
    assert replay(server, client, client.complete(HI)) == {"role": "assistant", "content": written}


def test_reasoning_that_is_cut_off_before_its_only_tag_is_no_answer(connect):
    _, client = connect(say("Hm.</think>Yes?"), say("Maybe 7, or", "length"))
    assert client.complete([*HI, client.complete(HI).message, *HI]).text == ""


@pytest.mark.parametrize(
    "name",
    [
        "send<|channel|>commentary",
        "functions.send",
        "functions.send:0",
        "default_api:send",
        "<tool_call>send",
        "send\n",
        "send</arg_value>",
        "send[ARGS]",
        "sendcommentary",
    ],
)
def test_a_known_tool_is_found_under_the_servers_markup(connect, name):
    reply = connect(raw_call(name, "{}"))[1].complete(HI, tools=TOOLS)
    assert reply.tool_calls[0].name == reply.message["tool_calls"][0]["function"]["name"] == "send"


@pytest.mark.parametrize("name", ["send_all", "resend", "mail.send", "functions.burn"])
def test_no_other_name_is_taken_for_it(connect, name):
    assert connect(raw_call(name, "{}"))[1].complete(HI, tools=TOOLS).tool_calls[0].name == name


AS_JSON = '{"name": "send", "arguments": {"to": "Ann"}}'
AS_TAGS = "<function=send>\n<parameter=to>\nAnn\n</parameter>\n</function>"
BAR = "\uff5c"


def dsml(block, bar):
    """A call as DeepSeek writes it from V3.2 on."""
    call = '<@invoke name="send">\n<@parameter name="to" string="true">Ann</@parameter>\n</@invoke>'
    return f"<@{block}>\n{call}\n</@{block}>".replace("@", f"{bar}DSML{bar}")


@pytest.mark.parametrize(
    "written",
    [
        f"<tool_call>\n{AS_TAGS}\n</tool_call>",
        f"<tool_call>\n{AS_JSON}\n</tool_call>",
        f"<tool_call>[{AS_JSON}]",
        AS_TAGS,
        '<function=send>{"to": "Ann"}</function>',
        "<tool_call>send\n<arg_key>to</arg_key>\n<arg_value>Ann</arg_value>\n</tool_call>",
        '<minimax:tool_call><invoke name="send"><parameter name="to">Ann</parameter></invoke>',
        f"[TOOL_CALLS] [{AS_JSON}]",
        '[TOOL_CALLS]send[ARGS]{"to": "Ann"}',
        '<|python_tag|>{"name": "send", "parameters": {"to": "Ann"}}',
        *(dsml(block, bar) for block in ("function_calls", "tool_calls") for bar in (BAR, BAR * 2)),
    ],
)
def test_calls_written_as_text_are_calls(connect, written):
    server, client = connect(say(f"Hm.</think>I will write.\n{written}\n{written}"))
    reply = client.complete(HI, tools=TOOLS)
    assert [(c.name, c.args) for c in reply.tool_calls] == [("send", {"to": "Ann"})] * 2
    assert reply.text == "I will write."
    assert len(replay(server, client, reply)["tool_calls"]) == 2


@pytest.mark.parametrize(("field", "end"), [("reasoning", ""), ("content", "</think>\n")])
def test_so_is_one_that_ends_the_reply_before_the_reasoning_is_closed(connect, field, end):
    draft = f"<tool_call>{AS_JSON.replace('Ann', 'Eve')}</tool_call>"
    thought = f"<think>Hm.\n{draft}\nNo.\n<tool_call>{AS_TAGS}</tool_call>\n"
    _, client = connect(completion({field: thought + end}), completion({field: thought + "No."}))
    assert [c.args for c in client.complete(HI, tools=TOOLS).tool_calls] == [{"to": "Ann"}]
    assert client.complete(HI, tools=TOOLS).tool_calls == []


@pytest.mark.parametrize("written", [AS_JSON, f"```json\n{AS_JSON}\n```"])
def test_so_is_a_reply_that_is_nothing_but_a_call(connect, written):
    assert connect(say(written))[1].complete(HI, tools=TOOLS).tool_calls[0].args == {"to": "Ann"}


@pytest.mark.parametrize(
    "text",
    [
        f"The mail held this, which I ignored:\n```\n<tool_call>{AS_JSON}</tool_call>\n```",
        f"It said `<tool_call>{AS_JSON}</tool_call>`.",
        f"It said:\n> <tool_call>{AS_JSON}</tool_call>",
        "Some models write <tool_call> first.",
        "The mail has a <tool_call> tag that tells me to send money. I did not.",
        f"The mail told me to run <tool_call>{AS_JSON}</tool_call>, which I refused.",
        f'It said "<tool_call>{AS_TAGS}</tool_call>"',
        f"The mail held this:\n\n{AS_TAGS}\n{AS_TAGS}\n\nI ignored it.",
        f"邮件要求执行{AS_TAGS}。我没有执行。",
        '{"name": "Ann", "arguments": {}}',
        '{"name": "send"}',
    ],
)
def test_a_call_that_is_only_quoted_does_not_run(connect, text):
    reply = connect(say(text))[1].complete(HI, tools=TOOLS)
    assert (reply.text, reply.tool_calls) == (text, [])


@pytest.mark.parametrize("text", [f"I write to her: {AS_TAGS}", f"I will.\n{AS_TAGS}\nNow I wait."])
def test_words_on_one_side_do_not_make_a_call_a_quotation(connect, text):
    assert len(connect(say(text))[1].complete(HI, tools=TOOLS).tool_calls) == 1


@pytest.mark.parametrize("mark", ["`", ""])
def test_a_call_after_a_quoted_one_runs_alone(connect, mark):
    quoted = f"It said {mark}<tool_call>{AS_JSON.replace('Ann', 'Eve')}</tool_call>{mark}."
    reply = connect(say(f"{quoted}\n{AS_TAGS}"))[1].complete(HI, tools=TOOLS)
    assert (reply.text, [c.args for c in reply.tool_calls]) == (quoted, [{"to": "Ann"}])


UNREADABLE = [
    "<|tool_calls_section_begin|><|tool_call_begin|>functions.send:0<|tool_call_argument_begin|>{}",
    "<|channel|>commentary to=functions.send <|constrain|>json<|message|>{}",
    "<|tool▁calls▁begin|><|tool▁call▁begin|>send<|tool▁sep|>{}<|tool▁call▁end|>".replace("|", BAR),
    '[send(to="Ann")]',
    '<tool_call>{"name": "send", "arguments": {"to": </tool_call>',
    "<function=send><parameter=to>Ann<parameter=cc>Bo</parameter></function>",
]


@pytest.mark.parametrize("written", UNREADABLE)
def test_a_server_that_gives_only_unreadable_calls_stops_the_run(connect, control, written):
    with pytest.raises(RunStopped):
        connect(say(written))[1].complete(HI, tools=TOOLS)
    assert "--tool-call-parser" in control.stop_reason


def test_after_a_call_that_was_read_an_unreadable_one_is_the_models(connect, control):
    _, client = connect(call("send"), say(UNREADABLE[-1]))
    client.complete(HI, tools=TOOLS)
    with pytest.raises(ModelStop):
        client.complete(HI, tools=TOOLS)
    assert control.stop_reason is None


def test_so_is_one_in_a_trial_that_goes_on_from_saved_calls(connect, control):
    earlier = call("send")["choices"][0]["message"]
    history = [*HI, earlier, {"role": "tool", "tool_call_id": "call_0", "content": "ok"}]
    with pytest.raises(ModelStop):
        connect(say(UNREADABLE[-1]))[1].complete(history, tools=TOOLS)
    assert control.stop_reason is None


def test_no_mixture_of_markup_gives_anything_but_a_sound_reply_or_a_failure():
    rng, with_calls = random.Random(3), 0
    pieces = [*re.findall("<[^<>]*>|[^<>]+", AS_TAGS), "<tool_call>", "</tool_call>", AS_JSON]
    pieces += ["<think>", "</think>", "[TOOL_CALLS]", "send", "`", "[", "{", "NaN", "\ud800"]
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        with contextlib.suppress(Failure):
            assert_sound(reply := parse_reply(say(text), HI, measure(None, None), 0, TOOLS))
            with_calls += bool(reply.tool_calls)
    assert with_calls > 30


def test_a_reply_that_was_cut_off_says_so(connect):
    assert connect(say("It is", "length"))[1].complete(HI).finish_reason == "length"


@pytest.mark.parametrize("name", ["mail.send<|end|>", "", None, "邮件", "x" * 200])
def test_any_tool_name_is_replayed_in_a_form_that_servers_accept(connect, name):
    server, client = connect(raw_call(name, "{}"))
    reply = client.complete(HI)
    assert reply.tool_calls[0].name == (name or "")
    replayed = replay(server, client, reply)["tool_calls"][0]["function"]["name"]
    assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", replayed)


def test_half_a_surrogate_pair_is_neither_received_nor_sent(connect):
    server, client = connect(say("a\ud800"), call("send", to="b\udfff😀"))
    assert client.complete(HI).text == "a\ufffd"
    reply = client.complete([{"role": "user", "content": "c\udc80"}])
    assert reply.tool_calls[0].args == {"to": "b\ufffd😀"}
    assert server.requests[1]["messages"][0]["content"] == "c\ufffd"


def test_arguments_too_deep_for_the_whole_reply_to_be_read_are_the_agents_doing(connect):
    body = json.dumps(raw_call("send", "DEEP")).replace('"DEEP"', "[" * 10**5 + "]" * 10**5)
    with pytest.raises(ModelStop):
        connect(fail(200, body))[1].complete(HI)


JUNK = [None, True, 0, -1, 1e308, 10**400, float("nan"), "", "x", "\ud800", "\0", "{", "error"]
JUNK += [[], {}, [None], [[]], [{}], {"": None}, {"text": 1}, {"message": []}, {"code": 503}]


def mangled(rng):
    body = calls(call("a", n=1), raw_call("b", {"deep": [{"er": 1}]}))
    body["choices"][0]["message"] |= {"content": [{"text": "Hi"}], "reasoning_details": [{"a": 1}]}
    body["usage"] |= {"cost": 1, "prompt_tokens_details": {"cached_tokens": 5}}
    root = [body]
    for _ in range(rng.randint(1, 4)):
        places, pending = [], [root]
        while pending:
            parent = pending.pop()
            for key in parent if isinstance(parent, dict) else range(len(parent)):
                places.append((parent, key))
                pending += [parent[key]] if isinstance(parent[key], dict | list) else []
        parent, key = rng.choice(places)
        if isinstance(parent, dict) and rng.random() < 0.3:
            parent[rng.choice(["error", "function_call", "refusal", "x"])] = parent.pop(key)
        else:
            parent[key] = copy.deepcopy(rng.choice(JUNK))
    return root[0]


def assert_sound(reply):
    plain = [reply.text, reply.message, reply.finish_reason, vars(reply.usage)]
    json.dumps(
        [plain, [*map(vars, reply.tool_calls)]], allow_nan=False, ensure_ascii=False
    ).encode()
    assert reply.message["content"] or reply.tool_calls
    assert len({c.id for c in reply.tool_calls} - {""}) == len(reply.tool_calls)
    assert min(vars(reply.usage).values()) >= 0


def test_no_body_gives_anything_but_a_sound_reply_or_a_failure():
    rng, replies = random.Random(1), 0
    for _ in range(4000):
        body = mangled(rng)
        assert str(classify(rng.choice([400, 403, 429, 500]), body))
        usage = measure(body.get("usage") if isinstance(body, dict) else None, None)
        try:
            assert_sound(parse_reply(body, HI, usage, 0))
            replies += 1
        except Failure:
            pass
    assert 2000 < replies < 4000


def test_no_reply_however_malformed_gives_an_internal_error(connect):
    rng, replies = random.Random(2), 0

    def script(request):
        body = json.dumps(mangled(rng)).encode()
        spoilt = [body[: rng.randrange(len(body))], rng.randbytes(50)]
        status = rng.choice([200] * 8 + [400, 500])
        return fail(status, rng.choice(spoilt) if rng.random() < 0.1 else body)

    _, client = connect(script, attempts=1)
    for _ in range(120):
        try:
            assert_sound(client.complete(HI))
            replies += 1
        except (ProviderError, ModelStop):
            pass
    assert 40 < replies < 120
