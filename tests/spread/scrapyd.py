"""A real scrapyd process on a free loopback port."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx

PROJECT = "crawler_project"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came to that"
        time.sleep(0.05)
    return result


def plain_environment():
    """With nothing that leads to the checkout, or to a proxy."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.lower().endswith("_proxy") and name not in ("PYTHONPATH", "SCRAPY_SETTINGS_MODULE")
    }


class Scrapyd:
    def __init__(self, folder, env=None, **options):
        self.folder, port = folder, free_port()
        self.url = f"http://127.0.0.1:{port}"
        options = {"http_port": port, "items_dir": "items", "poll_interval": 0.1} | options
        lines = [f"{name} = {value}" for name, value in options.items()]
        (folder / "scrapyd.conf").write_text("\n".join(["[scrapyd]", *lines, ""]))
        login = (options["username"], options["password"]) if "username" in options else None
        self.client = httpx.Client(base_url=self.url, auth=login, trust_env=False, timeout=60)
        with (folder / "scrapyd.log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "scrapyd"],
                cwd=folder,
                env=plain_environment() | (env or {}),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait_until_up(self):
        def answers():
            assert self.process.poll() is None, (self.folder / "scrapyd.log").read_text()
            with suppress(httpx.TransportError):
                return self.client.get("daemonstatus.json")

        wait_until(answers)
        return self

    def post(self, service, files=None, **values):
        answer = self.client.post(f"{service}.json", data={"project": PROJECT} | values, files=files).json()
        assert answer["status"] == "ok", answer
        return answer

    def add(self, egg):
        self.wait_until_up().post("addversion", version="1", files={"egg": egg.read_bytes()})
        return self

    def jobs(self, state):
        return [job["id"] for job in self.client.get("listjobs.json").json()[state]]

    def file_of(self, job, spider, folder="items"):
        """Once the job is over."""
        wait_until(lambda: job in self.jobs("finished"))
        extension = {"items": "jl", "logs": "log"}[folder]
        return self.client.get(f"{folder}/{PROJECT}/{spider}/{job}.{extension}").text

    def stop(self):
        """With its crawls."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.client.close()
