"""Tables in a PDF whose cells are enclosed by drawn lines."""

import ctypes
import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from crawler_project.content.documents.pdf_grid import Flow, Grid, GridCell
from crawler_project.content.documents.pdf_lines import Box, Line, turned

_NUMBER = re.compile(r"\W?\d")

Place = tuple[int, int]  # Row and column.


class Rulings:
    """Finds cells with tablers. That parses a page again, so it is asked only about pages with lines."""

    def __init__(self, body: bytes) -> None:
        self._body = body

    def tables(self, number: int, page: pypdfium2.PdfPage, turn: int) -> list[list[Box]]:
        """Return the cells of each table, placed as `PageText` places words."""
        if not _may_have_cells(page, turn):
            return []
        import tablers

        drawn = self._document.get_page(number)
        drawn.extract_objects()
        # tablers takes the sides of either all rectangles or none. Those that only shade text part no cells.
        frames = [rectangle.bbox for rectangle in drawn.objects.rects if rectangle.is_stroked]
        found = tablers.find_tables(
            drawn,
            extract_text=False,
            min_columns=2,
            explicit_h_edges=[tablers.Edge("h", box[0], y, box[2], y) for box in frames for y in box[1::2]],
            explicit_v_edges=[tablers.Edge("v", x, box[1], x, box[3]) for box in frames for x in box[::2]],
        )
        # tablers counts down from the top of the page, before that is turned.
        height = page.get_size()[0 if page.get_rotation() % 180 else 1]
        return [
            [
                turned((a, b - height, c, d - height), turn)
                for a, b, c, d in (cell.bbox for cell in table.cells)
            ]
            for table in found
        ]

    @cached_property
    def _document(self) -> Any:
        import tablers

        return tablers.Document(bytes=self._body)


def _may_have_cells(page: pypdfium2.PdfPage, turn: int) -> bool:
    """Two cells side by side have upright edges in three places, where a frame has two."""
    places: list[float] = []
    points = 0
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    for path in _paths(page.raw, pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject):
        pdfium.FPDFPageObj_GetBounds(path, left, bottom, right, top)
        across, upright = ((bottom, top), (left, right)) if turn % 180 else ((left, right), (bottom, top))
        if upright[1].value - upright[0].value > 4:
            for edge in across:
                if all(abs(edge.value - place) > 5 for place in places):
                    places.append(edge.value)
            points += (own := pdfium.FPDFPath_CountSegments(path))
            # Three lines have six points, and one path may draw them all.
            if own >= 6 or (points >= 6 and len(places) > 2):
                return True
    return False


def _paths(holder: Any, count: Any, get: Any) -> Iterator[Any]:
    """Several times as quick as pypdfium2's `get_objects`, which wraps every piece of text."""
    for index in range(count(holder)):
        kind = pdfium.FPDFPageObj_GetType(drawn := get(holder, index))
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            yield drawn
        elif kind == pdfium.FPDF_PAGEOBJ_FORM:
            yield from _paths(drawn, pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject)


def with_ruled_table(flow: Flow, boxes: list[Box]) -> Flow:
    """Move the words that lie in `boxes` into a grid, which takes the place of the first of them."""
    xs = sorted({x for box in boxes for x in (box[0], box[2])})
    ys = sorted({y for box in boxes for y in (box[1], box[3])})
    cells: dict[Place, GridCell] = {}
    for left, top, right, bottom in boxes:
        cell = GridCell(right - 5)  # Less the usual padding.
        for y in range(bisect(ys, top), bisect(ys, bottom)):
            cells.update({(y, x): cell for x in range(bisect(xs, left), bisect(xs, right))})
    rest: Flow = []
    place = None
    for item in flow:
        if not isinstance(item, Line):
            rest.append(item)
            continue
        y = bisect(ys, item.baseline - item.size / 4)
        homes = {span: cells.get((y, bisect(xs, (span.left + span.right) / 2))) for span in item.spans}
        for home, spans in groupby(item.spans, homes.get):
            if home is None:
                rest.append(item.part(list(spans)))
            else:
                home.add(item.part(list(spans)))
                place = len(rest) if place is None else place
    rows = _rows(cells)
    return [*rest[:place], Grid(rows, ruled=True), *rest[place:]] if rows else flow


def _rows(cells: dict[Place, GridCell]) -> list[list[GridCell]]:
    """Shading and double lines leave empty slivers, which are dropped. A frame around text has no rows."""
    places: dict[GridCell, list[Place]] = {}
    for place in sorted(cells):
        if cells[place].lines:
            places.setdefault(cells[place], []).append(place)
    ys = _tracks((covered[0][0], covered[-1][0]) for covered in places.values())
    xs = _tracks((covered[0][1], covered[-1][1]) for covered in places.values())
    if len(xs) < 2:
        return []
    rows: list[list[GridCell]] = [[] for _ in ys]
    for row, y in zip(rows, ys, strict=True):
        for x in xs:
            cell = cells.get((y, x))
            if cell is None or not cell.lines:
                row.append(GridCell())
            elif covered := places.pop(cell, None):
                (top, left), (bottom, right) = covered[0], covered[-1]
                cell.rowspan = bisect(ys, bottom) - bisect(ys, top - 1)
                cell.colspan = bisect(xs, right) - bisect(xs, left - 1)
                row.append(cell)
    # Where cells overlap, as in a drawing, some text has found no place.
    if places:
        return []
    if any(cell.rowspan > 1 for row in rows for cell in row):
        return rows
    return [part for row in rows for part in _unstacked(row)]


def _unstacked(row: list[GridCell]) -> list[list[GridCell]]:
    """Split rows that have no lines between them: each starts a number in one cell, and is level in all."""
    filled = [cell for cell in row if cell.lines]
    level = {tuple(round(line.baseline / 2) for line in cell.lines) for cell in filled}
    if len(filled) < 2 or len(level) > 1 or len(filled[0].lines) < 3:
        return [row]
    if not any(all(_NUMBER.match(line.text) for line in cell.lines) for cell in filled):
        return [row]
    return [[replace(cell, lines=cell.lines[y : y + 1]) for cell in row] for y in range(len(filled[0].lines))]


def _tracks(spans: Iterable[tuple[int, int]]) -> list[int]:
    """Return the fewest rows or columns such that each span, from first to last, holds one."""
    tracks: list[int] = []
    for first, last in sorted(spans, key=lambda span: span[1]):
        if not tracks or first > tracks[-1]:
            tracks.append(last)
    return tracks
