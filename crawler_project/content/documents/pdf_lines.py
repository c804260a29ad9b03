"""The lines of text on a PDF page, with their places and fonts."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape
from itertools import pairwise, takewhile
from statistics import mode
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

#: PDFium's stand-in for a hyphen at the end of a line. No line break follows it.
HYPHEN = "\ufffe"
_LINE = re.compile(f"[^\r\n{HYPHEN}]+{HYPHEN}?")
_WORD = re.compile(r"\S+")
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1b]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi|cmbx|cmb10|sfbx|cmssbx", re.IGNORECASE)
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|nimbusmon|cm(?:sl|i)?tt|sftt", re.IGNORECASE)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# TeX draws an accent and then its letter. A "´" before a consonant is someone's apostrophe.
_LOOSE_ACCENT = re.compile("[´¨][aeiouıAEIOU]|˜[anoANO]|ˆ[aeiouıAEIOU]|¸[cC]")
_COMBINING = dict(zip("´¨˜ˆ¸", "\u0301\u0308\u0303\u0302\u0327", strict=True))

#: Left, top, right and bottom, in points, with y growing downwards.
Box = tuple[float, float, float, float]


def turned(box: Box, degrees: int) -> Box:
    """Turn a box clockwise about the origin. Only distances matter here, so the page may land anywhere."""
    for _ in range(degrees % 360 // 90):
        box = (-box[3], box[0], -box[1], box[2])
    return box


class Span(NamedTuple):
    """A word, or several with plain spaces between them."""

    text: str
    left: float
    right: float
    bold: bool  # Known only for the start of a line or a column, where it marks a heading or a label.


@dataclass(slots=True)
class Line:
    spans: list[Span]
    baseline: float
    size: float  # Of its font.
    monospaced: bool
    margin: float = math.inf  # How far to the right it had room to go.
    text: str = field(init=False)
    left: float = field(init=False)
    right: float = field(init=False)
    bold: bool = field(init=False)

    def __post_init__(self) -> None:
        first, last = self.spans[0], self.spans[-1]
        self.text = " ".join([span.text for span in self.spans])
        self.left, self.right = min(first.left, last.left), max(first.right, last.right)
        self.bold = first.bold and last.bold

    @property
    def html(self) -> str:
        if not self.spans[0].bold:
            return escape(self.text, quote=False)
        end = sum(len(span.text) + 1 for span in takewhile(lambda span: span.bold, self.spans)) - 1
        return f"<b>{escape(self.text[:end], quote=False)}</b>{escape(self.text[end:], quote=False)}"

    def part(self, spans: list[Span]) -> "Line":
        return Line(spans, self.baseline, self.size, self.monospaced, self.margin)

    def columns(self, gap: float = 1.0) -> list["Line"]:
        """Split the line wherever more than `gap` times the font's size is left blank."""
        parts = [[self.spans[0]]]
        for before, span in pairwise(self.spans):
            if span.left - before.right > gap * self.size:
                parts.append([])
            parts[-1].append(span)
        return [self.part(spans) for spans in parts] if len(parts) > 1 else [self]

    def below(self, above: "Line") -> float:
        """The distance between two baselines, in font sizes: about 1.2 within a paragraph."""
        return (self.baseline - above.baseline) / self.size


