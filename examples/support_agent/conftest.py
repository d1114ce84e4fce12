import pytest
from support.agent import Settings, answer_ticket


@pytest.fixture(params=["careful", "eager"])
def agent(request):
    async def run(env):
        served = env.serve()
        shop, helpdesk = served.service_url("shop"), served.service_url("helpdesk")
        settings = Settings(shop, helpdesk, served.model_url, served.token, prompt=request.param)
        return await answer_ticket(env.prompt, settings)

    return run
