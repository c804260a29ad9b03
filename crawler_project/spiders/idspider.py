import re
from collections.abc import Hashable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any
from zlib import crc32

from scrapy.http import HtmlResponse, Response, TextResponse

from crawler_project.arguments import values
from crawler_project.arguments.declaring import REQUIRED, argument
from crawler_project.arguments.rows import RowArguments
from crawler_project.arguments.seeds import seed_url
from crawler_project.content.extraction import Extraction
from crawler_project.content.novelty import pictures
from crawler_project.job.frontier import Discovery
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit
from crawler_project.spiders.pages import PageSpider
from crawler_project.store.states import Reason, State
from crawler_project.store.withdrawal import withdraw_missing_ids
from crawler_project.urls.resolve import without_credentials

#: Errors and repeats of one page are not gaps, but so many in a row end the count.
MAX_UNCLEAR = 50
#: So many IDs that redirect to one page make it the site's "not found" page.
MANY_IDS = 3
_MAX_AHEAD = 256
_MAX_NOTICES = 20
_NUMBER = re.compile(r"\w*\d\w*")


def _template(template: str) -> str:
    try:
        if seed_url(template.format(id=1)) != seed_url(template.format(id=2)):
            return template
    except (LookupError, ValueError, AttributeError, TypeError):
        pass
    raise ValueError("write a URL with {id} in it, as in https://example.com/view/{id} or {id:05d}")


class IdArguments(RowArguments):
    default_seed = None

    template: str = argument(REQUIRED, "A URL with {id} in it; {id:05d} pads with zeros", _template)
    start: int = argument(1, "The first ID", values.whole())
    stop: int | None = argument(None, "The last ID", values.whole())
    step: int = argument(1, "What to add for the next ID; negative counts down", values.whole())
    max_misses: int = argument(
        5, "Stop after this many missing IDs in a row. With stop, only if given", values.whole(1)
    )
    missing: re.Pattern[str] | None = argument(
        None, 'A regular expression for a "not found" page served as 200', values.regex
    )

    def check(self) -> None:
        super().check()
        if self.seed or self.seeds:
            raise ValueError("seed: idspider starts from its template")
        if not self.step or (self.stop is not None and (self.stop - self.start) * self.step < 0):
            raise ValueError("step: it must lead from start towards stop")

    @property
    def goes_to_stop(self) -> bool:
        return self.stop is not None and "max_misses" not in self.given

    def url(self, number: int) -> str:
        return seed_url(self.template.format(id=number))

    def all_seeds(self) -> Iterator[str]:
        yield self.url(self.start)


@dataclass(slots=True)
class Count:
    """Positions in the sequence of IDs, from 0. Only maxima count, so the order of answers cannot."""

    queued: int = 0
    last_not_missing: int = -1
    last_found: int = -1
    #: By their wording, the first page that said "not found", and those of them that another has repeated.
    notices: dict[str, int] = field(default_factory=dict)
    missing_pages: list[int] = field(default_factory=list)
    #: With the ID left out: the last page, and how many pages differed from the one before.
    last_wording: int = 0
    wordings: int = 0
    is_uniform: bool = False


