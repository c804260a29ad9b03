"""Each reason for skipping a URL, in words."""

from crawler_project.store.states import Reason

#: What the reason means, and how to get such a URL after all.
EXPLANATIONS: dict[str, tuple[str, str]] = {
    Reason.ROBOTS: ("The site's robots.txt forbids it.", ""),
    Reason.SCOPE: ("It is outside the crawl's scope.", "Widen -a scope=, or check it with -a check_links=1."),
    Reason.RULE: ("A rule of the crawl leaves it out.", "See -a allow= and -a deny=."),
    Reason.DEPTH: ("It is too many clicks from a seed.", "Raise -a max_depth= (-1 is no limit)."),
    Reason.BUDGET: ("The page budget ran out first.", "Raise -a max_pages= or -a max_pages_per_site=."),
    Reason.NOFOLLOW: ("Links to it are marked nofollow.", "-a nofollow=ignore follows such links."),
    Reason.TRAP: (
        "It repeats itself, as endless URLs and endless chains of pages do.",
        "Give it as a seed if it is a real page. -a variants=all follows a chain to the depth limit.",
    ),
    Reason.VARIANT: (
        "Its kind of URL has shown itself to be another view of known pages.",
        "-a variants=all fetches such URLs, except under another session ID.",
    ),
    Reason.TOO_LARGE: ("It is over a size limit.", "-s DOWNLOAD_MAXSIZE= sets the limit for a body."),
    Reason.NOT_HTML: (
        "It is a file, not a page.",
        "-a documents=1 reads PDF and Word files, and -a check_links=1 checks that files exist.",
    ),
    Reason.TOO_LONG: ("Its URL is too long.", "Raise -s URLLENGTH_LIMIT=."),
    Reason.PRIVATE: ("A public site pointed to a private address.", "Give it as a seed if you trust it."),
    Reason.ACTION: (
        "It looks like a link that acts, or an editor or admin area.",
        "If it only shows a page, follow it with -a actions=REGEX.",
    ),
    Reason.OLD: ("Its sitemap entry is older than asked for.", "See -a since=."),
    Reason.NOT_CHECKED: ("Its site asked for a long wait.", "Raise -s MAX_WAIT=."),
    Reason.WALL: ("Only a wall, such as a login, redirected to it.", ""),
    Reason.NO_SITEMAP: ("It was asked for as a sitemap, and is none.", ""),
    Reason.MISSING: ("No page has this ID.", ""),
    Reason.REPEAT: ("It gives the same assessment tasks as another page of its unit.", ""),
}
