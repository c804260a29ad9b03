"""PDF files as HTML."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

import pypdfium2
import pypdfium2.raw as pdfium

from crawler_project.content.documents.formats import Unreadable, whole_page
from crawler_project.content.documents.pdf_aligned import with_aligned_tables
from crawler_project.content.documents.pdf_fonts import stand_in_for_missing_fonts
from crawler_project.content.documents.pdf_grid import Flow, Grid
from crawler_project.content.documents.pdf_lines import Line, PageText
from crawler_project.content.documents.pdf_links import link_targets, links_html
from crawler_project.content.documents.pdf_prose import Typography, plain_text, prose_html
from crawler_project.content.documents.pdf_ruled import Rulings, with_ruled_table

MAX_PAGES = 5000

_TALLEST_PAGE = 14_400  # Points; ISO 32000-1 C.2.
_NUMBER = re.compile(r"\d{1,5}")


def read(body: bytes) -> str:
    lines: list[Line] = []
    pages: list[Flow] = []
    links: list[str] = []
    pictures, rules = False, Rulings(body)
    with closing(_open(body)) as document:
        if len(document) > MAX_PAGES:
            raise Unreadable(f"oversized PDF: more than {MAX_PAGES:,} pages")
        for number, page in enumerate(document):
            with closing(page):
                text = PageText(page)
                tables = rules.tables(number, page, text.turn)
                on_page = text.lines(every_word=bool(tables))
                links += link_targets(page)
                pictures = pictures or pdfium.FPDFPage_CountObjects(page.raw) > 0
            lines += on_page
            pages.append(list(on_page))
            for boxes in tables:
                pages[-1] = with_ruled_table(pages[-1], boxes)
        title = document.get_metadata_value("Title")
    if not lines:
        if pictures:
            raise Unreadable("scanned PDF: it has pictures and no text")
        return whole_page(title, "", links_html(links))
    style = Typography.of(lines)
    blocks = _html(_without_running_lines(pages, style), style)
    return whole_page(title, _opening(lines), "\n".join(blocks) + links_html(links))


def _open(body: bytes) -> pypdfium2.PdfDocument:
    stand_in_for_missing_fonts()
    try:
        return pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("encrypted PDF: it needs a password") from None
        raise


def _opening(lines: list[Line]) -> str:
    """Return the largest words near the start."""
    start = [line for line in lines[:15] if sum(map(str.isalpha, line.text)) > 2] or lines[:1]
    largest = max(line.size for line in start)
    title = next(list(run) for size, run in groupby(start, lambda line: line.size) if size == largest)
    return plain_text(title if len(title) <= 3 else title[:1])


def _without_running_lines(pages: list[Flow], style: Typography) -> Iterator[Flow]:
    """Leave out page numbers, and give a header or footer that recurs on the pages only once."""
    forms = [
        {index: _forms(line, number) for index, line in _outer_lines(flow) if not style.is_large(line)}
        for number, flow in enumerate(pages)
    ]
    counts = Counter(form for page in forms for form in set().union(*page.values()))
    often = 3 if len(pages) > 3 else 2
    seen: set[str] = set()
    for flow, outer in zip(pages, forms, strict=True):
        kept: Flow = []
        for index, item in enumerate(flow):
            running = {form for form in outer.get(index, ()) if counts[form] >= often}
            if not (running & seen or (running and isinstance(item, Line) and item.text.isdigit())):
                kept.append(item)
            seen |= running
        yield kept


def _outer_lines(flow: Flow) -> Iterator[tuple[int, Line]]:
    """Yield the top and the bottom line of a page, with their index, if they stand apart from the rest."""
    lines = [(index, item) for index, item in enumerate(flow) if isinstance(item, Line)]
    lines.sort(key=lambda entry: entry[1].baseline)
    for inwards in (lines, lines[::-1]):
        outer = [entry for entry in inwards if abs(entry[1].below(inwards[0][1])) < 1.6]
        if 0 < len(outer) < len(flow) and abs(outer[-1][1].below(outer[0][1])) < 0.3:
            yield from outer


def _forms(line: Line, page_number: int) -> set[str]:
    """Return what would be the same on other pages: the line, or the line with a number that counts pages."""
    text = line.text[:200]
    counting = (
        f"{text[: m.start()]}\0{int(m[0]) - page_number}\0{text[m.end() :]}" for m in _NUMBER.finditer(text)
    )
    return {f"{line.baseline / 4:.0f} {form}" for form in (text, *counting)}


def _html(pages: Iterator[Flow], style: Typography) -> Iterator[str]:
    whole: Flow = []
    for number, flow in enumerate(pages):
        items = list(with_aligned_tables(flow))
        for item in items:
            if isinstance(item, Line):  # To the eye, a new page is a jump upwards, as a new column is.
                item.baseline -= number * _TALLEST_PAGE
        last, first = whole[-1] if whole else None, items[0] if items else None
        if isinstance(last, Grid) and isinstance(first, Grid) and last.goes_on_in(first):
            last.extend(first)
            del items[0]
        whole += items
    lines: list[Line] = []
    for item in whole:
        if isinstance(item, Line):
            lines.append(item)
        else:
            yield from prose_html(lines, style)
            yield item.html
            lines = []
    yield from prose_html(lines, style)
