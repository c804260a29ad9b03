"""HTML as GitHub-flavoured Markdown. turbohtml writes it, once the page has a shape that it can hold."""

import re
from collections import Counter
from contextlib import suppress

from ada_url import join_url
from turbohtml import Element, Markdown, Node, Text, parse

from crawler_project.urls.resolve import resolve, without_credentials

# Unmarked, an exponent would run into its base.
_STYLE = Markdown(tables=Markdown.Tables(cell_blocks="text"), inline=Markdown.Inline(sup="^"))
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_LANGUAGE = re.compile(r"(?<!\S)(?:language|lang|highlight(?:-source)?)-(?!default|none)([\w+#-]+)")
#: Empty cells stand in for spans, up to this many for each cell of the table.
_MOST_PADDING = 10


def to_markdown(html: str, base: str, encoding: str = "utf-8") -> str:
    """`html` should hold nothing hidden. Links are made absolute against `base`."""
    page = parse(f"<body>{html}")
    page.remove("select, textarea, input, svg")
    for button in page.select("button"):
        button.insert_after(Text(" "))
    for image in page.select("img"):
        _settle_image(image, base, encoding)
    for link in page.select("a"):
        _settle_link(link, base, encoding)
    page.strip_tags("sup:has(> a), a > sup")  # The link sets a footnote's number apart.
    for code in page.select("code:not(pre *, code *)"):
        _open_to_links(code)
    for code in page.select("pre:not(pre pre)"):
        _name_language(code)
    _settle_tables(page)
    return page.to_markdown(_STYLE)


def _absolute(href: str, base: str, encoding: str) -> str | None:
    """None for what is no address to a reader, such as a script or inline data."""
    if url := resolve(base, href, encoding):
        _, mark, fragment = href.strip().partition("#")
        return join_url(url, mark + fragment)
    with suppress(ValueError):
        url = join_url(base, href)
        if url.startswith("ftp:"):
            return without_credentials(url)
        if url.startswith(("mailto:", "tel:")) or (url.startswith("file:") and base.startswith("file:")):
            return url
    return None


def _settle_image(image: Element, base: str, encoding: str) -> None:
    """An image that loads late keeps its address in `data-src`."""
    source = image.attr("data-src") or image.attr("data-lazy-src") or image.attr("src")
    if source and image.attr("width") not in ("0", "1") and (url := _absolute(source, base, encoding)):
        image.attrs["src"] = url
    else:
        image.extract()


def _settle_link(link: Element, base: str, encoding: str) -> None:
    href = link.attr("href")
    url = None if href is None else _absolute(href, base, encoding)
    if url is None or not (link.text.strip() or link.select_one("img")):
        link.unwrap()
        return
    link.attrs["href"] = url
    link.attrs.pop("title", None)
    if heading := link.select_one(_HEADINGS):
        # Markdown has no blocks in a link. Of a card, the heading takes the link.
        label = Element("a", {"href": url})
        label.extend(list(heading.children))
        heading.append(label)
        link.tag = "div"


def _open_to_links(code: Element) -> None:
    """Markdown has code in a link, but no link in code."""
    if code.select_one("a"):
        for inner in code.select("code"):
            inner.unwrap()
        for piece in [node for node in code.descendants if isinstance(node, Text) and node.text.strip()]:
            piece.wrap(Element("code"))
        code.unwrap()


def _name_language(code: Element) -> None:
    """Highlighters name it on the `<pre>`, or on one of the two elements around it."""
    element: Node | None = code
    for _ in range(3):
        if not isinstance(element, Element):
            return
        if match := _LANGUAGE.search(element.attr("class") or ""):
            if not code.select_one("code[class*=language-]"):
                named = Element("code", {"class": f"language-{match[1]}"})
                named.extend(list(code.children))
                code.append(named)
            return
        element = element.parent


def _settle_tables(page: Node) -> None:
    """A cell of Markdown is one line, so a table around headings, tables or lines of code becomes blocks."""
    around_blocks: set[Node] = set()
    for block in page.select(f"table, pre, {_HEADINGS}"):
        if block.tag != "pre" or "\n" in block.text.strip():
            above = block.parent
            while above is not None and above not in around_blocks:
                around_blocks.add(above)
                above = above.parent
    for table in page.select("table"):
        sections = [part for part in _elements(table) if part.tag != "caption"]
        rows = [row for section in sections for row in _elements(section) if row.tag == "tr"]
        cells = [cell for row in rows for cell in _elements(row)]
        if table in around_blocks or _is_layout(table, len(rows), len(cells)):
            for part in (table, *_elements(table), *rows, *cells):
                part.tag = "div"
        else:
            _pad_spans(rows, _MOST_PADDING * len(cells))


def _is_layout(table: Element, rows: int, cells: int) -> bool:
    is_columns_of_lists = rows == 1 and table.select_one("ul, ol") is not None
    return cells < 2 or is_columns_of_lists or table.attr("role") == "presentation"


def _elements(parent: Element) -> list[Element]:
    return [child for child in parent.children if isinstance(child, Element)]


def _pad_spans(rows: list[Element], allowance: int) -> None:
    """Put empty cells where a span reaches, so that each value stays under its heading."""
    covered_until: Counter[int] = Counter()
    for number, row in enumerate(rows):
        column = 0
        for cell in _elements(row):
            while allowance > 0 and covered_until[column] > number:
                cell.insert_before(Element("td"))
                column, allowance = column + 1, allowance - 1
            width = min(_take_span(cell, "colspan"), allowance + 1)
            height = _take_span(cell, "rowspan")
            for place in range(width):
                covered_until[column + place] = number + height
                if place:
                    cell.insert_after(Element("td"))
            column, allowance = column + width, allowance - width + 1


def _take_span(cell: Element, name: str) -> int:
    value = (cell.attr(name) or "").strip()
    cell.attrs.pop(name, None)
    return max(1, int(value)) if value.isdecimal() and len(value) < 6 else 1
