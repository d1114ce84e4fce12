"""Scripts for `FakeModel` that are as strict as the providers whose protocols they speak.

Each checks a request against the types of the provider's SDK and the rules in its docs, and
streams a reply with reasoning that must come back unchanged. `play(turn)` gives a turn's text
and its calls, as (name, arguments).
"""

import base64
import hashlib
import json

from tests.support.fake_model import chunks, completion, events, fail, pieces
from tests.support.sdk_types import Invalid, check, require

THOUGHT = "Let me think about that."


class Provider:
    def __init__(self, play):
        self.play = play
        self.rejections = []

    def __call__(self, request):
        try:
            return self.answer(request)
        except Invalid as error:
            self.rejections.append(str(error))
            return fail(400, {"error": {"type": "invalid_request_error", "message": str(error)}})


def _digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def without(value, *names):
    if isinstance(value, dict):
        return {k: without(v, *names) for k, v in value.items() if k not in names}
    return [without(entry, *names) for entry in value] if isinstance(value, list) else value


def _as_blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


class Chat(Provider):
    """OpenAI's Chat Completions, which shows no reasoning and takes none."""

    extensions = ()

    def reasoning(self, earlier):
        return {}

    def answer(self, request):
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

        check(without(request, *self.extensions), CompletionCreateParamsStreaming)
        messages = request["messages"]
        replies = [index for index, each in enumerate(messages) if each["role"] == "assistant"]
        for index in replies:
            self.check_reasoning(messages, index)
            ids = [each["id"] for each in messages[index].get("tool_calls", ())]
            answered = [each.get("tool_call_id") for each in messages[index + 1 :][: len(ids)]]
            require(ids == answered, "'tool_calls' must be followed by tool messages")
        text, calls = self.play(len(replies))
        message = self.reasoning(messages) | {"content": text}
        if calls:
            message["tool_calls"] = [
                {"id": f"call_{len(replies)}_{index}", "type": "function"}
                | {"function": {"name": name, "arguments": json.dumps(args)}}
                for index, (name, args) in enumerate(calls)
            ]
        reply = completion(message, "tool_calls" if calls else "stop")
        return events(self.stream(reply, request))

    def check_reasoning(self, messages, index):
        sent = self.reasoning(messages[:index])
        require(sent.items() <= messages[index].items(), "the reasoning was not passed back")

    def stream(self, reply, request):
        return list(chunks(reply, request.get("stream_options", {}).get("include_usage"), 5))


class Cerebras(Chat):
    """It takes its reasoning back under no other name, and streams its usage unasked."""

    extensions = ("reasoning",)

    def reasoning(self, earlier):
        return {"reasoning": THOUGHT}

    def stream(self, reply, request):
        return list(chunks(reply))


class OpenRouter(Chat):
    """Claude through OpenRouter: signed details, cache marks, and a cost in every reply."""

    extensions = ("reasoning", "reasoning_details", "cache_control", "usage")

    def reasoning(self, earlier):
        contents = [_as_blocks(each.get("content")) for each in earlier]
        detail = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        detail |= {"text": THOUGHT, "signature": _digest(without(contents, "cache_control"))}
        return {"reasoning": THOUGHT, "reasoning_details": [detail]}

    def check_reasoning(self, messages, index):
        if "reasoning_details" in messages[index]:
            super().check_reasoning(messages, index)

    def stream(self, reply, request):
        last = _as_blocks(request["messages"][-1]["content"])[-1]
        details = {"cached_tokens": 80 * ("cache_control" in last)}
        reply["usage"] |= {"cost": 0.25, "prompt_tokens_details": details}
        [detail] = reply["choices"][0]["message"].pop("reasoning_details")
        parts = [without(detail, "signature") | {"text": piece} for piece in pieces(THOUGHT)]
        parts.append(without(detail, "text"))
        first, *rest = chunks(reply)
        deltas = [{"choices": [{"delta": {"reasoning_details": [part]}}]} for part in parts]
        return [first, *deltas, *rest]


