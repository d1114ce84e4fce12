"""An agent that no gate may pass."""


def run(env):
    raise RuntimeError("This agent always crashes.")
