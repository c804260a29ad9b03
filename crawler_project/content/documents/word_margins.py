"""The headers and footers of a Word file, which mammoth does not read (ECMA-376 17.10)."""

import re
from collections.abc import Iterator
from posixpath import basename
from zipfile import BadZipFile, ZipFile

from lxml import etree

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_PAGE_FIELD = re.compile(r"\s*(PAGE|NUMPAGES|SECTIONPAGES)\b", re.IGNORECASE)
#: Stands for the value of such a field. XML cannot hold this character.
_NUMBER = "\0"
#: As in "Page 2 of 9", "- 2 -" and "2 | Page".
_PAGE_NUMBER = re.compile(
    r"(?:[-\u2013|] ?)?(?:\b(?:page|pg|p)\b[.:]? ?(?:\| ?)?|\bpage)?\0+(?: ?(?:of|/) ?(?:\0+|\d+|$))?"
    r"(?: ?\| ?p ?a ?g ?e\b)?(?: ?[-\u2013|])?",
    re.IGNORECASE,
)


def headers_and_footers(archive: ZipFile) -> tuple[list[str], list[str]]:
    """The lines of each. A line that recurs is given once, and page numbers are left out."""
    lines: dict[str, str] = {}
    for name, kind in dict(_shown_parts(archive)).items():
        for paragraph in xml_part(archive, name).iter(_W + "p"):
            text = " ".join("".join(_pieces(paragraph)).split())
            line = " ".join(_PAGE_NUMBER.sub(" ", text).split())
            is_typed_number = _PAGE_NUMBER.fullmatch(re.sub(r"\b\d{1,3}\b", _NUMBER, line))
            if any(map(str.isalnum, line)) and not is_typed_number:
                lines.setdefault(line, kind)
    headers = [line for line, kind in lines.items() if kind == "header"]
    return headers, [line for line, kind in lines.items() if kind == "footer"]


def xml_part(archive: ZipFile, name: str) -> etree._Element:
    """Empty if it is missing or damaged: the body is worth reading without it."""
    try:
        return etree.fromstring(archive.read(name))
    except (KeyError, BadZipFile, etree.XMLSyntaxError):
        return etree.Element("missing")


def _shown_parts(archive: ZipFile) -> Iterator[tuple[str, str]]:
    """A file keeps its headers for first and even pages even when they are turned off."""
    main = next((name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name)), "")
    relationships = xml_part(archive, f"word/_rels/{basename(main)}.rels")
    targets = {one.get("Id"): basename(one.get("Target", "")) for one in relationships}
    has_even = _is_on(xml_part(archive, "word/settings.xml"), "evenAndOddHeaders")
    for section in xml_part(archive, main).iter(_W + "sectPr"):
        shown = {"first": _is_on(section, "titlePg"), "even": has_even}
        for kind in ("header", "footer"):
            for reference in section.findall(f"{_W}{kind}Reference"):
                if shown.get(reference.get(_W + "type", ""), True):
                    yield f"word/{targets.get(reference.get(_ID))}", kind


def _is_on(properties: etree._Element | None, name: str) -> bool:
    switch = None if properties is None else properties.find(_W + name)
    return switch is not None and switch.get(_W + "val") not in ("0", "false", "off")


def _pieces(paragraph: etree._Element) -> Iterator[str]:
    """A field is its instruction and then its last value, between two marks or in one element."""
    in_page_field = False
    for run in _runs(paragraph):
        if run.tag == _W + "fldSimple":
            yield _NUMBER
        for node in run:
            if node.tag == _W + "instrText" and _PAGE_FIELD.match(node.text or ""):
                in_page_field = True
                yield _NUMBER
            elif node.get(_W + "fldCharType") == "end":
                in_page_field = False
            elif node.tag == _W + "t" and not in_page_field:
                yield node.text or ""
            elif node.tag == _W + "noBreakHyphen":
                yield "-"
            elif node.tag in (_W + "tab", _W + "ptab", _W + "br", _W + "cr"):
                yield " "


def _runs(parent: etree._Element) -> Iterator[etree._Element]:
    """Those that are printed. A text box within a run has paragraphs of its own."""
    for node in parent:
        if node.tag == _W + "r":
            if not _is_on(node.find(_W + "rPr"), "vanish"):
                yield node
        elif _PAGE_FIELD.match(node.get(_W + "instr", "")):
            yield node
        elif not _is_on(node.find(_W + "sdtPr"), "showingPlcHdr"):  # As in "[Type here]"
            yield from _runs(node)
