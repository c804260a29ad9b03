"""`crawler`: the `scrapy` command with this project's settings, from any folder."""

import os
import sys


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "crawler_project.settings"
    try:
        from scrapy.cmdline import execute

        execute()
    except KeyboardInterrupt:  # Before a crawl has begun to handle it
        sys.exit(1)


if __name__ == "__main__":
    main()
