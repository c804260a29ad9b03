"""The command that the user typed, for hints: outside a checkout, `scrapy` knows no project."""

import sys
from pathlib import Path

_COMMAND = Path(sys.argv[0])
PROGRAM = "crawler" if _COMMAND.stem == "crawler" or _COMMAND.parent.name == "crawler_project" else "scrapy"
