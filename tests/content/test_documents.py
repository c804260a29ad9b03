from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.documents import MAX_BYTES, as_html, document_type
from crawler_project.content.documents.formats import DOC, DOCX, PDF, Unreadable
from crawler_project.content.documents.process import ReaderProcess
from tests.documents import (
    box,
    docx,
    encrypted_pdf,
    lines,
    paragraph,
    pdf,
    scanned_pdf,
    text,
    word_table,
    zipped,
)

OLD_WORD = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504) + "WordDocument".encode("utf-16-le")
LOCKED_WORD = OLD_WORD[:512] + "EncryptedPackage".encode("utf-16-le")
PROSE = "Wrens nest low in the reeds along the creek, and sing from first light until the"


def blocks(body):
    return [node.html for node in LexborHTMLParser(as_html(body)).css("main > *")]


def tables(body):
    tree = LexborHTMLParser(as_html(body))
    return [[[td.text() for td in row.css("td")] for row in table.css("tr")] for table in tree.css("table")]


def title(body):
    return LexborHTMLParser(as_html(body)).css_first("title").text()


def ruled(*rows, y=100):
    return "".join(
        box(50 + 100 * x, y + 20 * row, 100, 20) + text(cell, 55 + 100 * x, y + 14 + 20 * row)
        for row, cells in enumerate(rows)
        for x, cell in enumerate(cells)
    )


@pytest.mark.parametrize(
    ("body", "media_type"),
    [
        (pdf(""), PDF),
        (b"\xef\xbb\xbf\r\n" + pdf(""), PDF),
        (docx(), DOCX),
        (docx(paragraph("Cut short"))[:60], DOCX),
        (OLD_WORD, DOC),
        (b"<p>A PDF starts with\n%PDF-1.7", None),
        (b"A PDF starts with %PDF-1.7", None),
        (zipped({"xl/workbook.xml": ""}), None),
        (OLD_WORD[:512] + "Workbook".encode("utf-16-le"), None),
        (b"", None),
    ],
    ids=range(10),
)
def test_a_document_is_known_by_its_content(body, media_type):
    assert document_type(body) == media_type


def test_a_pdf_gives_headings_paragraphs_lists_and_code():
    page = (
        text("Field notes", 50, 50, size=20)
        + text("Habitat", 50, 80, "bold")
        + lines(PROSE, "heat of the day sets in. They are in-", "sectivores <all year>.")
        + lines("• Reeds", y=160)
        + lines("• Dry ones", x=70, y=172)
        + lines("• Scrub", y=184)
        + lines("if seen:", y=220, font="mono")
        + lines("count += 1", x=74, y=232, font="mono")
    )
    assert blocks(pdf(page)) == [
        "<h1>Field notes</h1>",
        "<h2>Habitat</h2>",
        f"<p>{PROSE} heat of the day sets in. They are insectivores &lt;all year&gt;.</p>",
        "<ul>\n<li>Reeds<ul>\n<li>Dry ones</li></ul></li>\n<li>Scrub</li></ul>",
        "<pre>if seen:\n    count += 1</pre>",
    ]


def test_lines_that_the_author_ended_stay_lines():
    page = lines(PROSE + ".") + lines("Essay 40%", "Exam 60%", y=130)
    assert blocks(pdf(page))[1] == "<p>Essay 40%<br>Exam 60%</p>"


def test_a_header_is_given_once_and_a_paragraph_goes_on_over_the_page():
    bodies = [lines(PROSE), lines("sun is high."), lines("12 34"), lines("12 35")]
    pages = [text("Creek survey", 50, 30) + body + text(str(n), 300, 780) for n, body in enumerate(bodies, 7)]
    assert blocks(pdf(*pages)) == [
        "<p>Creek survey</p>",
        f"<p>{PROSE} sun is high.</p>",
        "<p>12 34</p>",
        "<p>12 35</p>",
    ]


