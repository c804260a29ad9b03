import csv
import io
from xml.etree import ElementTree

import openpyxl
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.export.formats import Layout, csv_line, jsonl_row, write_xml
from crawler_project.export.typed_formats import write_xlsx
from crawler_project.refusal import Refusal


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1))
def test_csv_reads_back_and_holds_no_formula(values):
    (cells,) = csv.reader(io.StringIO(csv_line(values), newline=""))
    for cell, value in zip(cells, values, strict=True):
        assert cell in (value, "'" + value)
        assert not cell.startswith(("=", "@", "\t", "\r"))


@given(st.text())
def test_json_lines_keep_text_exactly_on_one_line(text):
    (line,) = jsonl_row(orjson.dumps({"text": text}), Layout()).splitlines()
    assert orjson.loads(line) == {"text": text}


@given(st.dictionaries(st.text() | st.text("ab 1<é.:²µ⁶º½"), st.text()))
def test_xml_is_well_formed_whatever_the_names_and_text(row):
    file = io.BytesIO()
    write_xml(file, [orjson.dumps(row)], Layout())
    assert len(ElementTree.fromstring(file.getvalue())[0]) == len(row)


def test_xml_names_stay_readable():
    file = io.BytesIO()
    write_xml(
        file, [orjson.dumps(dict.fromkeys(["km²", "Größe", "面积", "2020", "a b:c", "x-1.5"]))], Layout()
    )
    tags = [cell.tag for cell in ElementTree.fromstring(file.getvalue())[0]]
    assert tags == ["km2", "Größe", "面积", "_2020", "a_b_c", "x-1.5"]


def test_xlsx_holds_every_column_or_is_refused():
    def last_cell(width):
        row, file = {f"c{n}": f"c{n}" for n in range(1, width + 1)}, io.BytesIO()
        write_xlsx(file, [orjson.dumps(row)], Layout(columns=row))
        return list(openpyxl.load_workbook(file, read_only=True).active.values)[1][-1]

    assert last_cell(16_384) == "c16384"
    with pytest.raises(Refusal, match="16,385 columns, and xlsx holds 16,384"):
        last_cell(16_385)
