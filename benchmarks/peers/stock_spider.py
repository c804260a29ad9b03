"""The peer: a CrawlSpider as Scrapy's documentation would have it, with no project around it."""

from urllib.parse import urlsplit

from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Stock(CrawlSpider):
    name = "stock"
    rules = (Rule(LinkExtractor(), "parse_start_url", follow=True),)
    custom_settings = {
        "ROBOTSTXT_OBEY": True,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "LOG_LEVEL": "ERROR",
        # Switched off in its favour.
        "COOKIES_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }

    def __init__(self, seed):
        self.start_urls, self.allowed_domains = [seed], [urlsplit(seed).hostname]
        super().__init__()

    def parse_start_url(self, response):
        if isinstance(response, HtmlResponse):
            title, text = response.css("title::text").get(), response.xpath("string(//body)").get()
            yield {"url": response.url, "title": title, "text": text}