class PageText:
    """Calls into PDFium are most of the cost, so a line of plain prose is measured only at its ends."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._rect, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._name = ctypes.create_string_buffer(256)
        self._load(page)
        starts = [match.start() for match in _LINE.finditer(self._text)]
        #: Turning the page clockwise by so many degrees makes most of its text upright.
        self.turn = mode([self._turn(start) for start in starts[:: len(starts) // 9 + 1]] or [0])
        if self.turn != page.get_rotation():  # PDFium orders the words of a line as the page shows them.
            page.set_rotation(self.turn)
            self._load(page)

    def _load(self, page: pypdfium2.PdfPage) -> None:
        self._textpage = page.get_textpage()
        self._raw = self._textpage.raw
        count = self._textpage.count_chars()
        text = self._textpage.get_text_range()
        if len(text) != count:  # Characters were left out or paired, so places in the text are not indexes.
            codes = (pdfium.FPDFText_GetUnicode(self._raw, index) for index in range(count))
            text = "".join(chr(min(code, 0x10FFFF)) for code in codes).replace("\2", HYPHEN)
        self._text = _CONTROL.sub(" ", text)

    def lines(self, *, every_word: bool) -> list[Line]:
        """Return the lines in the order in which they are drawn, which is nearly always reading order."""
        lines: list[Line] = []
        in_table = False
        #: The words of the last line, if they have not each been measured.
        unmeasured: list[tuple[int, int]] = []
        for words in self._words_by_line():
            line = self._line(words, every_word or in_table)
            if lines and abs(line.below(lines[-1])) < 0.2 and line.left > lines[-1].right - 1:
                start = lines.pop()
                line, words = start.part(start.spans + line.spans), []
            in_table = len(line.columns()) > 1
            if in_table and unmeasured and words:  # That may be the table's first row.
                lines[-1] = self._line(unmeasured, True)
            unmeasured = words if len(line.spans) < len(words) else []
            lines.append(line)
        # A few lines of code may stick out.
        ends = sorted(line.right for line in lines if not line.monospaced) or [math.inf]
        for line in lines:
            line.margin = ends[-1 - len(ends) // 20]
        return lines

    def _words_by_line(self) -> Iterator[list[tuple[int, int]]]:
        """Yield where each word starts and ends. On some pages PDFium misses the ends of lines."""
        for match in _LINE.finditer(self._text):
            words = [word.span() for word in _WORD.finditer(self._text, *match.span())]
            if len(words) > 1 and self._apart(words[0], words[-1]) and self._turn(words[0][0]) == self.turn:
                breaks = [i for i in range(1, len(words)) if self._apart(words[i - 1], words[i])]
                yield from (words[start:end] for start, end in pairwise([0, *breaks, len(words)]))
            elif words:
                yield words

    def _apart(self, word: tuple[int, int], other: tuple[int, int]) -> bool:
        one, two = self._box(word[0]), self._box(other[0])
        return abs(one[3] - two[3]) > 0.7 * max(one[3] - one[1], two[3] - two[1])

    def _line(self, words: list[tuple[int, int]], every_word: bool) -> Line:
        # A bullet or a footnote mark at either end has a size and a font of its own.
        middle = max(words[len(words) // 2 - 1 :][:3], key=lambda word: word[1] - word[0])[0]
        start, end = words[0][0], words[-1][1]
        size = self._size(middle)
        bold, monospaced = self._font(start)
        monospaced = monospaced and self._font(middle)[1] and self._font(end - 1)[1]
        spans = [self._span(*words[0], bold)]
        if rest := words[1:]:
            whole = self._span(rest[0][0], end, False)
            sparse = whole.right - spans[0].left > 0.5 * size * (end - start)
            # A short first word may be a bullet, and a last word with a digit may be a column.
            bold = bold or (len(spans[0].text) < 4 and self._font(rest[0][0])[0])
            if every_word or sparse or bold or monospaced or re.search(r"\d%?$", whole.text[-2:]):
                for word in rest:
                    span = self._span(*word, False)
                    if bold or span.left - spans[-1].right > size / 2:
                        bold = self._font(word[0])[0]
                    spans.append(span._replace(bold=True) if bold else span)
            else:
                spans.append(whole)
        return Line(spans, self._baseline(middle), size, monospaced)

    def _span(self, start: int, end: int, bold: bool) -> Span:
        first, last = self._box(start), self._box(end - 1)
        text = " ".join(self._text[start:end].split())
        if not text.isascii():  # Surrogates may have come one by one.
            text = text.translate(_LIGATURES).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = _LOOSE_ACCENT.sub(_accented, text)
        return Span(text, min(first[0], last[0]), max(first[2], last[2]), bold)

    def _box(self, index: int) -> Box:
        rect = self._rect
        pdfium.FPDFText_GetLooseCharBox(self._raw, index, rect)
        box = (rect.left, -rect.top, rect.right, -rect.bottom)
        return turned(box, self.turn) if self.turn else box

    def _baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._raw, index, x, y)
        return turned((x.value, -y.value, x.value, -y.value), self.turn)[1]

    def _font(self, index: int) -> tuple[bool, bool]:
        self._name.value = b""
        pdfium.FPDFText_GetFontInfo(self._raw, index, self._name, len(self._name), None)
        return _bold_and_monospaced(self._name.value)

    def _size(self, index: int) -> float:
        pdfium.FPDFText_GetMatrix(self._raw, index, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return round(abs(float(pdfium.FPDFText_GetFontSize(self._raw, index)) * scale), 1) or 1.0

    def _turn(self, index: int) -> int:
        pdfium.FPDFText_GetMatrix(self._raw, index, self._matrix)
        return round(math.atan2(self._matrix.b, self._matrix.a) / (math.pi / 2)) % 4 * 90


def _accented(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[0][1].replace("ı", "i") + _COMBINING[match[0][0]])


@lru_cache(maxsize=1024)
def _bold_and_monospaced(font_name: bytes) -> tuple[bool, bool]:
    return bool(_BOLD.search(font_name)), bool(_MONOSPACED.search(font_name))
