"""One crawl over several scrapyd servers. `lease` runs on the nodes, the rest in `scrapy spread`."""
