"""Rows as CSV, JSON Lines, JSON, XML and xlsx. Text from a page stays text in all of them."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import IO, Any

import orjson

Row = dict[str, Any]

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
XLSX_MAX_ROWS = 1_048_576
XLSX_MAX_CELL = 32_767


@dataclass(frozen=True, slots=True)
class Layout:
    #: The heading of each field. None takes every field that a row has.
    columns: Mapping[str, str] | None = None
    #: Whether JSON must be cut down to the columns, and is not that way already.
    selects: bool = False
    encoding: str = "utf-8"
    indent: int = 0

    def pick(self, row: Row) -> Row:
        if self.columns is None:
            return row
        return {heading: row[field] for field, heading in self.columns.items() if field in row}


def _flat(value: Any) -> Any:
    """A value for one cell. Lists of text are joined, as Scrapy joins them."""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return ",".join(value)
    return orjson.dumps(value).decode() if isinstance(value, list | dict) else value


def csv_line(values: Iterable[Any]) -> str:
    # The csv module looks at each character in turn, and takes ten times as long over a page's text.
    return (",".join(map(_csv_cell, values)) or '""') + "\r\n"


def _csv_cell(value: Any) -> str:
    text = _flat(value)
    if not isinstance(text, str):
        return "" if text is None else str(text)
    if text.startswith(("=", "+", "-", "@", "\t", "\r")) and not _NUMBER.fullmatch(text):
        text = "'" + text
    # A semicolon or tab is quoted too: a spreadsheet may split there, and find a formula behind it.
    if any(mark in text for mark in ',"\n\r;\t'):
        return '"' + text.replace('"', '""') + '"'
    return text


def csv_header(layout: Layout) -> bytes:
    return csv_line(layout.columns.values()).encode(layout.encoding) if layout.columns else b""


def csv_row(data: bytes, layout: Layout) -> bytes:
    row = orjson.loads(data)
    return _encode(csv_line([row.get(field) for field in layout.columns or ()]), layout)


def jsonl_row(data: bytes, layout: Layout) -> bytes:
    return (orjson.dumps(layout.pick(orjson.loads(data))) if layout.selects else data) + b"\n"


def _encode(text: str, layout: Layout) -> bytes:
    """Without the byte-order mark that belongs at the start of the file only."""
    return text.encode(layout.encoding, "replace").removeprefix("".encode(layout.encoding))


def write_csv(file: IO[bytes], rows: Iterable[bytes], layout: Layout) -> None:
    if not (file.seekable() and file.tell()):
        file.write(csv_header(layout))
    file.writelines(csv_row(row, layout) for row in rows)


def write_jsonl(file: IO[bytes], rows: Iterable[bytes], layout: Layout) -> None:
    file.writelines(jsonl_row(row, layout) for row in rows)


def write_json(file: IO[bytes], rows: Iterable[bytes], layout: Layout) -> None:
    file.write(b"[")
    for number, data in enumerate(rows):
        if layout.selects or layout.indent:
            data = orjson.dumps(
                layout.pick(orjson.loads(data)), option=orjson.OPT_INDENT_2 * bool(layout.indent)
            )
        file.write((b",\n" if number else b"\n") + data)
    file.write(b"\n]\n")


def write_xml(file: IO[bytes], rows: Iterable[bytes], layout: Layout) -> None:
    file.write(f'<?xml version="1.0" encoding="{layout.encoding}"?>\n<items>\n'.encode(layout.encoding))
    for data in rows:
        file.write(_encode(_xml("item", layout.pick(orjson.loads(data))) + "\n", layout))
    file.write(_encode("</items>\n", layout))


def _xml(name: str, value: Any) -> str:
    """Scrapy's layout, but well formed whatever the names and text are."""
    if isinstance(value, dict):
        content = "".join(_xml(key, member) for key, member in value.items())
    elif isinstance(value, list):
        content = "".join(_xml("value", member) for member in value)
    else:
        content = "" if value is None else _NOT_IN_XML.sub("\ufffd", str(value))
        content = (
            content.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")
        )
    if not name.isidentifier():
        name = re.sub(r"^(?![^\W\d])|[^\w.-]", "_", name)
    return f"<{name}>{content}</{name}>"


def write_xlsx(file: IO[bytes], rows: Iterable[bytes], layout: Layout) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    columns = layout.columns or {}
    workbook = Workbook(file, {"constant_memory": True, "use_zip64": True})
    bold = workbook.add_format({"bold": True})

    def new_sheet() -> Any:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column, heading in enumerate(columns.values()):
            wide = heading in ("url", "referrer", "target", "name", "due") or heading.endswith(
                ("title", "text")
            )
            sheet.set_column(column, column, 45 if wide else 15)
            sheet.write_string(0, column, heading, bold)
        return sheet

    sheet, line = new_sheet(), 1
    for data in rows:
        if line == XLSX_MAX_ROWS:
            sheet, line = new_sheet(), 1
        for column, value in enumerate(map(_flat, map(orjson.loads(data).get, columns))):
            if isinstance(value, str):
                _write_text(sheet, line, column, value)
            elif value is not None:
                sheet.write(line, column, value)
        line += 1
    try:
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None


def _write_text(sheet: Any, line: int, column: int, text: str) -> None:
    if len(text.encode("utf-16-le")) > 2 * XLSX_MAX_CELL:
        cut = text.encode("utf-16-le")[: 2 * (XLSX_MAX_CELL - 40)].decode("utf-16-le", "ignore")
        text = cut + " [cut at Excel's limit for a cell]"
    # XlsxWriter would pass this through as its own markup for rich text.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    if text:
        sheet.write_string(line, column, text)


Writer = Callable[[IO[bytes], Iterable[bytes], Layout], None]
WRITERS: dict[str, Writer] = {
    "csv": write_csv,
    "jsonl": write_jsonl,
    "jsonlines": write_jsonl,
    "jl": write_jsonl,
    "json": write_json,
    "xml": write_xml,
    "xlsx": write_xlsx,
}