ROWS = [["Bird", "Count"], ["Fairy wren", ""], ["Heron", "3"]]


@pytest.mark.parametrize(
    ("transform", "entries"),
    [
        ("", ""),
        ("", "/Rotate 90"),
        ("", "/Rotate 180"),
        ("0 1 -1 0 900 0 cm ", ""),
        ("0 1 -1 0 900 0 cm ", "/Rotate 90"),
        ("", "/MediaBox[20 30 620 830]"),
        ("", "/CropBox[20 30 500 750]"),
    ],
)
def test_a_ruled_table_keeps_its_cells_however_the_page_lies(transform, entries):
    page = box(50, 80, 200, 20) + text("Survey", 55, 94) + ruled(*ROWS)
    assert tables(pdf(transform + page, page_entries=entries)) == [[["Survey"], *ROWS]]


def test_a_table_goes_on_over_the_page_without_its_repeated_header():
    assert tables(pdf(ruled(*ROWS), ruled(ROWS[0], ["Egret", "1"]))) == [[*ROWS, ["Egret", "1"]]]


def test_a_cell_spans_where_a_line_is_missing():
    page = box(50, 80, 200, 20) + text("Survey", 55, 94) + ruled(*ROWS)
    assert '<td colspan="2">Survey</td>' in as_html(pdf(page))


def test_rows_without_lines_between_them_are_still_rows():
    page = box(50, 88, 100, 40) + lines("Quiz", "Essay", "Exam", x=55)
    page += box(150, 88, 100, 40) + lines("10%", "30%", "60%", x=155)
    assert tables(pdf(page)) == [[["Quiz", "10%"], ["Essay", "30%"], ["Exam", "60%"]]]


def test_text_set_in_columns_is_a_table_but_a_numbered_list_is_not():
    def columns(rows, gap):
        return "".join(
            text(a, 50, 100 + 12 * y) + text(b, 50 + gap, 100 + 12 * y) for y, (a, b) in enumerate(rows)
        )

    assert tables(pdf(columns([("Essay", "40%"), ("Final exam", "60%")], 150))) == [
        [["Essay", "40%"], ["Final exam", "60%"]]
    ]
    assert tables(pdf(columns([("1.", "Listen"), ("2.", "Count")], 30))) == []


def test_a_row_without_lines_keeps_its_wrapped_cells():
    page = (
        lines("Field", "report", y=100)
        + lines("Two pages on", "one bird", x=150, y=100)
        + text("40%", 300, 100)
    )
    page += lines("Exam", y=130) + lines("In the hall,", "two hours", x=150, y=130) + text("60%", 300, 130)
    assert tables(pdf(page)) == [
        [["Field report", "Two pages on one bird", "40%"], ["Exam", "In the hall, two hours", "60%"]]
    ]


def test_a_first_row_whose_long_name_comes_close_to_its_value_is_a_row():
    rows = [("Field notes and report", "30 points"), ("Essay", "25 points"), ("Exam", "45 points")]
    page = "".join(text(a, 50, 100 + 14 * y) + text(b, 154, 100 + 14 * y) for y, (a, b) in enumerate(rows))
    assert tables(pdf(page)) == [list(map(list, rows))]


@pytest.mark.parametrize(
    ("ordering", "encoding", "words"),
    [("Korea1", "UniKS", "중간고사"), ("Japan1", "UniJIS", "期末レポート"), ("GB1", "UniGB", "平时成绩")],
)
def test_text_in_a_font_that_neither_the_file_nor_the_machine_has_is_read(ordering, encoding, words):
    font = (
        f"/absent <</Type/Font/Subtype/Type0/BaseFont/Absent/Encoding/{encoding}-UCS2-H/DescendantFonts["
        f"<</Type/Font/Subtype/CIDFontType2/BaseFont/Absent/CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})>>"
        "/FontDescriptor<</FontName/Absent/Flags 6>>>>]>>"
    )
    page = "BT /absent 10 Tf 50 700 Td " + "".join(f"<{ord(letter):x}> Tj " for letter in words) + "ET"
    assert blocks(pdf(page, fonts=font)) == [f"<p>{words}</p>"]


