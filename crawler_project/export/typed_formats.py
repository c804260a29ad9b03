"""Rows as xlsx and Parquet, whose columns have types. Text from a page stays text in both."""

import gc
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import IO, Any

import orjson

from crawler_project.content.columns import COLUMNS
from crawler_project.export.formats import Layout, Row, flat
from crawler_project.items import Assessment
from crawler_project.refusal import Refusal

XLSX_MAX_ROWS = 1_048_576
XLSX_MAX_COLUMNS = 16_384
XLSX_MAX_CELL = 32_767
#: As a number would be written. 00042 is a code, and more than 15 digits would not survive.
_PLAIN_NUMBER = re.compile(r"-?(?=[\d.]{1,15}$)(?:0|[1-9]\d*)(\.\d+)?", re.ASCII)
#: Our own columns keep their type, whatever they hold: a title may be "1984".
_DECLARED: dict[str, Any] = {field.name: field.type for field in fields(Assessment)}
_DECLARED |= {"weight_percent": float} | {name: column.type for name, column in COLUMNS.items()}
_PARQUET_GROUP_BYTES = 16 * 1024 * 1024


class ColumnTypes(dict[str, type]):
    """The narrowest type that holds every value of each column. A column with no value has none."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def add(self, row: Row) -> None:
        for name, value in row.items():
            if value is None or value == "" or self.get(name) is str:
                continue
            kind = type(value) if isinstance(value, int | float) else str
            if (
                isinstance(value, str)
                and _declared_type(name, self._layout) is not str
                and (number := _PLAIN_NUMBER.fullmatch(value))
            ):
                kind = float if number[1] else int
            if kind is int and abs(int(value)) >= 2**53:
                kind = str
            kinds = {kind, self.get(name, kind)}
            self[name] = kind if len(kinds) == 1 else float if kinds == {int, float} else str


def _declared_type(name: str, layout: Layout) -> type | None:
    """A field of the user's has none, even if it is called `year` or `size`."""
    return _DECLARED.get(name) if layout.page_columns is None or name in layout.page_columns else None


def _type_of(name: str, layout: Layout) -> type:
    kind, declared = layout.types.get(name), _declared_type(name, layout) or str
    return float if (kind, declared) == (int, float) else kind or declared


def typed_values(data: bytes, layout: Layout) -> Iterator[Any]:
    row = orjson.loads(data)
    for name in layout.columns or ():
        value, kind = flat(row.get(name)), _type_of(name, layout)
        yield None if value is None or (value == "" and kind is not str) else kind(value)


def write_parquet(file: IO[bytes], rows: Iterable[bytes], layout: Layout) -> None:
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    columns = layout.columns or {}
    schema = arrow.schema([(heading, types[_type_of(name, layout)]) for name, heading in columns.items()])
    with ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _groups(rows):
            by_column = zip(*(typed_values(data, layout) for data in group), strict=True)
            writer.write_batch(arrow.record_batch([list(values) for values in by_column], schema=schema))


def _groups(rows: Iterable[bytes]) -> Iterator[list[bytes]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        if (size := size + len(row)) > _PARQUET_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def write_xlsx(file: IO[bytes], rows: Iterable[bytes], layout: Layout) -> None:
    from xlsxwriter.exceptions import FileCreateError

    if (width := len(layout.columns or ())) > XLSX_MAX_COLUMNS:
        raise Refusal(
            f"The rows have {width:,} columns, and xlsx holds {XLSX_MAX_COLUMNS:,}. Write .csv or .jsonl."
        )
    try:
        return _write_workbook(file, rows, layout)
    except (FileCreateError, OSError) as error:
        cause = error if isinstance(error, OSError) else error.args[0]
        failure, hook = OSError(cause.errno, cause.strerror), sys.unraisablehook
        # The files that XlsxWriter leaves open fail once more as they are collected, each with a traceback.
        sys.unraisablehook = lambda _: None
        del cause
    gc.collect()
    sys.unraisablehook = hook
    raise failure


def _write_workbook(file: IO[bytes], rows: Iterable[bytes], layout: Layout) -> None:
    from xlsxwriter import Workbook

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
        for column, value in enumerate(typed_values(data, layout)):
            if isinstance(value, str):
                _write_text(sheet, line, column, value)
            elif value is not None:
                sheet.write(line, column, value)
        line += 1
    workbook.close()


def _write_text(sheet: Any, line: int, column: int, text: str) -> None:
    if len(text.encode("utf-16-le")) > 2 * XLSX_MAX_CELL:
        cut = text.encode("utf-16-le")[: 2 * (XLSX_MAX_CELL - 40)].decode("utf-16-le", "ignore")
        text = cut + " [cut at Excel's limit for a cell]"
    # XlsxWriter would pass this through as its own markup for rich text.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    if text:
        sheet.write_string(line, column, text)