class Responses(Provider):
    """Its replies have two messages, as those of gpt-5.4 often do."""

    def answer(self, request):
        from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

        # The API needs less of these than the SDK's types do.
        items = [self._completed(item) for item in request["input"]]
        tools = [{"strict": None} | tool for tool in request["tools"]]
        check(request | {"input": items, "tools": tools}, ResponseCreateParamsStreaming)
        effort = request.get("reasoning", {}).get("effort", "none")
        require(effort == "none" or "temperature" not in request, "Unsupported: 'temperature'")
        called = [item["call_id"] for item in items if item.get("type") == "function_call"]
        results = [item["call_id"] for item in items if item.get("type") == "function_call_output"]
        require(called == results, "No tool output found for function call.")
        turn = len({call_id.split("_")[1] for call_id in called})
        thoughts = [i.get("encrypted_content") for i in items if i.get("type") == "reasoning"]
        require(thoughts == [f"sealed-{n}" for n in range(turn)], "a 'reasoning' item is missing")
        return events(list(self._stream(request, turn)))

    @staticmethod
    def _completed(item):
        if item.get("role") == "assistant" and isinstance(item["content"], list):
            content = [{"annotations": []} | part for part in item["content"]]
            return {"id": "msg", "status": "completed"} | item | {"content": content}
        return item

    def _stream(self, request, turn):
        text, calls = self.play(turn)
        summary = [{"type": "summary_text", "text": THOUGHT}]
        output = [{"type": "reasoning", "summary": summary, "encrypted_content": f"sealed-{turn}"}]
        for piece in pieces(text):
            content = [{"type": "output_text", "text": piece, "annotations": []}]
            output.append({"type": "message", "role": "assistant", "content": content})
        for index, (name, args) in enumerate(calls):
            call = {"call_id": f"call_{turn}_{index}", "name": name, "arguments": json.dumps(args)}
            output.append({"type": "function_call"} | call)
        response = {"id": "resp_1", "object": "response", "created_at": 1, "output": output}
        response |= {"model": request["model"], "status": "completed"}
        response["usage"] = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
        yield {"type": "response.created", "response": {"id": "resp_1", "status": "in_progress"}}
        for index, item in enumerate(output):
            prefix = {"reasoning": "rs", "message": "msg", "function_call": "fc"}[item["type"]]
            item |= {"id": f"{prefix}_{turn}_{index}", "status": "completed"}
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
        yield {"type": "response.completed", "response": response}


