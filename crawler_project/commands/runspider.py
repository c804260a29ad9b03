from scrapy.commands import runspider

from crawler_project.commands import crawl


class Command(runspider.Command):
    """The stock command, with the refusals and exit statuses of `crawl`."""

    process_options = crawl.Command.process_options
    _run_crawler = crawl.Command._run_crawler
    _crawl = crawl.Command._crawl
