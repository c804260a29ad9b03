"""What a process that the crawler starts must be told."""

import os
import sys


def child_environment() -> dict[str, str]:
    """Under scrapyd the code is in an egg that only this process knows of."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
