"""What a run keeps of the model calls under way, and what it shows of them."""

import threading

from tests.support.fake_model import fail, say
from tests.support.project import wait_until


def test_a_final_answer_that_arrives_after_the_run_has_stopped_is_kept(project):
    project.task("slow", prompt="Take your time.")
    project.task("stopping")
    asked = threading.Event()

    def script(request):
        if "Take your time." in str(request["messages"]):
            asked.set()
            wait_until(lambda: any(project.path.glob("runs/**/stopping/1/result.json")))
            return say("Done.")
        asked.wait(60)
        return fail(401)

    run = project.run(project.model(script).option, "--claw-trials=1")
    assert run.trace("slow")["answer"] == "Done."


def test_the_warnings_of_litellms_types_are_not_shown(project):
    project.task(
        solution="""
        import warnings

        def solve(env):
            warnings.warn("Item 'a' on TypedDict class 'B' is using the `ReadOnly` qualifier.")
            warnings.warn("The author's own.")
        """
    )
    output = project.run("--claw-trials=1").output
    assert "The author's own." in output
    assert "ReadOnly" not in output
