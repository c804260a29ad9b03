"""A scrapyd server, through its API. scrapyd-client's own class has no timeouts and fetches no files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import unquote, urlsplit

import httpx
import orjson
from scrapyd_client.utils import get_auth, get_config

from crawler_project.refusal import WrongArguments
from crawler_project.spread.lease import RENEWAL
from crawler_project.spread.report import Report
from crawler_project.urls.resolve import without_credentials

_TIMEOUT_SECONDS = 10


class NodeError(Exception):
    """The node cannot be used. The message goes after its URL."""


class NoAnswer(NodeError):
    """The trouble may pass."""


class Node:
    def __init__(self, url: str, project: str, spider: str, login: tuple[str, str] | None) -> None:
        self.url = url
        self._project, self._spider = project, spider
        self.client = httpx.AsyncClient(base_url=url, auth=login, timeout=_TIMEOUT_SECONDS)

    async def check(self) -> None:
        """Raise a NodeError unless the node can run the spider and hand back what it finds."""
        if self._project not in (await self._call("GET", "listprojects"))["projects"]:
            raise NodeError(f"does not have the project {self._project}. Run scrapyd-deploy")
        if self._spider not in (await self._call("GET", "listspiders", project=self._project))["spiders"]:
            raise NodeError(f"does not have the spider {self._spider}. Run scrapyd-deploy")
        for folder in ("items", "logs"):
            # A folder that is set but not made yet is a 404 too: only Twisted's wording differs.
            response = await self._send("GET", f"{folder}/")
            if "No Such Resource" in response.text and "File not found" not in response.text:
                raise NodeError(f"serves no {folder}. Set {folder}_dir = {folder} in its scrapyd.conf")

    async def schedule(self, job: str, arguments: dict[str, str], settings: dict[str, str]) -> None:
        setting = [f"{name}={value}" for name, value in settings.items()]
        ours = {"project": self._project, "spider": self._spider, "jobid": job, "setting": setting}
        await self._call("POST", "schedule", **arguments | ours)

    async def state(self, job: str) -> str | None:
        """pending, running or finished; None if scrapyd never had the job or has forgotten it."""
        # status.json would call a resumed job finished, for its earlier run.
        lists = await self._call("GET", "listjobs", project=self._project)
        states = ("pending", "running", "finished")
        return next((state for state in states if any(entry["id"] == job for entry in lists[state])), None)

    async def renew(self, job: str) -> None:
        """Only for a running job: a pending one would be cancelled."""
        await self._send(
            "POST", "cancel.json", data={"project": self._project, "job": job, "signal": RENEWAL}
        )

    async def cancel(self, job: str) -> None:
        await self._call("POST", "cancel", project=self._project, job=job)

    async def report(self, job: str) -> Report | None:
        response = await self._send("GET", self._path("logs", f"{job}.json"))
        try:
            return Report(**orjson.loads(response.content)) if response.is_success else None
        except (ValueError, TypeError):
            raise NodeError("runs another version of the project. Run scrapyd-deploy") from None

    async def last_log_line(self, job: str) -> str:
        response = await self._send("GET", self._path("logs", f"{job}.log"))
        return response.text.strip().rpartition("\n")[2] if response.is_success else ""

    async def fetch_items(self, job: str, file: IO[bytes]) -> int:
        """Return the number of whole lines."""
        lines = 0
        with _naming_silence():
            async with self.client.stream("GET", self._path("items", f"{job}.jl")) as response:
                if _checked(response).is_success:
                    async for chunk in response.aiter_bytes():
                        file.write(chunk)
                        lines += chunk.count(b"\n")
        return lines

    def _path(self, folder: str, name: str) -> str:
        return f"{folder}/{self._project}/{self._spider}/{name}"

    async def _call(self, method: str, service: str, /, **values: Any) -> Any:
        options = {"params" if method == "GET" else "data": values}
        response = await self._send(method, f"{service}.json", **options)
        try:
            answer = orjson.loads(response.content)
            if answer["status"] == "ok":
                return answer
            # A project that cannot be imported comes back as a traceback.
            cause = answer["message"].strip().rpartition("\n")[2]
        except (ValueError, LookupError, TypeError):
            raise NodeError(
                f"is no scrapyd server (HTTP {response.status_code} for {service}.json)"
            ) from None
        raise NodeError(f"refused {service}.json: {cause}")

    async def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        with _naming_silence():
            return _checked(await self.client.request(method, path, **options))


@contextmanager
def _naming_silence() -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        raise NoAnswer(f"does not answer ({str(error).rstrip('.') or 'timed out'})") from None


def _checked(response: httpx.Response) -> httpx.Response:
    if response.status_code == 401:
        raise NodeError("wants a username and password. Put the right ones in scrapy.cfg or ~/.netrc")
    if response.is_server_error:
        raise NoAnswer(f"does not answer (HTTP {response.status_code})")
    return response


def find_nodes(given: list[str], default_project: str, spider: str) -> list[Node]:
    """The nodes that --node names, by URL or as targets in scrapy.cfg, or else all the targets."""
    config = get_config()
    shared = dict(config.items("deploy")) if config.has_section("deploy") else {}
    targets = {"default": shared} | {
        section.removeprefix("deploy:"): shared | dict(config.items(section))
        for section in config.sections()
        if section.startswith("deploy:")
    }
    targets = {name: target for name, target in targets.items() if "url" in target}
    by_url = {target["url"].rstrip("/"): target for target in targets.values()}
    project = shared.get("project", default_project)
    nodes = {}
    for name in given or targets:
        # The shared password is for the targets, not for whatever URL is typed.
        target = targets.get(name) or by_url.get(name.rstrip("/")) or {"url": name}
        url = without_credentials(target["url"]).rstrip("/")
        nodes[url] = Node(url, target.get("project", project), spider, _login(target))
    if not nodes:
        raise WrongArguments("--node: name a scrapyd server, here or as a target in scrapy.cfg.")
    return list(nodes.values())


def _login(target: dict[str, str]) -> tuple[str, str] | None:
    try:
        parts = urlsplit(target["url"])
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise WrongArguments(
            "--node: write a URL such as http://host:6800, or a target of scrapy.cfg."
        ) from None
    if parts.username:
        return unquote(parts.username), unquote(parts.password or "")
    auth = get_auth(target["url"], target.get("username"), target.get("password", ""))
    return (auth.username, auth.password) if auth else None
