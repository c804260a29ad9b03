"""Settings whose default follows another setting."""

from scrapy.settings import BaseSettings


class LinkedDefaults:
    """An add-on: it sees the settings after the command line and the spider have had their say."""

    def update_settings(self, settings: BaseSettings) -> None:
        # Whoever allows 16 requests at a time does not want AutoThrottle to steer back to one.
        per_site = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        settings.set("AUTOTHROTTLE_TARGET_CONCURRENCY", max(per_site, 1), "addon")
        # Stock Scrapy overshoots this count by what is under way, so it becomes the exact budget.
        if pages := settings.getint("CLOSESPIDER_PAGECOUNT"):
            settings.set("MAX_PAGES", pages, "project")
            settings.set("CLOSESPIDER_PAGECOUNT", 0, "cmdline")
