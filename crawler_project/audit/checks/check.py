"""What a check is, and the two ways to declare one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import NamedTuple, Self

from crawler_project.audit.crawl import Crawl
from crawler_project.audit.reading import PageTest
from crawler_project.store.page_facts import FoundLink


class Severity(StrEnum):
    #: Visitors meet a fault.
    ERROR = "error"
    #: It does harm, and is seldom meant.
    WARNING = "warning"
    #: It may well be meant.
    NOTICE = "notice"


class Need(Enum):
    """What a check cannot do without. The value says that a job lacks it."""

    KEPT_PAGES = "The job kept no pages. Crawl again without keep_pages=0, and with -a fresh=1."
    SITEMAP = "No sitemap was read."
    LIST_OF_PAGES = "No sitemap or folder told which pages exist."
    WHOLE_SITE = "The crawl did not follow every link of the site."


class Finding(NamedTuple):
    #: The page, or the target of a link.
    url: str
    detail: str = ""
    #: Where to find the link.
    referrer: str = ""
    text: str = ""

    @classmethod
    def of(cls, link: FoundLink, detail: str) -> Self:
        return cls(link.address, detail, link.referrer, link.text)


Query = Callable[[Crawl], Iterable[Finding]]


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    severity: Severity
    title: str
    #: One sentence on why it matters, and one on what to do.
    why: str
    fix: str
    needs: tuple[Need, ...]
    module: str
    #: It has one of these: a query of the whole crawl, or a test that each kept page is put to.
    query: Query | None = None
    test: PageTest | None = None


DECLARED: list[Check] = []


def check(
    severity: Severity, title: str, *, why: str, fix: str, needs: tuple[Need, ...] = ()
) -> Callable[[Query], Query]:
    """Declare a function of the whole crawl that yields findings. The check takes its name."""

    def declare(query: Query) -> Query:
        DECLARED.append(Check(query.__name__, severity, title, why, fix, needs, query.__module__, query))
        return query

    return declare


def page_check(severity: Severity, title: str, *, why: str, fix: str) -> Callable[[PageTest], PageTest]:
    """Declare a function of one page that yields the detail of each finding. It must not edit the tree."""

    def declare(test: PageTest) -> PageTest:
        needs = (Need.KEPT_PAGES,)
        DECLARED.append(Check(test.__name__, severity, title, why, fix, needs, test.__module__, test=test))
        return test

    return declare
