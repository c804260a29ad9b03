"""The peer for a corpus: the stock spider, with trafilatura for each page's Markdown."""

import trafilatura
from scrapy.http import HtmlResponse

from benchmarks.peers import stock_spider


class Corpus(stock_spider.Stock):
    def parse_start_url(self, response):
        if isinstance(response, HtmlResponse):
            markdown = trafilatura.extract(response.text, output_format="markdown", include_links=True)
            yield {"url": response.url, "markdown": markdown}
