"""PDF and Word files, turned into HTML so that they are read like any other page."""

import io
import re
import zipfile

from crawler_project.content.documents.formats import DOC, DOCX, PDF, Unreadable
from crawler_project.content.documents.process import ReaderProcess

__all__ = ["MAX_BYTES", "Unreadable", "as_html", "document_type", "may_be_document"]

MAX_BYTES = 64 * 1024 * 1024

# Viewers allow stray bytes before the header. A page that only talks about PDF has a tag there.
_PDF_HEADER = re.compile(rb"[^<]{0,1024}?(?<![ -~])\s*%PDF-\d")
_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_reader = ReaderProcess()


def may_be_document(start: bytes) -> bool:
    """Whether a file with these first 1,100 bytes is worth reading on for `document_type`."""
    return start.startswith((_ZIP, _COMPOUND_FILE)) or (b"%PDF-" in start and bool(_PDF_HEADER.match(start)))


def document_type(body: bytes) -> str | None:
    """Return the media type of a PDF or Word file, known by its content, and None for anything else."""
    if body.startswith(_ZIP):
        return DOCX if _has_word_part(body) else None
    if body.startswith(_COMPOUND_FILE):
        return DOC if _has_stream(body, "WordDocument") or _has_stream(body, "EncryptedPackage") else None
    return PDF if may_be_document(body[:1100]) else None


def as_html(body: bytes) -> str:
    """Return a document as a whole HTML page, or raise Unreadable. Waits for a child process."""
    media_type = document_type(body)
    if media_type is None:
        raise Unreadable("not a PDF or Word file")
    if media_type == DOC:
        if _has_stream(body, "EncryptedPackage"):
            raise Unreadable("encrypted Office file: it needs a password")
        raise Unreadable("old binary Word file (.doc): only .docx is read")
    if len(body) > MAX_BYTES:
        raise Unreadable(f"oversized document: more than {MAX_BYTES >> 20} MiB")
    return _reader.read(body)


def _has_word_part(body: bytes) -> bool:
    try:
        names = zipfile.ZipFile(io.BytesIO(body)).namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        # A file that was cut short has lost its directory, but each part still starts with its name.
        return b"word/document" in body or b"word/_rels/" in body
    return any(name.startswith("word/document") for name in names)


def _has_stream(body: bytes, name: str) -> bool:
    return name.encode("utf-16-le") in body
