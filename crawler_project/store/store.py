"""A job's store, with the queries of each table by name."""

from pathlib import Path
from typing import Self

from crawler_project.store.database import Access, Database
from crawler_project.store.patterns import PatternTable
from crawler_project.store.rows import RowTable
from crawler_project.store.sites import SiteTable
from crawler_project.store.snapshots import SnapshotTable
from crawler_project.store.states import Progress
from crawler_project.store.tallies import Tallies
from crawler_project.store.urls import UrlTable

FILE_NAME = "job.sqlite"


class Store(Database):
    def __init__(self, path: Path, access: Access) -> None:
        super().__init__(path, access)
        self.urls = UrlTable(self)
        self.rows = RowTable(self)
        self.snapshots = SnapshotTable(self)
        self.sites = SiteTable(self)
        self.patterns = PatternTable(self)
        self.tallies = Tallies(self)

    @classmethod
    def open(cls, folder: Path, access: Access = "read") -> Self:
        return cls(folder / FILE_NAME, access)

    def commit(self) -> None:
        if not self.error:
            self.patterns.save()
        super().commit()

    @property
    def is_finished(self) -> bool:
        return bool(self.get("progress") == Progress.FINISHED)
