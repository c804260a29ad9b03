"""A folder of syllabi with their tasks, and how rows are compared with those.

The folder's `labels.json` maps each file's name to its tasks, such as
`[{"name": "Labs", "weight": 40, "parts": [{"name": "Lab 1", "weight": 10}, ...]}, ...]`.
A bonus has `"optional": true`, and a file with no scheme has no tasks.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from w3lib.encoding import html_to_unicode

from crawler_project.content.document import Document
from crawler_project.content.documents import as_html, document_type
from crawler_project.content.documents.formats import Unreadable
from crawler_project.content.snapshot import Snapshot
from crawler_project.unitguide.tasks import Task, amount, is_in_percent
from crawler_project.unitguide.vocabulary import fold

Row = tuple[str, float | None]


@dataclass(frozen=True)
class Label:
    name: str
    weight: float
    parts: tuple["Label", ...] = ()
    optional: bool = False

    def fits(self, row: Row) -> bool:
        """The row has this weight, and one of the two names holds the other's words."""
        found, wanted = words_of(row[0]), words_of(self.name)
        is_longer = set(wanted) <= set(found) and len(found) - len(wanted) <= 8
        is_shorter = set(found) <= set(wanted) and 2 * len(found) >= len(wanted)
        return (
            bool(found)
            and (is_longer or is_shorter)
            and row[1] is not None
            and abs(row[1] - self.weight) < 0.06
        )


def words_of(name: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+|[^\W\d]", fold(name))


def read_folder(folder: Path) -> Iterator[tuple[str, Document, list[Label]]]:
    for name, tasks in json.loads((folder / "labels.json").read_bytes()).items():
        body = (folder / name).read_bytes()
        try:
            html = as_html(body) if document_type(body) else html_to_unicode(None, body)[1]
        except Unreadable:
            html = ""
        page = Document(Snapshot(f"http://site.test/{name}", 200, {}, "utf-8", "", 0, html.encode()))
        yield name, page, list(map(_label, tasks))


def _label(task: dict) -> Label:
    return Label(**task | {"parts": tuple(map(_label, task.get("parts", ())))})


def rows_of(tasks: Sequence[Task]) -> list[Row]:
    return [(task.name, amount(task) if is_in_percent(task) else None) for task in tasks]


def compare(rows: Sequence[Row], labels: Sequence[Label]) -> tuple[list[Label], list[Row]]:
    """Return the tasks that were missed and the wrong rows. A task may be given whole or as its parts."""
    missed, left = [], list(rows)
    for label in labels:
        rest = _without(left, [label])
        if rest is None and label.parts and not label.optional:
            rest = _without(left, label.parts)
        if rest is not None:
            left = rest
        elif not label.optional:
            missed.append(label)
    return missed, left


def _without(rows: Sequence[Row], labels: Sequence[Label]) -> list[Row] | None:
    left = list(rows)
    for label in labels:
        if (row := next(filter(label.fits, left), None)) is None:
            return None
        left.remove(row)
    return left
