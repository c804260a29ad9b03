"""Before and after a crawl: survey, report and concordance."""
