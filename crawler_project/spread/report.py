"""What a node's crawl tells `scrapy spread`, in a file beside its log: scrapyd reports no exit status."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(slots=True)
class Report:
    #: "lapsed" means that the crawl stopped because its lease was not renewed, and can be resumed.
    state: Literal["running", "done", "lapsed", "failed"] = "running"
    pages: int = 0
    failed: int = 0
    waiting: int = 0
    rows: int = 0
    #: Seconds to leave a site alone after this crawl: any site, and those that ask for more.
    delay: float = 0
    waits: dict[str, float] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    #: How many URLs were skipped for each reason, and the depth limit if that is one.
    skipped: dict[str, int] = field(default_factory=dict)
    depth_limit: float = 0
    #: What else its summary says.
    remarks: list[str] = field(default_factory=list)
    #: Why the crawl got nothing, if it did not.
    shortfall: list[str] = field(default_factory=list)
    #: Sites that the crawl gave up on, and why.
    parked: dict[str, str] = field(default_factory=dict)
    #: Rows of the other sites that are missing from the items file, as it waits for the parked ones.
    late_rows: list[str] = field(default_factory=list)
    #: Seeds that redirect to a site which was not this crawl's, and where to.
    moved: dict[str, str] = field(default_factory=dict)
