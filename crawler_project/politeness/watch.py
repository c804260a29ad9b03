"""What the check for walls remembers of one site, and which of its answers are in doubt."""

import asyncio
from dataclasses import dataclass, field

from crawler_project.job.visit import Visit
from crawler_project.politeness.gist import Gist

#: At a site's end, so many answers alike after so many different pages are checked too.
FEW = 3


@dataclass(slots=True, eq=False)
class WatchedAnswer:
    visit: Visit
    gist: Gist
    came_at: float


@dataclass(slots=True)
class Watch:
    """What is known of one site."""

    unconfirmed: list[WatchedAnswer] = field(default_factory=list)
    factor: int = 1
    confirmed_pages: int = 0
    #: Whether its pages have shown a way to log out.
    offers_logout: bool = False
    #: Whether any of its pages had no password field. None until that has been seen or looked up.
    has_open_pages: bool | None = None
    #: A page that the site repeats in earnest, such as its "not found" page.
    honest: Gist | None = None
    check: asyncio.Task[None] | None = None
    #: The wall that was met last, and when it was last known to stand.
    wall: Gist | None = None
    wall_until: float = 0
    #: Logging in again is only tried once between two good pages.
    has_logged_in: bool = False

    def repeated(self) -> list[WatchedAnswer]:
        """The answers that are like the last. Broken links and redirects repeat on honest sites too."""
        last = self.unconfirmed[-1].gist if self.unconfirmed else None
        if last is None or last.status >= 300:
            return []
        return [answer for answer in self.unconfirmed if answer.gist.is_like(last)]

    def suspects(self) -> list[WatchedAnswer]:
        """The answers that are not to be relied on if the run ends now."""
        repeated = self.repeated()
        repeated = repeated if len(repeated) >= FEW else []
        return [answer for answer in self.unconfirmed if answer.gist.is_suspect or answer in repeated]
