"""What `scrapy survey` finds out about a site before a crawl."""
