"""The depth limit and the budgets."""

import math
from dataclasses import dataclass
from typing import Any, Self

from scrapy.settings import BaseSettings, get_settings_priority

from crawler_project import settings as project


def is_backstop(settings: BaseSettings) -> bool:
    """Is the depth limit just the project's default, which nobody has asked for?"""
    is_default = (settings.getpriority("DEPTH_LIMIT") or 0) <= get_settings_priority("project")
    return is_default and settings.getint("DEPTH_LIMIT") == project.DEPTH_LIMIT


@dataclass(frozen=True, slots=True)
class Limits:
    depth: float = math.inf
    pages: float = math.inf
    pages_per_site: float = math.inf
    skips_variants: bool = True

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        # As in Scrapy, DEPTH_LIMIT 0 is no limit, and below 0 only the seeds are left.
        depth = settings.getint("DEPTH_LIMIT")
        return cls(
            depth=max(depth, 0) if depth else math.inf,
            pages=settings.getint("MAX_PAGES") or math.inf,
            pages_per_site=settings.getint("MAX_PAGES_PER_SITE") or math.inf,
            skips_variants=settings["VARIANTS"] != "all",
        )

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        """JSON has no infinity, so "no limit" is stored as null."""
        return cls(**{name: value for name, value in stored.items() if value is not None})

    @property
    def has_budget(self) -> bool:
        return min(self.pages, self.pages_per_site) < math.inf