class IdSpider(PageSpider, JobPart):
    """Counts through the IDs of a URL template until they run out."""

    name = "idspider"
    Arguments = IdArguments
    example = "-a 'template=https://example.com/view/{id}' -o pages.csv"
    finds_every_page = False  # The count may end at a gap.
    follows_links = False
    _gave_up = False

    async def queue_seeds(self) -> None:
        self._count = Count(**self.job.store.get("id_count", {}))
        self._recent_pages: dict[int, int] = {}
        self.job.add(self)
        self._queue_more()

    def _id(self, position: int) -> int:
        return int(self.arguments.start + position * self.arguments.step)

    def _queue_more(self) -> None:
        count, arguments = self._count, self.arguments
        last = min(count.last_not_missing, count.last_found + MAX_UNCLEAR) + arguments.max_misses
        while (
            (count.queued <= last or arguments.goes_to_stop)
            and self.job.frontier.waiting < _MAX_AHEAD
            and (arguments.stop is None or (arguments.stop - self._id(count.queued)) * arguments.step >= 0)
        ):
            url = without_credentials(arguments.url(self._id(count.queued)))
            if not self.job.frontier.add(url, Discovery(data={"position": count.queued}), key=url)[1]:
                count.last_not_missing = count.queued  # An earlier ID has redirected to it.
            count.queued += 1
        self.job.store.set("id_count", asdict(count))

    def on_response(self, response: Response) -> Any:
        pattern = self.arguments.missing
        soft = pattern and response.status < 300 and isinstance(response, TextResponse)
        if response.status in (404, 410) or (soft and pattern.search(response.text)):
            self.visit_of(response).skip(Reason.MISSING)
            return ()
        if (
            response.status < 300
            and not isinstance(response, HtmlResponse)
            and "download_stopped" not in response.flags
        ):
            self._note_content(self.visit_of(response), response.body)
        return super().on_response(response)

    def _note_content(self, visit: Visit, content: Hashable) -> None:
        assert visit.data
        first = self._recent_pages.setdefault(hash(content), visit.data["position"])
        if len(self._recent_pages) > 1000:
            del self._recent_pages[next(iter(self._recent_pages))]
        visit.data["repeat"] = first != visit.data["position"]

    def on_page(self, response: HtmlResponse, visit: Visit) -> Any:
        assert visit.data
        position, page = visit.data["position"], self.page_of(response)
        # Until the count ends, neither a repeat nor a redirect that drops the ID is sure to be a page.
        self._note_content(visit, (page.title, page.text, *pictures(response.body)))
        if self._is_template(visit, page):
            visit.data["repeat"] = True
        if visit.outcome.is_soft_404 and self._is_the_sites_notice(visit, page):
            visit.skip(Reason.MISSING, "the page says so")
            return ()
        lost_id = visit.hops and not re.search(
            rf"(?<!\d)0*{self._id(position)}(?!\d)", visit.url.split("/", 3)[3]
        )
        visit.harvest.provisional = bool(visit.data["repeat"] or lost_id or visit.outcome.is_soft_404)
        return super().on_page(response, visit)

    def _wording(self, page: Extraction) -> int:
        """The same for pages that differ only in their numbers, as those do that quote the ID or the URL."""
        return crc32(_NUMBER.sub("", f"{page.title}\n{page.text}").encode(errors="replace"))

    def _is_the_sites_notice(self, visit: Visit, page: Extraction) -> bool:
        """One page that says "not found" may be a story. If a second says it alike, neither is."""
        notices, wording = self._count.notices, str(self._wording(page))
        first = notices.setdefault(wording, visit.id)
        if first != visit.id:
            self._count.missing_pages = sorted({*self._count.missing_pages, first})
        elif len(notices) > _MAX_NOTICES:
            del notices[next(iter(notices))]
        return first != visit.id

    def _is_template(self, visit: Visit, page: Extraction) -> bool:
        """In any language: each page had words of its own, until they began to differ in the ID alone."""
        assert visit.data
        count, number = self._count, abs(self._id(visit.data["position"]))
        text = re.sub(rf"(?<!\d)0*{number}(?!\d)", "", f"{page.title}\n{page.text}")
        images = b"".join(pictures(visit.outcome.snapshot.body)) if visit.outcome.snapshot else b""
        digest = crc32(text.encode(errors="replace") + images)
        is_repeat = digest == count.last_wording
        count.wordings += not is_repeat
        count.last_wording = digest
        # A site whose real pages differ only in the ID repeats itself from the start.
        if is_repeat and count.wordings <= MANY_IDS:
            count.is_uniform = True
        return is_repeat and not count.is_uniform

    def settled(self, visit: Visit) -> None:
        if not visit.data or "position" not in visit.data:
            return
        count, position = self._count, visit.data["position"]
        if visit.outcome.reason is not Reason.MISSING and visit.state is not State.REDIRECTED:
            count.last_not_missing = max(count.last_not_missing, position)
            if (visit.outcome.status or 300) < 300 and not visit.data.get("repeat"):
                count.last_found = max(count.last_found, position)
        self._queue_more()

    def ending(self, finished: bool) -> None:
        """Withdraw the rows of what turned out to be the site's way of saying "not found"."""
        if not finished:
            return
        count = self._count
        is_endless = count.last_not_missing >= count.last_found + MAX_UNCLEAR
        self._gave_up = is_endless and not self.arguments.goes_to_stop
        withdraw_missing_ids(
            self.job.store, MANY_IDS, count.last_found if is_endless else None, count.missing_pages
        )
        self.job.ledger.recount()

    def remarks(self) -> Iterator[str]:
        yield from super().remarks()
        if self._gave_up:
            yield (
                f"The count ended after {MAX_UNCLEAR} IDs in a row gave an error or the same page. "
                'If that page means "not found", describe it with -a missing=REGEX.'
            )
