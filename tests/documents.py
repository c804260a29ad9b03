"""Small PDF and Word files, written for tests."""

import io
import zipfile

FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "mono": "Courier"}


def text(words, x, y, font="plain", size=10):
    """`y` counts down from the top of the page."""
    escaped = words.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {x} {800 - y} Td ({escaped}) Tj ET\n"


def lines(*rows, x=50, y=100, **style):
    return "".join(text(row, x, y + 12 * number, **style) for number, row in enumerate(rows))


def box(x, y, width, height):
    return f"{x} {800 - y - height} {width} {height} re S\n"


def pdf(*pages, title="", trailer="", page_entries="", fonts=""):
    """Each page is a content stream."""
    fonts += "".join(
        f"/{name} <</Type/Font/Subtype/Type1/BaseFont/{base}/Encoding/WinAnsiEncoding>>"
        for name, base in FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 600 800]"
        f"/Resources<</Font<<{fonts}>>>>>>",
        f"<</Title({title})>>",
    ]
    for content in pages:
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R{page_entries}>>")
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, entry in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{entry}\nendobj\n"
    size = len(objects) + 1
    ending = f"trailer\n<</Size {size}/Root 1 0 R/Info 3 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{ending}".encode("cp1252")


def encrypted_pdf():
    key = "ab" * 32
    return pdf(
        lines("Secret"), trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>/ID[<00><00>]"
    )


def scanned_pdf():
    return pdf("500 0 0 700 50 50 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI")


def paragraph(words, style=None):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}<w:r><w:t>{words}</w:t></w:r></w:p>"


def word_table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def docx(*blocks, parts=None):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{namespace}"><w:body>{"".join(blocks)}</w:body></w:document>'
    return zipped({"word/document.xml": document, **(parts or {})})


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()
