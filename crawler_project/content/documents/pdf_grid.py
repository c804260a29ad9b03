"""A table found in a PDF."""

from dataclasses import dataclass, field

from crawler_project.content.documents.pdf_lines import Line
from crawler_project.content.documents.pdf_prose import inline_html

_MAX_HEADER_ROWS = 3


@dataclass(slots=True, eq=False)
class GridCell:
    right: float = 0
    lines: list[Line] = field(default_factory=list)
    colspan: int = 1
    rowspan: int = 1

    def add(self, line: Line) -> None:
        line.margin = self.right
        self.lines.append(line)

    @property
    def html(self) -> str:
        spans = {"colspan": self.colspan, "rowspan": self.rowspan}
        attributes = "".join(f' {name}="{span}"' for name, span in spans.items() if span > 1)
        return f"<td{attributes}>{inline_html(self.lines)}</td>"


@dataclass(slots=True)
class Grid:
    rows: list[list[GridCell]]
    ruled: bool

    @property
    def html(self) -> str:
        return "<table>\n" + "".join(f"<tr>{_row_html(row)}</tr>\n" for row in self.rows) + "</table>"

    def goes_on_in(self, other: "Grid") -> bool:
        widths = {sum(cell.colspan for cell in grid.rows[0]) for grid in (self, other)}
        return self.ruled == other.ruled and len(widths) == 1

    def extend(self, other: "Grid") -> None:
        """Add the part that is on the next page, less the header that it repeats."""
        repeated = 0
        for ours, theirs in zip(self.rows, other.rows, strict=False):
            if _row_html(ours) != _row_html(theirs):
                break
            repeated += 1
        self.rows += other.rows[repeated if repeated <= _MAX_HEADER_ROWS else 0 :]


#: What a page holds, in reading order.
Flow = list[Line | Grid]


def _row_html(row: list[GridCell]) -> str:
    return "".join(cell.html for cell in row)
