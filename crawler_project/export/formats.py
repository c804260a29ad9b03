"""Rows as CSV, JSON Lines, JSON and XML. Text from a page stays text in all of them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO, Any

import orjson

Row = dict[str, Any]

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Layout:
    #: The heading of each field. None takes every field that a row has.
    columns: Mapping[str, str] | None = None
    #: Whether JSON must be cut down to the columns, and is not that way already.
    selects: bool = False
    encoding: str = "utf-8"
    indent: int = 0
    #: For the formats that have types: that of each field.
    types: Mapping[str, type] = field(default_factory=dict)
    #: If rows have fields or table cells, their other columns. A field called `depth` is not the crawler's.
    page_columns: tuple[str, ...] | None = None

    def pick(self, row: Row) -> Row:
        if self.columns is None:
            return row
        return {heading: row[name] for name, heading in self.columns.items() if name in row}


def flat(value: Any) -> Any:
    """A value for one cell. Lists of text are joined, as Scrapy joins them."""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return ",".join(value)
    return orjson.dumps(value).decode() if isinstance(value, list | dict) else value


def csv_line(values: Iterable[Any]) -> str:
    # The csv module looks at each character in turn, and takes ten times as long over a page's text.
    return (",".join(map(_csv_cell, values)) or '""') + "\r\n"


def no_formula(text: str) -> str:
    """The text as a CSV cell holds it, so that a spreadsheet does not run it."""
    is_formula = text.startswith(("=", "+", "-", "@", "\t", "\r")) and not _NUMBER.fullmatch(text)
    return "'" + text if is_formula else text


def _csv_cell(value: Any) -> str:
    text = value if isinstance(value, str) else flat(value)
    if not isinstance(text, str):
        return "" if text is None else str(text)
    text = no_formula(text)
    # A semicolon or tab is quoted too: a spreadsheet may split there, and find a formula behind it.
    if "," in text or '"' in text or "\n" in text or "\r" in text or ";" in text or "\t" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def csv_header(layout: Layout) -> bytes:
    return csv_line(layout.columns.values()).encode(layout.encoding) if layout.columns else b""


def csv_row(data: bytes, layout: Layout) -> bytes:
    row = orjson.loads(data)
    return _encode(csv_line([row.get(name) for name in layout.columns or ()]), layout)


def jsonl_row(data: bytes, layout: Layout) -> bytes:
    return (orjson.dumps(layout.pick(orjson.loads(data))) if layout.selects else data) + b"\n"


def _encode(text: str, layout: Layout) -> bytes:
    """Without the byte-order mark that belongs at the start of the file only."""
    return text.encode(layout.encoding, "replace").removeprefix("".encode(layout.encoding))


def write_csv(file: IO[bytes], rows: Iterable[bytes], layout: Layout) -> None:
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
    tag = _xml_name(name)
    return f"<{tag}>{content}</{tag}>"


@lru_cache(maxsize=20_000)
def _xml_name(name: str) -> str:
    """km² becomes km2. Parsers differ on which letters a name may have, so expat, a strict one, decides."""
    tag = "".join(c if _is_xml_name(f"_{c}_") else "_" for c in unicodedata.normalize("NFKC", name))
    return tag if _is_xml_name(tag) else "_" + tag


def _is_xml_name(name: str) -> bool:
    from xml.etree import ElementTree

    try:
        return ElementTree.fromstring(f"<{name}/>").tag == name
    except ElementTree.ParseError:
        return False
