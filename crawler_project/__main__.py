"""`crawler`: the `scrapy` command with this project's settings, from any folder."""

import os


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "crawler_project.settings"
    from scrapy.cmdline import execute

    execute()


if __name__ == "__main__":
    main()
