import shutil
from contextlib import closing

import pytest

from pytest_claw.media import programs
from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.tools.base import ToolContext
from pytest_claw.tools.registry import WORKSPACE_TOOLS
from tests.media.samples import clock_video


@pytest.fixture(scope="session")
def media_backend(working_sandbox):
    if lack := programs.describe_missing(
        working_sandbox, None, programs.needed([], [], True, "中文")
    ):
        pytest.skip(lack)
    return working_sandbox


@pytest.fixture(scope="session")
def make_video(tmp_path_factory):
    if not shutil.which("ffmpeg"):
        pytest.skip("making the sample videos needs ffmpeg on this machine")
    folder = tmp_path_factory.mktemp("videos")
    return lambda name, **options: clock_video(folder / name, **options)


@pytest.fixture(scope="session")
def clock(make_video):
    """Ten seconds at ten frames a second."""
    return make_video("clock.mp4", options=["-g", "25"])


@pytest.fixture
def box(media_backend):
    with closing(media_backend.start(SandboxSpec("media"))) as sandbox:
        yield sandbox


@pytest.fixture
def use(box):
    """Calls a tool as an agent does, with `seconds` left on its clock."""
    tools = {tool.spec.name: tool for tool in WORKSPACE_TOOLS}

    def use(name, seconds=120, **args):
        assert tools[name].spec.argument_error(args) is None
        return tools[name].run(ToolContext(box, lambda asked: min(asked, seconds)), args)

    return use
