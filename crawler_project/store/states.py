"""The words that the store uses for a URL and for a job."""

from enum import StrEnum


class Kind(StrEnum):
    PAGE = "page"
    SITEMAP = "sitemap"
    #: Something a mirrored page needs. Scope, depth and budgets do not apply.
    ASSET = "asset"
    #: A link whose status is wanted and whose body is not.
    CHECK = "check"


class State(StrEnum):
    QUEUED = "queued"
    ACTIVE = "active"
    #: Waiting in memory, because its request cannot be stored.
    HELD = "held"
    DONE = "done"
    FAILED = "failed"
    REDIRECTED = "redirected"
    SKIPPED = "skipped"


class Reason(StrEnum):
    """Why a URL was skipped."""

    ROBOTS = "robots"
    SCOPE = "scope"
    RULE = "rule"
    DEPTH = "depth"
    BUDGET = "budget"
    NOFOLLOW = "nofollow"
    TRAP = "trap"
    VARIANT = "variant"
    TOO_LARGE = "too large"
    NOT_HTML = "not HTML"
    TOO_LONG = "URL too long"
    PRIVATE = "private address"
    ACTION = "action"
    OLD = "older than since"
    NOT_CHECKED = "not checked"
    MISSING = "missing ID"
    NO_SITEMAP = "no sitemap"
    WALL = "wall"
    REPEAT = "repeat"


class Progress(StrEnum):
    UNFINISHED = "unfinished"
    FINISHED = "finished"


class Change(StrEnum):
    """A page against the run before."""

    NEW = "new"
    CHANGED = "changed"
    SAME = "same"
    GONE = "gone"
