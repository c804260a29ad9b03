"""From values seen on a page to `each` and a selector for every field."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from crawler_project.content.fields import SelectablePage
from crawler_project.content.selectors import Element
from crawler_project.suggest.choice import safest_path, trim_risk
from crawler_project.suggest.paths import Path
from crawler_project.suggest.places import Example, Finder
from crawler_project.suggest.records import Record, RecordFinder

#: A selector below this risk rests on a label or a name, and not on a position.
_SAFE = 3.2
#: So many repeated elements are tried as the record.
_MAX_RECORDS = 6


@dataclass(frozen=True, slots=True)
class Suggestion:
    each: str | None
    fields: dict[str, str]


class NotOnPage(Exception):
    """Names the fields whose values were not found."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(names)
        self.names = names


def suggest(page: SelectablePage, values: Mapping[str, str]) -> Suggestion:
    finder = Finder(page)
    examples = [Example(name, value, finder.places(value)) for name, value in values.items()]
    in_page = {example.name: path for example in examples if (path := safest_path(page, example))}
    if missing := [name for name in values if name not in in_page]:
        raise NotOnPage(missing)
    records = RecordFinder(page)
    for record, held in islice(_records_holding(records, examples), _MAX_RECORDS):
        if _stand_alone(page, record, held, in_page):
            continue
        columns = {example.name: column for example in held if (column := record.column(example))}
        if all(len(set(column.values)) == 1 for column in columns.values()):
            continue  # The same menu, above and below.
        # Sections of one page look alike too, but what marks a value in one of them is in no other.
        if len(columns) == len(held) <= 2 * sum(column.is_shared for column in columns.values()):
            fields = {
                name: columns[name].selector if name in columns else _from_top(in_page[name])
                for name in values
            }
            return Suggestion(records.selector(record), fields)
    return Suggestion(None, {name: path.selector for name, path in in_page.items()})


def _records_holding(
    records: RecordFinder, examples: list[Example]
) -> Iterator[tuple[Record, list[Example]]]:
    """Yield the repeated elements that hold most of the values, with those values. The likeliest is first."""
    around: dict[Element, None] = dict.fromkeys(
        element
        for example in examples
        for place in example.places
        for element in (place.element, *islice(place.element.iterancestors(), 10))
    )
    ranked = []
    for order, record in enumerate(map(records.record, around)):
        if len(record.peers) < (2 if record.is_marked and len(examples) > 1 else 3):
            continue
        held = [example for example in examples if any(example.within(part).places for part in record.parts)]
        if 2 * len(held) > len(examples) and (len(held) > 1 or record.is_marked):
            spilt = sum(not example.within(record.parts[0]).places for example in held)
            rank = (
                -len(held),
                trim_risk(record.parts[0]),
                spilt,
                -len(record.peers),
                not record.is_marked,
                -order,
            )
            ranked.append((rank, record, held))
    return ((record, held) for _, record, held in sorted(ranked, key=lambda entry: entry[0]))


def _stand_alone(page: SelectablePage, record: Record, held: list[Example], in_page: dict[str, Path]) -> bool:
    """Whether the values are the page's own, as its title is even if a list of recent pages has it too."""
    if len(held) == 1:
        path = in_page[held[0].name]
        return path.risk < _SAFE and not path.is_first_of_many
    elsewhere = (safest_path(page, example.shown_outside(record.all_parts())) for example in held)
    return all(path and path.risk < _SAFE and not path.is_first_of_many for path in elsewhere)


def _from_top(path: Path) -> str:
    """Return a selector that reads the page even from within a record."""
    return path.xpath if "/html" in path.xpath else path.xpath.replace("//", "/html//", 1)
