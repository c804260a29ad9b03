"""How a page differs from its earlier self: in its own content, and not in what surrounds it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple
from urllib.parse import parse_qsl

from selectolax.lexbor import LexborNode

from crawler_project.content.clocks import Version, without_clocks
from crawler_project.content.document import Document
from crawler_project.content.extraction import Plan, extract
from crawler_project.content.snapshot import Snapshot
from crawler_project.content.text import HEADINGS, drop_hidden, squeeze, take_text
from crawler_project.urls.keys import page_key
from crawler_project.urls.resolve import resolve
from crawler_project.urls.secrets import is_secret_name

#: The heading or the class of a box that advertises other pages.
_TEASERS = re.compile(
    r"\b(?:latest|recent|related|popular|trending|random|more|you may|also|widget)", re.IGNORECASE
)
#: Parameters that hold a nonce, an expiry, or a number to get past a cache.
_PER_VISIT = re.compile(
    r"(?:_?wp|[^=]*_)?nonce=|expires=|[^=]*hash=|x-(?:amz|goog)-"
    r"|(?:_|cb|nocache|rand|random|rnd|t|time|timestamp|ts)=[\d.]{6}",
    re.IGNORECASE,
)
_LONGEST_QUOTE = 80


class _Content(NamedTuple):
    version: Version
    #: Where the links lead, by their text.
    targets: dict[str, list[str]]
    #: The text of the links that are in no teaser.
    labels: set[str]


def difference(before: Snapshot, after: Snapshot, plan: Plan) -> str:
    """A short account of what has changed, or "" if nothing has. With fields, only they count."""
    if before.body == after.body:
        return ""
    if plan.fields and plan.wants_rows(after.url):
        old, new = (_field_lines(snapshot, plan) for snapshot in (before, after))
    else:
        earlier, later = _read(before), _read(after)
        old, new = (text.splitlines() for text in without_clocks(earlier.version, later.version))
        for old_link, new_link in _moved_links(earlier, later):
            old.append(old_link)
            new.append(new_link)
    removed, added = (
        list((Counter(one) - Counter(other)).elements()) for one, other in ((old, new), (new, old))
    )
    if not (removed or added):
        return "" if old == new else "the same lines in another order"
    if removed and added:
        account = " → ".join(_around_first_difference(removed[0], added[0]))
    else:
        account = f"{'added' if added else 'removed'} {_quoted((added or removed)[0])}"
    more = max(len(removed), len(added)) - 1
    return account + (f", and {more:,} more {'line' if more == 1 else 'lines'}" if more else "")


def _field_lines(snapshot: Snapshot, plan: Plan) -> list[str]:
    rows = extract(snapshot, replace(plan, columns=())).rows
    return ["; ".join(f"{name}: {value}" for name, value in row.items()) for row in rows]


def _read(snapshot: Snapshot) -> _Content:
    from crawler_project.content.main_content.landmarks import narrow

    page = Document(snapshot)
    lines = [f"title: {page.title}", *page.main_text.splitlines()]
    targets, labels = {}, set()
    if (body := page.take_tree().body) is not None:
        drop_hidden(body)
        targets = _link_targets(main := narrow(body), page)
        _drop_teasers(main)
        labels = set(map(_label, main.css("a")))
        if main.mem_id != body.mem_id:
            # The main text leaves out lists of links and short lines. For a watcher, a miss is worse than
            # noise, so all that the page marks as `<main>` counts.
            known = set(lines)
            lines += [line for line in take_text(main).splitlines() if line not in known]
    return _Content(Version("\n".join(lines), snapshot.fetched_at), targets, labels)


def _drop_teasers(main: LexborNode) -> None:
    boxes = [node for node in main.css("[class]") if _TEASERS.search(node.attrs.sget("class"))]
    for heading in main.css("h2, h3, h4, h5, h6"):
        if _TEASERS.match(heading.text(strip=True)):
            boxes += _after(heading)
    for box in boxes:
        if box.mem_id != main.mem_id:
            box.decompose(False)


def _link_targets(main: LexborNode, page: Document) -> dict[str, list[str]]:
    """Without the links that move by themselves: "Next", advertisements and "Random page"."""
    targets = defaultdict(list)
    for link in main.css("a[href]:not([rel~=next i], [rel~=prev i], [rel~=sponsored i])"):
        href, label = link.attrs.sget("href").strip(), _label(link)
        url = href if href.startswith(("mailto:", "tel:")) else resolve(page.base, href, page.encoding)
        if url and "random" not in label.lower():
            targets[label].append(url)
    return targets


def _label(link: LexborNode) -> str:
    image = link.css_first("img")
    return squeeze(link.text()) or (image.attrs.sget("alt") if image else "")


def _moved_links(before: _Content, after: _Content) -> Iterator[tuple[str, str]]:
    """The old and the new line for each link that has kept its text, and leads somewhere else."""
    for label, old in before.targets.items():
        new = after.targets.get(label, [])
        if len(old) != len(new) or old == new:
            continue
        # Page builders call every box a widget, so a link of the main text counts wherever it stands.
        if label in after.labels or (label and label in after.version.text):
            for old_url, new_url in zip_longest(_not_among(old, new), _not_among(new, old), fillvalue=""):
                yield f"link {label}: {old_url}", f"link {label}: {new_url}"


def _not_among(urls: list[str], others: list[str]) -> list[str]:
    """Links with one text may change places, as lines may."""
    known = set(map(_destination, others))
    return [url for url in urls if _destination(url) not in known]


def _destination(url: str) -> tuple[str, tuple[tuple[str, str], ...]]:
    """A URL without what a site makes anew for each visitor."""
    address, _, query = (page_key(url) if url.startswith("http") else url).partition("?")
    pairs = parse_qsl(query, keep_blank_values=True)
    return address, tuple(
        pair for pair in pairs if not (is_secret_name(pair[0]) or _PER_VISIT.match("=".join(pair)))
    )


def _after(heading: LexborNode) -> list[LexborNode]:
    """What stands beside a heading, up to the next."""
    nodes, node = [], heading.next
    while node is not None and node.tag not in HEADINGS.split():
        nodes.append(node)
        node = node.next
    return nodes


def _around_first_difference(old: str, new: str) -> tuple[str, str]:
    same = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), None)
    same = min(len(old), len(new)) if same is None else same
    start = old.rfind(" ", 0, max(0, same - _LONGEST_QUOTE // 3)) + 1
    return _quoted("…" * bool(start) + old[start:]), _quoted("…" * bool(start) + new[start:])


def _quoted(line: str) -> str:
    return f"“{line}”" if len(line) <= _LONGEST_QUOTE else f"“{line[: _LONGEST_QUOTE - 1]}…”"
