"""The text that a browser shows."""

from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

_HIDDEN_TAGS = "script style template noscript title iframe noframes datalist"
_HIDDEN_BY_ATTRIBUTE = (
    "[hidden], [style]:is([style*='display:none' i], [style*='display: none' i], "
    "[style*='visibility:hidden' i], [style*='visibility: hidden' i])"
)
HIDDEN = ", ".join([*_HIDDEN_TAGS.split(), _HIDDEN_BY_ATTRIBUTE])
_BLOCKS = (
    "address article aside blockquote caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header legend li main menu nav ol p section summary table ul"
)
#: Only another of their kind, or the end of a block, can follow these.
_LINE_STARTS = "br hr td th option"
#: The parser lets no NUL into text, so it can mark where lines end.
_BREAK = "\0"


def squeeze(text: str) -> str:
    """Collapse white space."""
    return " ".join(text.split())


def _start_line(node: LexborNode) -> None:
    node.insert_before(b"\0")


def _set_apart(node: LexborNode) -> None:
    node.insert_before(b"\0")
    node.insert_after(b"\0")


def _keep_lines(node: LexborNode) -> None:
    node.replace_with(f"\n{node.text()}\n".replace("\n", _BREAK))


def _edits_by_tag_id() -> dict[int, Callable[[LexborNode], None]]:
    tree = LexborHTMLParser("")
    edits: dict[str, Callable[[LexborNode], None]] = {
        _HIDDEN_TAGS: LexborNode.decompose,
        _BLOCKS: _set_apart,
        _LINE_STARTS: _start_line,
        "pre": _keep_lines,
    }
    return {tree.create_node(tag).tag_id: edit for tags, edit in edits.items() for tag in tags.split()}


# One walk with a look-up is four times as quick as one selector for all these tags.
_EDITS = _edits_by_tag_id()


def take_text(root: LexborNode) -> str:
    """Return the visible text below `root`, one line per block.

    To let lexbor gather the text, this edits the tree: pass a clone if it is needed afterwards.
    """
    for node in reversed(root.css(_HIDDEN_BY_ATTRIBUTE)):
        if node.mem_id != root.mem_id:
            node.decompose()
    below = root.traverse()
    next(below)
    for node in reversed([node for node in below if node.tag_id in _EDITS]):
        _EDITS[node.tag_id](node)
    return "\n".join(filter(None, map(str.strip, squeeze(root.text()).split(_BREAK))))
