"""The table `sites`: what each site has asked of our pace."""

from crawler_project.store.database import Database


class SiteTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def clocks(self) -> list[tuple[str, float, float]]:
        """Each site's name, its Crawl-delay, and the Unix time before which it gets no request."""
        return self._database.execute("SELECT name, crawl_delay, not_before FROM sites").fetchall()

    def save(self, name: str, crawl_delay: float, not_before: float) -> None:
        self._database.execute("REPLACE INTO sites VALUES (?, ?, ?)", (name, crawl_delay, not_before))
