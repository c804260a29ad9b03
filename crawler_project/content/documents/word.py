"""Word files (.docx) as HTML."""

import io
import zipfile
from html import escape

import mammoth
from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.documents.formats import Unreadable, whole_page
from crawler_project.content.documents.word_margins import headers_and_footers, xml_part

MAX_XML_BYTES = 32 * 1024 * 1024

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
"""


def read(body: bytes) -> str:
    archive = zipfile.ZipFile(io.BytesIO(body))
    # zipfile unpacks no more than the size that is declared here. Pictures are never unpacked.
    if (
        sum(part.file_size for part in archive.infolist() if part.filename.endswith((".xml", ".rels")))
        > MAX_XML_BYTES
    ):
        raise Unreadable(f"oversized Word file: its XML unpacks to more than {MAX_XML_BYTES >> 20} MiB")
    html = mammoth.convert_to_html(
        io.BytesIO(body), style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda image: []
    ).value
    blocks = LexborHTMLParser(html.replace("<br />", " ")).css("h1, h2, h3, h4, h5, h6, p, li, pre")
    opening = next((text for block in blocks if (text := block.text().strip())), "")
    if not opening and any(name.startswith("word/media/") for name in archive.namelist()):
        raise Unreadable("scanned Word file: it has pictures and no text")
    headers, footers = headers_and_footers(archive)
    title = xml_part(archive, "docProps/core.xml").findtext("{http://purl.org/dc/elements/1.1/}title")
    return whole_page(title or "", opening, _paragraphs(headers) + html + _paragraphs(footers))


def _paragraphs(lines: list[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines)
