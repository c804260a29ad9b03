"""What the crawl asks of a browser."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Protocol

from crawler_project.politeness.failures import NotFetched
from crawler_project.rendering.loader import Loader
from crawler_project.store.faults import Fault, FaultCode


@dataclass(frozen=True, slots=True)
class Rendered:
    html: str = ""
    #: Where the page tried to go instead. The browser has not gone there.
    location: str | None = None


class RendererDown(Exception):
    """No page can be rendered. The message names the cause and the fix."""


class RenderFailed(NotFetched):
    """This page cannot be rendered, and another try would go the same way."""

    def __init__(self, cause: str) -> None:
        super().__init__(Fault(FaultCode.RENDER, f"could not be rendered: {cause}"))


class Renderer(Protocol):
    """A browser with no network: it is given the page, and gets all else from the page's loader."""

    async def check(self) -> None:
        """Raise RendererDown if no page could be rendered."""

    async def render(self, html: str, loader: Loader) -> Rendered: ...

    async def close(self) -> None: ...


def script(name: str) -> str:
    return files("crawler_project.rendering").joinpath(name).read_text(encoding="utf-8")
