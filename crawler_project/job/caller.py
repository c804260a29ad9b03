"""Tells the process that called `crawl()` which job to follow."""

from pathlib import Path
from typing import Self

import orjson
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler_project.job.job import Job
from crawler_project.job.part import JobPart


class Caller(JobPart):
    def __init__(self, job: Job, path: Path) -> None:
        self._job, self._path = job, path
        self._is_told = False
        job.add(self)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings["CALLER_FILE"]:
            raise NotConfigured
        return cls(Job.of(crawler), Path(crawler.settings["CALLER_FILE"]))

    def committed(self) -> None:
        """Before its first commit, the store may still be that of the job which this one replaces."""
        if not self._is_told:
            self.write_out(finished=False)

    def write_out(self, finished: bool) -> None:
        draft, self._is_told = self._path.with_suffix(".part"), True
        draft.write_bytes(orjson.dumps({"job": str(self._job.folder.absolute()), "finished": finished}))
        draft.replace(self._path)
