"""Records: elements that a page repeats with other contents, such as the results of a search."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice, takewhile

from lxml import etree

from crawler_project.content.fields import Field, SelectablePage
from crawler_project.content.selectors import Element, elements
from crawler_project.suggest.choice import working_paths
from crawler_project.suggest.paths import Path, classes, paths, position, steps, tag_of
from crawler_project.suggest.places import Example

_RECORD_TAGS = ("article", "dt", "h2", "h3", "h4", "li", "tr")
_NEVER_RECORDS = ("body", "br", "head", "html", "link", "meta", "option", "script", "style", "td", "th")
#: The share of the kinds of element in them that two records have in common.
_LIKENESS = 0.4
#: A record may go on in so many siblings, as a <dt> does in its <dd>.
_MAX_SEQUELS = 3
#: Records are compared with so many others, and so many selectors are tried on those.
_SAMPLE, _TRIES = 30, 15


@dataclass(frozen=True, slots=True)
class RecordColumn:
    selector: str
    values: list[str]  # In a sample of the records.
    is_shared: bool  # The safest way to the example's value leads to a value in other records too.


@dataclass(frozen=True, slots=True)
class Record:
    page: SelectablePage
    parts: list[Element]  # The element, and the siblings in which it goes on.
    peers: list[Element]  # It and its like, in page order.

    @property
    def is_marked(self) -> bool:
        return self.parts[0].tag in _RECORD_TAGS or bool(classes(self.parts[0]))

    def all_parts(self) -> set[Element]:
        more = len(self.parts) - 1
        return {
            part for peer in self.peers for part in (peer, *islice(peer.itersiblings(etree.Element), more))
        }

    def column(self, example: Example) -> RecordColumn | None:
        """Return the selector that gives the example's value here, and one value in most other records."""
        sample = _sample(self.peers)
        best, least_risk, is_shared = None, float("inf"), None
        for path in sorted(self._paths(example), key=lambda path: path.risk):
            if path.risk >= least_risk:
                break
            values = [value or "" for value in Field(path.selector).values(self.page, sample)]
            others = any(
                value for peer, value in zip(sample, values, strict=True) if peer is not self.parts[0]
            )
            is_shared = others if is_shared is None else is_shared
            faults = sum(not value or value.count("\n") > example.value.count("\n") for value in values)
            if others and (risk := path.risk + 4 * faults / len(sample)) < least_risk:
                best, least_risk = RecordColumn(path.selector, values, is_shared), risk
        return best

    def _paths(self, example: Example) -> Iterator[Path]:
        for index, part in enumerate(self.parts):
            found = islice(working_paths(self.page, part, example.within(part)), _TRIES)
            if not index:
                yield from found
                continue
            # An exact step cannot reach into the next record when this one lacks the part.
            step, start = (
                f"following-sibling::*[{index}]/self::{tag_of(part)}",
                "+ * " * (index - 1) + f"+ {tag_of(part)}",
            )
            for path in found:
                css = start if path.xpath == "." else path.css and f"{start} {path.css}"
                yield Path(path.risk + 0.5, path.xpath.replace(".", step, 1), css)


class RecordFinder:
    def __init__(self, page: SelectablePage) -> None:
        self._page = page
        self._shape, self._classes = cache(_shape), cache(lambda element: frozenset(classes(element)))
        #: Elements by the tags on the way down to them.
        self._kin: dict[int, list[Element]] = {0: [page.root]}
        self._lineage = {page.root: 0}
        self._peers: dict[object, list[Element]] = {}
        for element in page.root.iterdescendants(etree.Element):
            lineage = self._lineage[element] = hash((self._lineage[element.getparent()], element.tag))
            self._kin.setdefault(lineage, []).append(element)

    def record(self, element: Element) -> Record:
        peers = self._peers_of(element)
        after = takewhile(lambda node: node not in peers, element.itersiblings(etree.Element))
        sample, parts = _sample(peers), [element]
        for index, sibling in enumerate(islice(after, _MAX_SEQUELS) if len(peers) > 1 else ()):
            theirs = (next(islice(peer.itersiblings(etree.Element), index, None), None) for peer in sample)
            if 2 * sum(
                other is not None and other.tag == sibling.tag and other not in peers for other in theirs
            ) <= len(sample):
                break
            parts.append(sibling)
        return Record(self._page, parts, peers)

    def all(self) -> Iterator[Record]:
        """Yield one record for each group of three or more."""
        for kin in self._kin.values():
            seen: set[Element] = set()
            for element in islice((element for element in kin if element not in seen), 20):
                peers = self._peers_of(element)
                seen.update(peers)
                if len(peers) > 2:
                    # The one with the most in it shows the most fields.
                    yield self.record(max(peers[:_SAMPLE], key=lambda peer: len(self._shape(peer))))

    def selector(self, record: Record) -> str:
        """Return the selector that comes closest to matching just the record's peers."""
        root, wanted = self._page.root, set(record.peers)
        parents = {peer.getparent() for peer in wanted}
        best, best_score = "", -float("inf")
        for path in sorted(
            _group_paths(record.parts[0], root), key=lambda path: (path.risk, len(path.selector))
        ):
            if 1 - path.risk / 50 <= best_score:
                break
            matched = set(elements(path.compiled(), root))
            # A sibling that was not found alike may be a record all the same: one without a picture, say.
            strangers = sum(
                0.3 if other.getparent() in parents and len(record.parts) == 1 else 1
                for other in matched - wanted
            )
            score = len(matched & wanted) / (len(wanted) + strangers) - path.risk / 50
            if score > best_score:
                best, best_score = path.selector, score
        return best

    def _peers_of(self, element: Element) -> list[Element]:
        """Records with a class may have different parents, as cards in the rows of a grid do."""
        if element.tag in _NEVER_RECORDS:
            return [element]
        names, shape, parent = self._classes(element), self._shape(element), element.getparent()
        key = (self._lineage[element], names, shape, self._classes(parent) if names else parent)
        if key not in self._peers:
            self._peers[key] = [
                other
                for other in self._kin[self._lineage[element]]
                if (
                    names & self._classes(other) and self._classes(other.getparent()) == self._classes(parent)
                    if names
                    else other.getparent() is parent and not self._classes(other)
                )
                and len(shape & self._shape(other)) >= _LIKENESS * len(shape | self._shape(other))
            ]
        return self._peers[key]


def _sample(peers: list[Element]) -> list[Element]:
    return peers[:: len(peers) // _SAMPLE + 1]


def _group_paths(element: Element, root: Element) -> Iterator[Path]:
    parent, tag, own_place = element.getparent(), tag_of(element), position(element).xpath
    groups = [path for path in paths(element, root) if not path.xpath.endswith(own_place)]
    groups += [path.then(Path(1, tag, tag), child=True) for path in paths(parent, root) if parent is not root]
    yield from groups
    # What a record holds tells it from a header row, or from the rows between records.
    for child in islice(element.iterchildren(etree.Element), 3):
        test = steps(child)[0].xpath
        yield from (Path(path.risk + 1, f"{path.xpath}[{test}]") for path in groups)


def _shape(element: Element) -> frozenset[tuple[str, str]]:
    """Return the kinds of element that this one holds."""
    inside = islice(element.iterdescendants(etree.Element), 60)
    return frozenset((node.tag, "".join(classes(node)[:1])) for node in inside)
