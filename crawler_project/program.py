"""The command that the user typed, for hints: outside a checkout, `scrapy` knows no project."""

import sys
from pathlib import Path

PROGRAM = "crawler" if Path(sys.argv[0]).stem == "crawler" else "scrapy"
