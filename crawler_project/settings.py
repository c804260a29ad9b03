"""What differs from Scrapy's defaults. docs/settings.md describes the project's own settings."""

import os
from pathlib import Path

from scrapy.settings import default_settings

from crawler_project import __version__
from crawler_project.switches import base_components

# At the first cookie, tldextract would download the public suffix list. This makes it use its own copy.
os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")

BOT_NAME = "crawler_project"
SPIDER_MODULES = ["crawler_project.spiders"]
_CHECKOUT = Path(__file__).parent.parent
# Anywhere else, `genspider` writes into the working folder.
if (_CHECKOUT / "scrapy.cfg").is_file() and Path.cwd().is_relative_to(_CHECKOUT):
    NEWSPIDER_MODULE = "crawler_project.spiders"
COMMANDS_MODULE = "crawler_project.commands"

# Politeness
USER_AGENT = f"crawler_project/{__version__}"
ROBOTSTXT_OBEY = True
ROBOTSTXT_PARSER = "crawler_project.politeness.robots.Rfc9309Parser"
NOFOLLOW_OBEY = True
DOWNLOAD_DELAY = 1
DOWNLOAD_DELAY_JITTER = 0  # It could only lengthen the delay.
CONCURRENT_REQUESTS_PER_DOMAIN = 1
CONCURRENT_REQUESTS = 256  # Across sites: slow ones must not take every place.
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 0  # DOWNLOAD_DELAY is the floor from the first request on.
DEPTH_LIMIT = 1000  # A backstop: chains of pages end where they bring nothing new.
VARIANTS = "skip"
RETRY_HTTP_CODES = [408, 429, *range(500, 600)]
RETRY_WAIT = 1  # Seconds before the first retry. It doubles with each.
WALL_CHECK = True
MAX_WAIT = 300
REACTOR_THREADPOOL_MAXSIZE = 50  # Names are looked up in threads, and a dead one holds its thread for long.
SPREAD_LEASE = 30  # Seconds that a node crawls on when it is out of touch with `scrapy spread`.

# Limits, above what real sites need
DOWNLOAD_MAXSIZE = 64 * 1024 * 1024  # A sitemap may have 50 MiB.
PAGE_MAXMEMORY = 600 * 10**6  # To read one page. Enough for 50 MB of prose, or a million elements.
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 60
COMPRESSION_MAX_ENCODINGS = 5  # As curl. A proxy may compress what is compressed already.
URLLENGTH_LIMIT = 8000  # RFC 9110 4.1
RESPONSE_MAX_ACTIVE_SIZE = 32 * 1024 * 1024  # At the stock 5 MB, one large page pauses every site.

# Safety
DOWNLOAD_VERIFY_CERTIFICATES = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
REFERRER_POLICY = "strict-origin-when-cross-origin"
METAREFRESH_MAXDELAY = 1  # A page that stays on show before it refreshes is a page.

# Where `scrapy survey` finds a domain's registry (RFC 9224), and how long it waits for each answer
RDAP_BOOTSTRAP_URL = "https://data.iana.org/rdap/dns.json"
RDAP_TIMEOUT = 10

# Output
KEEP_PAGES = True
LOG_LEVEL = "INFO"
LOG_FORMAT = "%(asctime)s %(levelname)s: %(message)s"
LOG_ROOT_FORMATTER = "crawler_project.console.logs.SafeFormatter"
LOGSTATS_INTERVAL = 10
LOG_VERSIONS: list[str] = []
FEED_MODE = "append"
FEED_EXPORT_ENCODING = "utf-8"
CONCURRENT_ITEMS = 1  # A page's rows keep their order.

ADDONS = {
    "crawler_project.switches.Switches": 0,
    "crawler_project.console.logs.QuietLog": 10,
    "crawler_project.fetch.curl_options.TransportSettings": 12,
    "crawler_project.fetch.credentials.Credentials": 15,
    "crawler_project.rendering.addon.Rendering": 20,
    "crawler_project.job.job.Job": 30,
}
SCHEDULER = "crawler_project.job.scheduler.JobScheduler"
STATS_CLASS = "crawler_project.job.quick_stats.QuickStats"
DOWNLOADER = "crawler_project.politeness.downloader.PacedDownloader"
DOWNLOAD_HANDLERS_BASE = default_settings.DOWNLOAD_HANDLERS_BASE | dict.fromkeys(
    ("http", "https"), "crawler_project.fetch.transport.Transport"
)
DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True  # A body that was cut off is retried.

# Ours are in the base lists, which a spider's custom_settings add to. switches.py has those that replace one.
DOWNLOADER_MIDDLEWARES_BASE = base_components("DOWNLOADER_MIDDLEWARES") | {
    "crawler_project.politeness.actions.ActionGuard": 60,
    "crawler_project.politeness.refusals.RefusalRecorder": 140,
    "crawler_project.fetch.reader.PageReader": 150,
    "crawler_project.fetch.headers.HeadersMiddleware": 500,
    "crawler_project.fetch.revalidation.Revalidation": 560,  # Once a response is decompressed and rendered
}
SPIDER_MIDDLEWARES_BASE = base_components("SPIDER_MIDDLEWARES") | {
    "crawler_project.politeness.requests.FollowMiddleware": 900
}
EXTENSIONS_BASE = base_components("EXTENSIONS") | {
    "crawler_project.job.rows.RowRecorder": 0,
    "crawler_project.politeness.scope.Admission": 100,
    "crawler_project.politeness.walls.Walls": 110,
    "crawler_project.politeness.session_ids.SessionIds": 112,
    "crawler_project.politeness.variants.Variants": 114,
    "crawler_project.job.changes.ChangeRecorder": 120,
    "crawler_project.fetch.login.Login": 100,
    "crawler_project.export.feeds.JobFeeds": 200,
    "crawler_project.export.feeds.OtherFeeds": 200,
    "crawler_project.fetch.warc.WarcRecorder": 300,
    "crawler_project.job.caller.Caller": 700,
    "crawler_project.spread.lease.Lease": 800,
    "crawler_project.console.crawl.CrawlConsole": 900,
}