def test_a_table_drawn_a_column_at_a_time_is_read_by_rows():
    page = lines("Quiz", "Essay", "Exam") + lines("10%", "30%", "60%", x=200)
    assert tables(pdf(page)) == [[["Quiz", "10%"], ["Essay", "30%"], ["Exam", "60%"]]]


def test_two_columns_of_prose_are_no_table():
    page = lines("Wrens nest low in the reeds", "along the creek.") + lines(
        "Herons wade in", "the pool.", x=300
    )
    assert blocks(pdf(page)) == [
        "<p>Wrens nest low in the reeds along the creek.</p>",
        "<p>Herons wade in the pool.</p>",
    ]


def test_a_total_without_a_label_has_its_own_row():
    page = text("Essay", 50, 100) + text("40%", 200, 100) + text("Exam", 50, 112) + text("60%", 200, 112)
    assert tables(pdf(page + text("100%", 200, 124))) == [[["Essay", "40%"], ["Exam", "60%"], ["", "100%"]]]


@pytest.mark.parametrize(
    ("declared", "expected"),
    [("Annual report", "Annual report"), ("", "Field notes"), ("Microsoft Word - a1.doc", "Field notes")],
)
def test_the_title_is_the_declared_one_or_else_the_largest_opening_words(declared, expected):
    page = text("Draft", 50, 30) + text("Field notes", 50, 60, size=20) + lines(PROSE)
    assert title(pdf(page, title=declared)) == expected


def test_a_word_file_gives_its_title_headings_and_tables():
    body = docx(paragraph("Notes &amp; counts", "Heading1"), paragraph("Wrens."), word_table(*ROWS))
    assert title(body) == "Notes & counts"
    assert blocks(body)[:2] == ["<h1>Notes &amp; counts</h1>", "<p>Wrens.</p>"]
    assert tables(body) == [ROWS]


def test_a_blank_document_is_an_empty_page():
    assert blocks(pdf("")) == blocks(docx()) == []


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (scanned_pdf, "scanned PDF"),
        (encrypted_pdf, "encrypted PDF"),
        (lambda: pdf(lines("Cut"))[:80], "damaged PDF"),
        (lambda: pdf(*[""] * 5001), "oversized PDF"),
        (lambda: pdf("") + bytes(MAX_BYTES), "oversized document"),
        (lambda: docx(parts={"word/media/1.png": "x"}), "scanned Word"),
        (lambda: LOCKED_WORD, "encrypted Office"),
        (lambda: docx(paragraph("Cut"))[:60], "damaged Word"),
        (lambda: docx("<w:p>"), "damaged Word"),
        (lambda: docx(" " * 40_000_000), "oversized Word"),
        (lambda: OLD_WORD, r"old binary Word file \(.doc\)"),
        (lambda: b"<p>", "not a PDF or Word file"),
    ],
)
def test_a_document_that_gives_no_text_says_why(make, reason):
    with pytest.raises(Unreadable, match=reason):
        as_html(make())


LONG = docx(paragraph("x") * 400_000)


def test_a_document_that_takes_too_long_costs_only_itself():
    with closing(ReaderProcess(seconds=0.001)) as reader:
        with pytest.raises(Unreadable, match=r"not read within 0\.001 s"):
            reader.read(LONG)
        reader.seconds = 60
        assert "Next" in reader.read(docx(paragraph("Next")))


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows has no limit on the memory")
def test_a_document_that_takes_too_much_memory_costs_only_itself():
    with closing(ReaderProcess(memory=100 * 1024**2)) as reader:
        with pytest.raises(Unreadable, match="too much memory"):
            reader.read(LONG)
        assert "Next" in reader.read(docx(paragraph("Next")))


