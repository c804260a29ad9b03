"""What reaches the log: no secrets ever, and no tracebacks or Scrapy chatter unless asked for."""

import logging
import re
from urllib.parse import quote_plus

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.log import get_scrapy_root_handler

from crawler_project.urls.secrets import is_plain_header, names_user

_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]*:[^/\s]*@")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_QUIET_LEVELS = {
    # At its usual level Scrapy builds records for every page that no one will see.
    "scrapy": "WARNING",
    "scrapy-playwright": "WARNING",
    # The summary explains what these would report.
    "scrapy.core.downloader": "CRITICAL",
    "scrapy.core.scraper": "CRITICAL",
    "scrapy.downloadermiddlewares": "CRITICAL",
}


def printable(text: str) -> str:
    """Text from a page must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def is_verbose(settings: BaseSettings) -> bool:
    """Has the user asked for Scrapy's full log, with -L INFO or DEBUG?"""
    asked = (settings.getpriority("LOG_LEVEL") or 0) > SETTINGS_PRIORITIES["project"]
    return settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG) or (asked and settings["LOG_LEVEL"] == "INFO")


class SafeFormatter(logging.Formatter):
    def __init__(self, settings: BaseSettings) -> None:
        super().__init__(settings["LOG_FORMAT"], settings["LOG_DATEFORMAT"])
        self._verbose = is_verbose(settings)
        defaults = settings.getdict("DEFAULT_REQUEST_HEADERS")
        values = [settings["HTTPAUTH_PASS"], defaults.get("Authorization"), defaults.get("Cookie")]
        values += [
            value for name, value in settings.getdict("SITE_HEADERS").items() if not is_plain_header(name)
        ]
        # A user's name is no secret, and `admin` would blot out /wp-admin/.
        values += [value for name, value in settings.getdict("LOGIN_FORM").items() if not names_user(name)]
        values += [
            value for secrets in settings.getdict("SEED_SECRETS").values() for value in secrets.values()
        ]
        # Values as short as "1" or "en" are no secrets, and would blot out the whole log.
        secrets = {
            form for value in values if value and len(value) > 3 for form in (value, quote_plus(value))
        }
        self._secrets = sorted(secrets, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        if not self._verbose and record.exc_info and (error := record.exc_info[1]):
            message = f"{record.getMessage()}: {type(error).__name__}: {error}"
            record = logging.makeLogRecord(
                {**vars(record), "msg": message, "args": None, "exc_info": None, "exc_text": None}
            )
        line = _CREDENTIALS.sub("***@", super().format(record))
        for secret in self._secrets:
            line = line.replace(secret, "***")
        return printable(line)


class QuietLog:
    """An add-on, because Scrapy starts to log, and logs its settings, before there are extensions."""

    def update_settings(self, settings: BaseSettings) -> None:
        if handler := get_scrapy_root_handler():
            handler.setFormatter(SafeFormatter(settings))
        if not is_verbose(settings):
            settings.set("LOG_LEVELS", _QUIET_LEVELS | settings.getdict("LOG_LEVELS"), "cmdline")
            for name, level in settings.getdict("LOG_LEVELS").items():
                logging.getLogger(name).setLevel(level)
