"""Scrapy's switches for the components that ours replace: each works, or is refused by name."""

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.python import global_object_name

from crawler_project.refusal import WrongArguments

#: For each list of components: the stock classes that we leave out, and what of ours takes the place of each.
REPLACED: dict[str, dict[str, str | None]] = {
    "DOWNLOADER_MIDDLEWARES": {
        "OffsiteMiddleware": "crawler_project.politeness.requests.RecordedOffsiteMiddleware",
        "RobotsTxtMiddleware": "crawler_project.politeness.robots.RobotsMiddleware",
        "HttpAuthMiddleware": "crawler_project.fetch.basic_auth.DomainAuthMiddleware",
        "RetryMiddleware": "crawler_project.politeness.retry.PatientRetryMiddleware",
        "HttpCompressionMiddleware": "crawler_project.fetch.bodies.BodyMiddleware",
        "RedirectMiddleware": "crawler_project.politeness.redirects.BrowserRedirectMiddleware",
        "CookiesMiddleware": "crawler_project.fetch.cookies.LazyCookiesMiddleware",
        "HttpProxyMiddleware": "crawler_project.fetch.proxy.ProxyMiddleware",
        # One component does the work of these three, and the downloader keeps the statistics.
        "DownloadTimeoutMiddleware": None,
        "DefaultHeadersMiddleware": None,
        "UserAgentMiddleware": None,
        "DownloaderStats": None,
    },
    "SPIDER_MIDDLEWARES": dict.fromkeys(["StartSpiderMiddleware", "UrlLengthMiddleware", "DepthMiddleware"]),
    # The telnet console and remote control open a port that runs Python.
    "EXTENSIONS": dict.fromkeys(["CoreStats", "FeedExporter", "LogStats", "TelnetConsole", "RemoteControl"]),
}
#: The settings that switch off what a stock component does, where ours cannot just be taken out.
_OFF: dict[str, dict[str, object]] = {
    "CookiesMiddleware": {"COOKIES_ENABLED": False},
    "DefaultHeadersMiddleware": {"DEFAULT_REQUEST_HEADERS": {}},
    "DepthMiddleware": {"DEPTH_LIMIT": 0},
    "DownloaderStats": {"DOWNLOADER_STATS": False},
    "FeedExporter": {"FEEDS": {}},
    "HttpAuthMiddleware": {"HTTPAUTH_USER": "", "HTTPAUTH_PASS": ""},
    "LogStats": {"LOGSTATS_INTERVAL": 0},
    "RefererMiddleware": {"REFERER_ENABLED": False},
    "UrlLengthMiddleware": {"URLLENGTH_LIMIT": 0},
    "UserAgentMiddleware": {"SEND_USER_AGENT": False},
}
_ORDER = "the job's queue is breadth first, with `priority` within a depth"
#: The values that each of these may have, beside its default, and why no other can work.
_FIXED = {
    "SCHEDULER": ("crawler_project.", "the job's store is the queue"),
    "DOWNLOADER": ("crawler_project.", "the project's own keeps each site's pace"),
    "DUPEFILTER_CLASS": (None, "the job's store is the duplicate filter. Use dont_filter or a fingerprinter"),
    "SCHEDULER_DISK_QUEUE": ("scrapy.squeues.PickleFifo", _ORDER),
    "SCHEDULER_MEMORY_QUEUE": ("scrapy.squeues.Fifo", _ORDER),
    "SCHEDULER_START_DISK_QUEUE": (None, _ORDER),
    "SCHEDULER_START_MEMORY_QUEUE": (None, _ORDER),
    "SCHEDULER_PRIORITY_QUEUE": ("scrapy.pqueues.", _ORDER),
}


def base_components(name: str) -> dict[str, int]:
    """Scrapy's own list, with ours in their places. It would import a component even to set it to None."""
    stock: dict[str, int] = getattr(default_settings, f"{name}_BASE")
    paths = {REPLACED[name].get(_class_name(path), path): order for path, order in stock.items()}
    return {path: order for path, order in paths.items() if path}


class Switches:
    """An add-on: it sees the settings after the command line and the spider have had their say."""

    def update_settings(self, settings: BaseSettings) -> None:
        _refuse_what_cannot_work(settings)
        for name in REPLACED:
            _pass_on(settings, name)
        # Whoever allows 16 requests at a time does not want AutoThrottle to steer back to one.
        per_site = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        settings.set("AUTOTHROTTLE_TARGET_CONCURRENCY", max(per_site, 1), "addon")
        # Stock Scrapy overshoots this count by what is under way, so it becomes the exact budget.
        if pages := settings.getint("CLOSESPIDER_PAGECOUNT"):
            settings.set("MAX_PAGES", pages, "project")
            settings.set("CLOSESPIDER_PAGECOUNT", 0, "cmdline")
        if _is_set(settings, "RANDOMIZE_DOWNLOAD_DELAY") and settings.getbool("RANDOMIZE_DOWNLOAD_DELAY"):
            settings.set(
                "DOWNLOAD_DELAY_JITTER", settings.getfloat("DOWNLOAD_DELAY_JITTER") or 0.5, "cmdline"
            )
        asked_for = {"TelnetConsole": "TELNETCONSOLE_ENABLED", "RemoteControl": "REMOTE_CONTROL_ENABLED"}
        for path, order in default_settings.EXTENSIONS_BASE.items():
            if (switch := asked_for.get(_class_name(path))) and settings.getbool(switch):
                settings["EXTENSIONS_BASE"][path] = order


def _pass_on(settings: BaseSettings, name: str) -> None:
    """What the user says of a stock component goes to the one that takes its place."""
    given, base = settings[name], settings[f"{name}_BASE"]
    for component, order in list(given.items()):
        path = component if isinstance(component, str) else global_object_name(component)
        stock = _class_name(path) if path.startswith("scrapy.") else ""
        if order is None:
            for setting, value in _OFF.get(stock, {}).items():
                settings.pop(setting, None)  # A dict would be merged with the old one.
                settings.set(setting, value, "cmdline")
        if order is None and stock == "HttpProxyMiddleware" and settings["PROXY"]:
            raise WrongArguments("proxy: it cannot be used while HttpProxyMiddleware is switched off.")
        if stock not in REPLACED[name] or stock in ("TelnetConsole", "RemoteControl"):
            continue
        del given[component]
        # Without cookies, ours takes itself out, and first refuses a cookies.txt.
        if (ours := REPLACED[name][stock]) in base and (order is not None or stock != "CookiesMiddleware"):
            given[ours] = order


def _refuse_what_cannot_work(settings: BaseSettings) -> None:
    for name, (allowed, why) in _FIXED.items():
        value = (
            settings[name] if isinstance(settings[name], str | None) else global_object_name(settings[name])
        )
        is_fine = value == getattr(default_settings, name, None) and not _is_set(settings, name)
        is_fine = is_fine or settings.getpriority(name) == SETTINGS_PRIORITIES["command"]  # As `shell` does
        if not (is_fine or (allowed and str(value).startswith(allowed))):
            raise WrongArguments(f"{name}: it cannot be changed, because {why}.")
    if settings.getint("DEPTH_PRIORITY") < 0:
        raise WrongArguments(f"DEPTH_PRIORITY: it cannot be negative, because {_ORDER}.")
    if settings.getint("CONCURRENT_REQUESTS_PER_IP"):
        raise WrongArguments(
            "CONCURRENT_REQUESTS_PER_IP: an address gets eight times CONCURRENT_REQUESTS_PER_DOMAIN."
        )


def _is_set(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["default"]


def _class_name(path: str) -> str:
    return path.rpartition(".")[2]
