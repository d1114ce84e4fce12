"""An agent in plain Python: ask the model, run its tool calls, and repeat.

From this folder:

    pytest --claw-suite=bundled -k easy --claw-agent=plain:agent --claw-model=gpt-5.4
"""

import json

from openai import OpenAI

from pytest_claw import Env, ToolError


def agent(env: Env) -> str:
    # Through the trial's proxy, which counts turns and cost, and tells an outage from a failure.
    served = env.serve()
    client = OpenAI(base_url=served.model_url, api_key=served.token, timeout=None)
    messages = [
        {"role": "system", "content": env.instructions},
        {"role": "user", "content": env.prompt},
    ]
    while True:
        reply = client.chat.completions.create(model=env.model, messages=messages, tools=env.tools)
        message = reply.choices[0].message
        messages.append(message.model_dump(exclude_none=True))
        if message.tool_calls:
            for call in message.tool_calls:
                result = json.dumps(use(env, call.function.name, call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        elif (answer := env.ask(message.content or "")) is not None:
            messages.append({"role": "user", "content": answer})
        else:
            return message.content or ""


def use(env: Env, name: str, arguments: str) -> object:
    try:
        return env.call(name, **json.loads(arguments or "{}"))
    except (ToolError, ValueError, TypeError) as error:
        return {"error": str(error)}
