"""Runs the real command in a process of its own, in an empty folder."""

import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.fork_server import ForkServer

ROOT = Path(__file__).parent.parent
_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
_ENVIRONMENT["PYTHONPATH"] = str(ROOT)
#: Seconds for one command.
_LONGEST = 180


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    rows: list

    @property
    def paths(self):
        """The sorted paths of the rows' URLs."""
        return sorted("/" + row["url"].split("/", 3)[3] for row in self.rows)

    def row(self, path):
        (row,) = (row for row in self.rows if "/" + row["url"].split("/", 3)[3] == path)
        return row


def copy_checkout(folder):
    """What it takes to build the project, so that building leaves nothing in the checkout."""
    shutil.copytree(
        ROOT / "crawler_project", folder / "crawler_project", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("setup.py", "scrapy.cfg", "pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def read_rows(path):
    """The rows of an output file in any format."""
    if not path.exists():
        return []
    match path.suffix:
        case ".jsonl":
            return [json.loads(line) for line in path.read_text().splitlines()]
        case ".json":
            return json.loads(path.read_text())
        case ".csv":
            csv.field_size_limit(sys.maxsize)
            with path.open(newline="") as file:
                return list(csv.DictReader(file))
        case ".xml":
            from xml.etree import ElementTree

            return [{cell.tag: cell.text for cell in item} for item in ElementTree.parse(path).getroot()]
    import openpyxl

    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@cache
def _fork_server():
    return ForkServer(_ENVIRONMENT)


class Runner:
    def __init__(self, folder):
        self.folder = folder
        self.env = dict(_ENVIRONMENT)
        self.started = []

    def start(self, *words, **options):
        """Start `crawler WORDS...`."""
        command = [sys.executable, "-m", "crawler_project", *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.started.append(subprocess.Popen(command, cwd=self.folder, env=self.env, **pipes | options))
        return self.started[-1]

    def wait(self, process, out=None):
        stdout, stderr = process.communicate(timeout=_LONGEST)
        return Result(process.returncode, stdout, stderr, read_rows(self.folder / out) if out else [])

    def run(self, *words, out=None, **options):
        if options or self.env != _ENVIRONMENT or not hasattr(os, "fork"):
            return self.wait(self.start(*words, **options), out)
        ended = _fork_server().run(list(map(str, words)), self.folder, _LONGEST)
        return Result(*ended, read_rows(self.folder / out) if out else [])

    def crawl_words(self, spider, *words, out="out.jsonl", settings=None, **arguments):
        """`spider` may be a .py file. Waits are next to nothing unless given; None leaves an argument out."""
        command = ["runspider" if str(spider).endswith(".py") else "crawl", spider, *words]
        for name, value in ({"delay": 0} | arguments).items():
            command += ["-a", f"{name}={value}"] * (value is not None)
        for name, value in ({"RETRY_WAIT": 0.02} | (settings or {})).items():
            command += ["-s", f"{name}={value}"]
        return command + ["-o", out] * bool(out)

    def crawl(self, spider, *words, out="out.jsonl", **arguments):
        return self.run(*self.crawl_words(spider, *words, out=out, **arguments), out=out)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    @property
    def job(self):
        return Path((self.folder / ".scrapy/jobs/latest").read_text())

    def query(self, sql):
        """Ask the latest job's store."""
        with closing(sqlite3.connect(self.job / "job.sqlite")) as store, store:
            return store.execute(sql).fetchall()

    def skipped(self):
        """The reason for each skipped URL of the latest job."""
        return dict(self.query("SELECT url, reason FROM urls WHERE state = 'skipped'"))
