"""Names for new runs. Apart from the manifest, which a run without tasks must not import."""

import os
import time


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
