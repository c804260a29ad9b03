"""URLs that look like files and are pages, as a repository viewer's `/tree/logo.png` is."""

import re
from array import array
from dataclasses import dataclass, field

from crawler_project.content.novelty import Novelty
from crawler_project.job.frontier import Discovery
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit
from crawler_project.store.states import Kind, State
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import folder_of, is_media, path_of, site_of
from crawler_project.urls.patterns import shape_of

_FILE_NAME = re.compile(r"\.(?![sxp]?html?$|php\d?$|aspx?$|jsp$|cgi$|cfm$)[a-z][a-z\d]{0,4}$", re.IGNORECASE)
#: So many file names in one part of a site are worth one request, whatever else is known.
_MANY = 8
_FACT = "file names in "


@dataclass(slots=True)
class _Part:
    """The URLs of one part of a site that were skipped for their names."""

    url_ids: "array[int]" = field(default_factory=lambda: array("q"))
    #: They are in a folder that is a page itself.
    is_listed: bool = False


def _part_of(url: str) -> str:
    folders = shape_of(url).path.split("/")[:-1]
    return site_of(url) + "/".join(folders[:3]) + "/"


class Lookalikes(JobPart):
    """With the queue dry, asks for one such URL where it may be a page. If it is, the rest follow."""

    def __init__(self, job: Job) -> None:
        self._job, self._store = job, job.store
        #: By part of a site: "likely" if other file names are pages there, then "tried" or "pages".
        self._known: dict[str, str] = {}
        self._skipped: dict[str, _Part] = {}
        #: By part, a URL with a file's name that has just given HTML.
        self._answered: dict[str, int] = {}
        self._last_id = 0
        self._trying = ""
        job.add(self)

    def opened(self) -> None:
        self._known = self._store.facts(_FACT)

    def may_be_page(self, url: str) -> bool:
        return url == self._trying or (bool(self._known) and self._known.get(_part_of(url)) == "pages")

    def settled(self, visit: Visit) -> None:
        is_page = visit.kind is Kind.PAGE and visit.state is State.DONE and not visit.outcome.is_soft_404
        is_html = "html" in (visit.outcome.content_type or "")
        if is_page and is_html and "?" not in visit.url and _FILE_NAME.search(path_of(visit.url)):
            part = _part_of(visit.url)
            self._note(part, self._known.get(part, "likely"))
            if is_media(visit.url):
                self._answered[part] = visit.id

    def _note(self, part: str, knowledge: str) -> None:
        if self._known.get(part) != knowledge:
            self._known[part] = knowledge
            self._store.set(_FACT + part, knowledge)

    def has_more(self) -> bool:
        self._gather()
        while self._answered:
            name, url_id = self._answered.popitem()
            # Some sites answer every URL with their home page.
            if next(self._store.patterns.ancestors(url_id)).novelty != Novelty.SEEN:
                self._note(name, "pages")
        has_work = False
        for name, part in list(self._skipped.items()):
            knowledge = self._known.get(name)
            if knowledge == "pages":
                del self._skipped[name]
                has_work |= sum(map(self._try, part.url_ids)) > 0
            elif knowledge == "likely" or (not knowledge and (part.is_listed or len(part.url_ids) >= _MANY)):
                self._note(name, "tried")
                has_work |= any(map(self._try, part.url_ids))
        return has_work

    def _gather(self) -> None:
        urls = self._store.urls
        for url_id, url in urls.skipped_as_files(after=self._last_id):
            if not is_media(url):
                continue
            if (part := self._skipped.get(name := _part_of(url))) is None:
                folder = urls.known(page_key(folder_of(url))) if path_of(url).count("/") > 1 else None
                part = self._skipped[name] = _Part(is_listed=bool(folder and folder.state == State.DONE))
            part.url_ids.append(url_id)
        self._last_id = urls.last_id() or 0

    def _try(self, url_id: int) -> bool:
        """The other judges have their say first."""
        self._trying, depth, seed, referrer = self._store.urls.place_of(url_id)
        return self._job.frontier.add(self._trying, Discovery(Kind.PAGE, depth, seed, referrer))[1]
