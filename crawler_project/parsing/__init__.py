"""Pure functions from text to values. No Scrapy, no I/O."""
