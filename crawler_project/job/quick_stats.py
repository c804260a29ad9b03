"""A page adds to a dozen statistics."""

from scrapy.crawler import Crawler
from scrapy.statscollectors import MemoryStatsCollector


class QuickStats(MemoryStatsCollector):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Scrapy wraps each method to warn of a deprecated argument, which takes ten times as long as it does.
        for name in ("inc_value", "max_value"):
            vars(self).pop(name, None)
