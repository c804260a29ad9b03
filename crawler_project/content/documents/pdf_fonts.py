"""A stand-in for the Chinese, Japanese and Korean fonts that a PDF names and this machine lacks.

PDFium leaves out text that it would draw as nothing. In this font every character is a triangle.
"""

import ctypes
import struct
from functools import cache
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

_CHARSETS = (
    pdfium.FXFONT_CHINESEBIG5_CHARSET,
    pdfium.FXFONT_GB2312_CHARSET,
    pdfium.FXFONT_HANGEUL_CHARSET,
    pdfium.FXFONT_SHIFTJIS_CHARSET,
)
#: No font of the system's has this address.
_HANDLE = 1
_EM = 1000


@cache
def stand_in_for_missing_fonts() -> None:
    _Fonts().setup()


class _Fonts(pypdfium2.PdfSysfontBase):  # type: ignore[misc]
    """The callbacks of PDFium's `FPDF_SYSFONTINFO`."""

    def MapFont(self, this: Any, weight: int, italic: int, charset: int, *others: Any) -> Any:
        found = super().MapFont(this, weight, italic, charset, *others)
        return found or (_HANDLE if charset in _CHARSETS else None)

    def GetFontData(self, this: Any, font: int, table: int, buffer: Any, size: int) -> Any:
        if font != _HANDLE:
            return super().GetFontData(this, font, table, buffer, size)
        data = b"" if table else _truetype()  # Table 0 is the whole file.
        if buffer:
            ctypes.memmove(buffer, data, min(size, len(data)))
        return len(data)

    def GetFaceName(self, this: Any, font: int, *others: Any) -> Any:
        return 0 if font == _HANDLE else super().GetFaceName(this, font, *others)

    def GetFontCharset(self, this: Any, font: int) -> Any:
        return 0 if font == _HANDLE else super().GetFontCharset(this, font)

    def DeleteFont(self, this: Any, font: int) -> None:
        if font != _HANDLE:
            super().DeleteFont(this, font)


@cache
def _truetype() -> bytes:
    """The least OpenType tables for one glyph. It is number 1, as PDFium draws nothing for number 0."""
    box, version = (0, 0, _EM, _EM), 0x10000
    # One contour of three points, each as a step from the one before.
    glyph = struct.pack(">5h2H3B6hx", 1, *box, 2, 0, 1, 1, 1, 0, _EM, 0, 0, 0, _EM)
    tables = {
        b"cmap": struct.pack(">4HIH2x6I", 0, 1, 3, 10, 12, 13, 28, 0, 1, 0, 0x10FFFF, 1),  # All to glyph 1
        b"glyf": glyph,
        b"head": struct.pack(">I8xI2xH16x4h10x", version, 0x5F0F3CF5, _EM, *box),
        b"hhea": struct.pack(">Ih28xH", version, _EM, 1),
        b"hmtx": struct.pack(">H4x", _EM),
        b"loca": struct.pack(">3H", 0, 0, len(glyph) // 2),
        b"maxp": struct.pack(">I3H22x", version, 2, 3, 1),
    }
    directory, data = struct.pack(">IH6x", version, len(tables)), b""
    for tag, table in tables.items():
        directory += struct.pack(">4s4xII", tag, 12 + 16 * len(tables) + len(data), len(table))
        data += table + bytes(-len(table) % 4)
    return directory + data