def test_threads_get_their_own_documents():
    names = [f"Note {number}" for number in range(20)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda name: title(pdf(lines(name))), names)) == names


WORD = st.tuples(
    st.text("abc•-1.%", min_size=1, max_size=8),
    st.integers(0, 5),
    st.integers(0, 8),
    st.sampled_from(["plain", "bold", "mono"]),
    st.booleans(),
)


@settings(max_examples=150)
@given(st.lists(WORD, min_size=1, max_size=12, unique_by=lambda word: word[1:3]))
def test_no_layout_loses_or_repeats_a_letter(words):
    page = "".join(
        text(word, 55 + 80 * x, 112 + 16 * y, font) + box(50 + 80 * x, 100 + 16 * y, 80, 16) * boxed
        for word, x, y, font, boxed in words
    )
    found = LexborHTMLParser(as_html(pdf(page))).body.text()
    assert sorted(filter(str.isalnum, found)) == sorted(filter(str.isalnum, "".join(w[0] for w in words)))


@settings(max_examples=60)
@given(
    st.sampled_from([pdf(ruled(*ROWS)), docx(word_table(*ROWS))]), st.integers(0, 999), st.binary(max_size=9)
)
def test_a_corrupted_file_is_read_or_refused(body, place, noise):
    place = place * len(body) // 1000
    with suppress(Unreadable):
        assert as_html(body[:place] + noise + body[place + 5 :]).startswith("<!doctype html>")


def test_an_accent_drawn_before_its_letter_joins_it():
    body = pdf(lines("Evaluaci´on del a˜no, don´t"))
    assert blocks(body) == ["<p>Evaluación del año, don´t</p>"]


def test_a_word_files_headers_and_footers_are_given_once_without_page_numbers():
    def run(words):
        return f"<w:r><w:t>{words}</w:t></w:r>"

    def mark(kind):
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    number = f"{mark('begin')}<w:r><w:instrText> PAGE </w:instrText></w:r>{mark('separate')}"
    number += run(2) + mark("end")
    total = f'<w:fldSimple w:instr="NUMPAGES">{run(9)}</w:fldSimple>'
    margins = [
        ("header", "default", paragraph("Birds &lt;b&gt; 101") + f"<w:p>{number}</w:p>"),
        ("header", "first", paragraph("Birds &lt;b&gt; 101") + paragraph("2026") + paragraph("- 1 -")),
        ("header", "even", paragraph("Turned off")),
        ("footer", "default", f"<w:p>{run('Revised in May. Page ')}{number}{run(' of ')}{total}</w:p>"),
        ("footer", "first", "<damaged"),
    ]
    schemas = "http://schemas.openxmlformats.org"
    namespaces = f'xmlns:w="{schemas}/wordprocessingml/2006/main"'
    parts, references, targets = {}, "", ""
    for n, (kind, pages, content) in enumerate(margins):
        parts[f"word/{kind}{n}.xml"] = f"<w:hdr {namespaces}>{content}</w:hdr>"
        references += f'<w:{kind}Reference w:type="{pages}" r:id="r{n}"/>'
        targets += f'<Relationship Id="r{n}" Type="{kind}" Target="{kind}{n}.xml"/>'
    parts["word/_rels/document.xml.rels"] = (
        f'<Relationships xmlns="{schemas}/package/2006/relationships">{targets}</Relationships>'
    )
    section = f'<w:sectPr xmlns:r="{schemas}/officeDocument/2006/relationships">{references}<w:titlePg/>'
    body = docx(paragraph("Wrens"), section + "</w:sectPr>", parts=parts)
    assert blocks(body) == [
        f"<p>{line}</p>" for line in ("Birds &lt;b&gt; 101", "2026", "Wrens", "Revised in May.")
    ]
    assert "<title>Wrens</title>" in as_html(body)
