"""The links of a PDF page."""

import ctypes
from collections.abc import Iterable, Iterator
from html import escape

import pypdfium2
import pypdfium2.raw as pdfium


def link_targets(page: pypdfium2.PdfPage) -> Iterator[str]:
    """The URI of each link annotation (ISO 32000-1 12.6.4.7). Other actions have none."""
    position, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    while pdfium.FPDFLink_Enumerate(page.raw, position, link):
        action = pdfium.FPDFLink_GetAction(link)
        if size := pdfium.FPDFAction_GetURIPath(page.pdf.raw, action, None, 0):
            uri = ctypes.create_string_buffer(size)
            pdfium.FPDFAction_GetURIPath(page.pdf.raw, action, uri, size)
            yield uri.value.decode(errors="replace")


def links_html(targets: Iterable[str]) -> str:
    """A link in a PDF is a region of the page, as an `<area>` is. It adds nothing to the text."""
    areas = "".join(f'<area href="{escape(target)}">' for target in dict.fromkeys(targets))
    return areas and f"<map>{areas}</map>"
