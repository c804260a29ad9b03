"""How a page differs from its earlier self: in its own content, and not in what surrounds it."""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime

from selectolax.lexbor import LexborNode

from crawler_project.content.document import Document
from crawler_project.content.extraction import Plan, extract
from crawler_project.content.snapshot import Snapshot
from crawler_project.content.text import HEADINGS, take_text

_CLOCK = re.compile(
    r"(?:\d{4}-\d\d-\d\d[T ]|\b)\d\d?:(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?", re.IGNORECASE
)
_FLEETING = re.compile(
    r"\b(?:an?|\d+) (?:sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s? ago\b"
    r"|\b(?:vor|hace|il y a) \d+ (?:se[ckg]\w+|minut\w+|stunden?|horas?|heures?|tag\w*|días?|jours?)\b"
    r"|\b\d[\d,.]* (?:views|visitors|hits)\b|\b(?:viewed|accessed|visited) \d[\d,.]* times\b"
    r"|\b(?:in|took) \d+(?:\.\d+)? ?(?:ms|milliseconds)\b|\b(?:in|took) \d+\.\d+ ?(?:s|seconds)\b"
    r"|\b(?:nonce|csrf[\w ]{0,6}|token|request id|ray id)\W{1,3}[\w-]{6,}",
    re.IGNORECASE,
)
#: The heading or the class of a box that advertises other pages.
_TEASERS = re.compile(
    r"\b(?:latest|recent|related|popular|trending|random|more|you may|also|widget)", re.IGNORECASE
)
_LONGEST_QUOTE = 80


def difference(before: Snapshot, after: Snapshot, plan: Plan) -> str:
    """A short account of what has changed, or "" if nothing has. With fields, only they count."""
    if before.packed == after.packed:
        return ""
    if plan.fields and plan.wants_rows(after.url):
        old, new = (_field_lines(snapshot, plan) for snapshot in (before, after))
    else:
        old, new = (_content_lines(snapshot) for snapshot in (before, after))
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


def _content_lines(snapshot: Snapshot) -> list[str]:
    page = Document(snapshot)
    now = datetime.fromisoformat(snapshot.fetched_at)

    def unless_a_clock(time: re.Match[str]) -> str:
        # A clock shows the time of the fetch, in any time zone. Opening hours do not, or only by chance.
        has_seconds = time[0].count(":") == 2
        is_now = (now.minute - int(time["minute"])) % 30 <= 1
        return "(time)" if is_now and (has_seconds or int(time["minute"]) % 15) else time[0]

    lines = [f"title: {page.title}", *page.main_text.splitlines()]
    # The main text leaves out lists of links and short lines. For a watcher, a miss is worse than noise.
    known = set(lines)
    lines += [line for line in _marked_as_main(page).splitlines() if line not in known]
    return _FLEETING.sub("(…)", _CLOCK.sub(unless_a_clock, "\n".join(lines))).splitlines()


def _marked_as_main(page: Document) -> str:
    """The text of the page's `<main>`, if it has one, without the teasers in it."""
    from crawler_project.content.main_content.landmarks import narrow

    body = page.take_tree().body
    if body is None or (main := narrow(body)).mem_id == body.mem_id:
        return ""
    boxes = [node for node in main.css("[class]") if _TEASERS.search(node.attrs.sget("class"))]
    for heading in main.css("h2, h3, h4, h5, h6"):
        if _TEASERS.match(heading.text(strip=True)):
            boxes += _after(heading)
    for box in boxes:
        if box.mem_id != main.mem_id:
            box.decompose(False)
    return take_text(main)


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
