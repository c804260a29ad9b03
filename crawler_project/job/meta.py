"""The keys of `Request.meta` that are the project's own. Scrapy documents the others."""

from typing import Final

#: The URL of the seed that the request goes back to.
SEED_URL: Final = "seed_url"
#: The URL of the page that led here.
REFERRER: Final = "referrer"
#: The Fault for which the scheduler should record the request, and not send it.
SKIP: Final = "skip_reason"
#: "html" if only a page's body is wanted, "document" if a PDF or Word file's is too, "none" for no body.
WANTED_BODY: Final = "wanted_body"
#: While the request is on the wire: the IP addresses that it may go to, or None if the proxy chooses.
ADDRESSES: Final = "addresses"
#: The request was lost on a kept-alive connection, and goes out again on a new one.
IS_RESENT: Final = "is_resent"
#: Milliseconds from the request to the last byte of its answer.
RESPONSE_MS: Final = "response_ms"
#: How the page compares with the run before.
CHANGE: Final = "change"
#: The page whose scripts asked for this.
LOADED_BY: Final = "loaded_by"
IS_LOGIN: Final = "is_login"
#: The request only asks whether the site still answers.
IS_PROBE: Final = "is_probe"
#: What a file of a mirror refers to.
REFERENCES: Final = "references"
#: The site has said that the page is as it was.
UNCHANGED: Final = "unchanged"
#: The page is rendered like those of the crawl, although it is no visit.
RENDER: Final = "render_anyway"
