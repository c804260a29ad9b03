"""What the readers of each format share."""

import re
from html import escape

PDF = "application/pdf"
DOC = "application/msword"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

# What programs fill in when the author gave no title.
_NO_TITLE = re.compile(
    r"^(?:untitled|microsoft \w+ - |(?:word )?document\s*\d*$|powerpoint \w+$|\W*$)"
    r"|\.(?:docx?|dvi|indd|odt|pages|pdf|pptx?|ps|qxd|rtf|tex|txt|xlsx?)$",
    re.IGNORECASE,
)


class Unreadable(Exception):
    """The message says why a document gives no text, in words fit for the `error` column."""


def whole_page(declared_title: str, opening: str, body: str) -> str:
    """`opening`, the first heading or line, is the title of a document that declares none."""
    declared = " ".join(declared_title.split())
    title = " ".join(opening.split())[:200] if _NO_TITLE.search(declared) else declared
    head = f'<meta charset="utf-8"><title>{escape(title)}</title>'
    return f"<!doctype html>\n<html><head>{head}</head><body><main>\n{body}\n</main></body></html>\n"
