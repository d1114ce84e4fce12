"""Answers a customer's ticket, with the shop's REST API and the helpdesk's MCP server."""

from dataclasses import dataclass
from pathlib import Path

import httpx
from pydantic_ai import Agent, RunContext
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

PROMPTS = Path(__file__).parent / "prompts"


@dataclass
class Settings:
    shop_url: str
    helpdesk_url: str
    model_url: str
    model_key: str
    prompt: str = "careful"
    model: str = "gpt-5.4"


agent = Agent(deps_type=httpx.AsyncClient, retries=3)


@agent.tool
async def get_order(context: RunContext[httpx.AsyncClient], order_id: int) -> dict:
    """Look up an order, with the refunds that it has had."""
    return _result(await context.deps.get(f"/v1/orders/{order_id}"))


@agent.tool
async def refund(context: RunContext[httpx.AsyncClient], order_id: int, cents: int) -> dict:
    """Pay money back to the customer."""
    return _result(await context.deps.post(f"/v1/orders/{order_id}/refunds", json={"cents": cents}))


def _result(response: httpx.Response) -> dict:
    if response.is_error:
        return {"error": response.status_code, "detail": response.text}
    return response.json()


async def answer_ticket(text: str, settings: Settings) -> str:
    provider = OpenAIProvider(base_url=settings.model_url, api_key=settings.model_key)
    async with provider, httpx.AsyncClient(base_url=settings.shop_url, timeout=60) as shop:
        result = await agent.run(
            text,
            model=OpenAIChatModel(settings.model, provider=provider),
            instructions=(PROMPTS / f"{settings.prompt}.md").read_text(encoding="utf-8"),
            toolsets=[MCPToolset(settings.helpdesk_url, init_timeout=60)],
            deps=shop,
        )
    return result.output
