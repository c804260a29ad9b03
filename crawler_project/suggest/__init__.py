"""Selectors found by example, for `scrapy suggest`."""
