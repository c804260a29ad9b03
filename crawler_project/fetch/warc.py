"""Records a crawl's exchanges in the file that WARC_FILE names."""

from pathlib import Path
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler_project.job import meta
from crawler_project.job.intake import address
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Outcome
from crawler_project.refusal import Refusal


class WarcRecorder(JobPart):
    """Writes each exchange as it is downloaded, so that the job is never ahead of the file."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings["WARC_FILE"]:
            raise NotConfigured
        # warcio is slow to import.
        from crawler_project.fetch.warc_file import WarcFile
        from crawler_project.fetch.warc_records import Records

        self._job = Job.of(crawler)
        self._file = WarcFile(Path(crawler.settings["WARC_FILE"]), self._job.store)
        self._records = Records(self._file.add, crawler.settings)
        self._broken = False
        if self._job.store.get("warc") and not self._file.path.exists():
            self._job.verdict.note(f"{self._file.path} was gone, so it lacks what earlier runs fetched.")
        self._job.add(self)
        crawler.signals.connect(self._response_downloaded, signals.response_downloaded)
        crawler.signals.connect(self._response_received, signals.response_received)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _response_downloaded(self, request: Request, response: Response) -> None:
        if self._broken or request.meta.get(meta.IS_LOGIN) or not request.url.startswith("http"):
            return
        is_page = response.status < 300 and not request.meta.get("is_robotstxt_request")
        self._broken = True
        with self._job.guarded(), self._file.naming_errors():
            try:
                self._records.write(request, response)
            except (ValueError, TypeError) as error:  # Or the page would be asked for without end.
                raise Refusal(f"Cannot record {address(request)} in {self._file.path}: {error}") from None
            # A crawl that fetches nothing leaves an existing file as it was.
            if is_page or not self._file.is_foreign:
                self._file.commit()
            self._broken = False

    def _response_received(self, request: Request) -> None:
        if self._broken and (visit := self._job.visits.get(request.id)):
            visit.outcome = Outcome()  # Without an outcome it waits for the next run.

    def write_out(self, finished: bool) -> None:
        self._file.close()
        if not self._file.is_foreign and self._file.path.exists():
            self._job.verdict.outputs.append(str(self._file.path))
