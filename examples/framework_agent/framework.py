"""An agent built on the OpenAI Agents SDK, which gets its tools over MCP.

From this folder:

    pip install openai-agents
    pytest --claw-suite=bundled -k easy --claw-agent=framework:agent --claw-model=gpt-5.4
"""

from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner
from agents.mcp import MCPServerStreamableHttp
from openai import AsyncOpenAI

from pytest_claw import Env


async def agent(env: Env) -> str:
    served = env.serve()
    address = {"url": served.mcp_url, "headers": served.headers}
    async with (
        AsyncOpenAI(base_url=served.model_url, api_key=served.token, timeout=None) as client,
        # The SDK's 5 seconds are too few for a shell command. The trial has limits of its own.
        MCPServerStreamableHttp(address, client_session_timeout_seconds=None) as tools,
    ):
        assistant = Agent(
            name="assistant",
            instructions=env.instructions,
            model=OpenAIChatCompletionsModel(env.model, client),
            mcp_servers=[tools],
        )
        history = [{"role": "user", "content": env.prompt}]
        while True:
            settings = RunConfig(tracing_disabled=True)
            result = await Runner.run(assistant, history, max_turns=None, run_config=settings)
            if (answer := env.ask(result.final_output)) is None:
                return result.final_output
            history = [*result.to_input_list(), {"role": "user", "content": answer}]
