"""The text that a browser shows."""

from selectolax.lexbor import LexborNode

HIDDEN = (
    "script, style, template, noscript, title, iframe, noframes, datalist, [hidden], "
    "[style*='display:none' i], [style*='display: none' i], "
    "[style*='visibility:hidden' i], [style*='visibility: hidden' i]"
)
BLOCKS = (
    "address, article, aside, blockquote, br, caption, center, dd, details, dialog, div, dl, dt, "
    "fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li, "
    "main, menu, nav, ol, option, p, pre, section, summary, table, td, th, ul"
)
_BREAK = "\u2029"  # PARAGRAPH SEPARATOR


def squeeze(text: str) -> str:
    """Collapse white space."""
    return " ".join(text.split())


def take_text(root: LexborNode) -> str:
    """Return the visible text below `root`, one line per block.

    To let lexbor do the walking, this edits the tree: pass a clone if it is needed afterwards.
    """
    for node in reversed(root.css(HIDDEN)):
        if node.mem_id != root.mem_id:
            node.decompose()
    for node in root.css(BLOCKS):
        if node.mem_id != root.mem_id:
            node.insert_before(_BREAK)
            node.insert_after(_BREAK)
    for node in reversed(root.css("pre")):
        node.replace_with(node.text().replace("\n", _BREAK))
    return "\n".join(filter(None, map(squeeze, root.text().split(_BREAK))))
