"""The peer: the same crawl in Crawlee, with its queue in memory. Arguments: the seed and the output."""

import asyncio
import json
import logging
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient


async def main(seed, output):
    async def on_page(context):
        page = context.selector
        title, text = page.css("title::text").get(), page.xpath("string(//body)").get()
        print(json.dumps({"url": context.request.url, "title": title, "text": text}), file=output)
        await context.enqueue_links(strategy="same-origin")

    await ParselCrawler(
        request_handler=on_page,
        concurrency_settings=ConcurrencySettings(
            min_concurrency=16, max_concurrency=16, desired_concurrency=16
        ),
        storage_client=MemoryStorageClient(),
        max_request_retries=0,
        respect_robots_txt_file=True,
        configure_logging=False,
    ).run([seed])


if __name__ == "__main__":
    logging.disable()
    with Path(sys.argv[2]).open("w") as file:
        asyncio.run(main(sys.argv[1], file))