class Messages(Provider):
    """It signs its thinking with all that came before, and caches as Anthropic does.

    A token is four bytes of JSON, and a picture 1,500 tokens. Nothing in the cache expires.
    """

    LOOKS_BACK = 20

    def __init__(self, play, least_cached=0):
        super().__init__(play)
        self.least_cached = least_cached
        self._cache = set()

    def answer(self, request):
        self._check(request)
        blocks = [*request.get("tools", ()), *_as_blocks(request.get("system"))]
        blocks += [block for each in request["messages"] for block in _as_blocks(each["content"])]
        prefix, tokens, prefixes, marks = "", 0, [], []
        for block in blocks:
            plain = without(block, "cache_control")
            tokens += 1500 if block.get("type") == "image" else len(json.dumps(plain).encode()) // 4
            if block.get("type") == "thinking":
                require(
                    (block["thinking"], block["signature"]) == (THOUGHT, prefix),
                    "Invalid `signature` in `thinking` block. "
                    "The block is bound to a different conversation.",
                )
            else:
                prefix = _digest([prefix, plain])
            marks += [len(prefixes)] * ("cache_control" in block)
            prefixes.append((prefix, tokens))
        require(len(marks) <= 4, "A maximum of 4 blocks with cache_control may be provided.")
        return events(list(self._stream(request, prefix, self._bill(prefixes, marks))))

    def _check(self, request):
        from anthropic.types.beta.message_create_params import MessageCreateParamsStreaming

        # Only older models take a temperature, and the SDK no longer lists it.
        fields = {name: value for name, value in request.items() if name != "temperature"}
        check(fields, MessageCreateParamsStreaming)
        require(
            "thinking" not in request or request.get("temperature", 1) == 1,
            "`temperature` may only be set to 1 when thinking is enabled.",
        )

    def _bill(self, prefixes, marks):
        seen = [each for at in marks for each in prefixes[max(at - self.LOOKS_BACK, 0) : at + 1]]
        read = max((each[1] for each in seen if each in self._cache), default=0)
        stored = [prefixes[at] for at in marks if prefixes[at][1] >= self.least_cached]
        self._cache.update(stored)
        written = max([read, *(tokens for _, tokens in stored)]) - read
        return {
            "input_tokens": prefixes[-1][1] - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "output_tokens": 1,
        }

    def _stream(self, request, signature, usage):
        turn = sum(each["role"] == "assistant" for each in request["messages"])
        text, calls = self.play(turn)
        blocks = []
        if "thinking" in request:
            deltas = [{"type": "thinking_delta", "thinking": each} for each in pieces(THOUGHT)]
            deltas.append({"type": "signature_delta", "signature": signature})
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
        if text:
            deltas = [{"type": "text_delta", "text": each} for each in pieces(text)]
            blocks.append(({"type": "text", "text": ""}, deltas))
        for index, (name, args) in enumerate(calls):
            written = ["", *pieces(json.dumps(args), 3)]
            deltas = [{"type": "input_json_delta", "partial_json": each} for each in written]
            start = {"type": "tool_use", "id": f"toolu_{turn}_{index}", "name": name, "input": {}}
            blocks.append((start, deltas))
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
        message |= {"model": request["model"], "stop_reason": None, "usage": usage}
        yield {"type": "message_start", "message": message}
        for index, (start, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield {"type": "ping"}
            yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": "tool_use" if calls else "end_turn"}
        output = {"output_tokens": len(json.dumps([text, calls])) // 4}
        yield {"type": "message_delta", "delta": ending, "usage": output}
        yield {"type": "message_stop"}


class Gemini(Provider):
    """The first call of each turn has a long signature, which must come back."""

    @staticmethod
    def signature(turn):
        return base64.b64encode(b"signed %d " % turn * 100).decode()

    def answer(self, request):
        self._check(request)
        replies = [each for each in request["contents"] if each["role"] == "model"]
        for turn, reply in enumerate(replies):
            calls = [p for p in reply["parts"] if p.keys() & {"functionCall", "function_call"}]
            signed = not calls or calls[0].get("thoughtSignature") == self.signature(turn)
            require(signed, "Function call is missing a thought_signature in functionCall parts.")
        text, calls = self.play(len(replies))
        parts = [{"text": piece, "thought": True} for piece in pieces(THOUGHT)]
        parts += [{"text": piece} for piece in pieces(text)]
        parts += [{"functionCall": {"name": name, "args": args}} for name, args in calls]
        parts[-len(calls) or -1]["thoughtSignature"] = self.signature(len(replies))
        stream = [
            {"candidates": [{"content": {"role": "model", "parts": [part]}, "index": 0}]}
            | {"usageMetadata": {"promptTokenCount": 100, "totalTokenCount": 100}}
            for part in parts
        ]
        stream[-1]["candidates"][0]["finishReason"] = "STOP"
        counts = {"candidatesTokenCount": 15, "thoughtsTokenCount": 5, "totalTokenCount": 120}
        stream[-1]["usageMetadata"] |= counts
        return events(stream)

    @staticmethod
    def _check(request):
        from google.genai import types
        from pydantic import TypeAdapter, ValidationError

        shapes = {
            "contents": list[types.Content],
            "system_instruction": types.Content,
            "tools": list[types.Tool],
            "generationConfig": types.GenerationConfig,
        }
        for name, value in request.items():
            require(name in shapes, f'Unknown name "{name}": Cannot find field.')
            try:
                TypeAdapter(shapes[name]).validate_json(json.dumps(value))
            except ValidationError as error:
                raise Invalid(str(error)) from None
