"""What a page says of its own parts: HTML's landmarks, and the ids that stood for them before."""

from collections import defaultdict

from selectolax.lexbor import LexborNode

from crawler_project.content.text import ancestry, tag_ids

_TAGS = tag_ids("main h1 article header aside nav footer dialog")
#: The tag that a role or an id stands for.
_ROLES = {
    "main": "main",
    "banner": "header",
    "complementary": "aside",
    "navigation": "nav",
    "search": "nav",
    "contentinfo": "footer",
    "dialog": "dialog",
    "alertdialog": "dialog",
}
_IDS = {
    "header": "header",
    "sidebar": "aside",
    "secondary": "aside",
    "nav": "nav",
    "navigation": "nav",
    "footer": "footer",
    "comments": "comments",
}
#: Sidebars and footers, as most themes name them.
_BY_CLASS = "div:is(.sidebar, .widget-area, .footer, .site-footer)"
#: A `<main>` with less of the page's text than this is in the wrong place.
_LEAST_SHARE, _LEAST_SHARE_WITH_HEADLINE = 0.15, 0.02


def narrow(body: LexborNode) -> LexborNode:
    """Remove menus, sidebars and footers from the tree, and return the element that holds the content.

    They then have no say in the choice, so a new item in a sidebar changes nothing.
    """
    found = _landmarks(body)
    # A landmark that was left open, or is misused, has the content inside it.
    spared = ancestry(found["main"] + found["h1"])
    banners = [node for node in found["header"] if _is_banner(node)]
    sidebars = [node for node in found["aside"] if not _is_note(node)]
    # Comments follow an article. In a forum, they are all there is.
    around_article = ancestry(found["article"][:1])
    comments = [node for node in found["comments"] if around_article and node.mem_id not in around_article]
    for node in found["nav"] + found["footer"] + found["dialog"] + banners + sidebars + comments:
        if node.mem_id not in spared:
            node.decompose(False)
    return _main(body, found["main"], found["h1"]) or body


def _landmarks(body: LexborNode) -> dict[str | None, list[LexborNode]]:
    found = defaultdict(list)
    for node in [node for node in body.traverse() if node.tag_id in _TAGS]:
        found[node.tag].append(node)
    for node in body.css("[role], div[id], section[id]"):
        kind = _ROLES.get(node.attrs.sget("role")) or _IDS.get(node.id or "")
        if kind and kind != node.tag and node.mem_id != body.mem_id and not _is_section(node):
            found[kind].append(node)
    found["footer"] += body.css(_BY_CLASS)
    return found


def _is_section(node: LexborNode) -> bool:
    """A manual names its sections after their headings, and one may be about navigation."""
    attributes = node.attributes
    return attributes.get("class") == "section" or (node.tag == "section" and attributes.keys() == {"id"})


def _is_banner(header: LexborNode) -> bool:
    """A `<header>` is the site's at the top of the tree. Further down, it may open an article."""
    parent = header.parent
    if parent and parent.tag == "div":
        parent = parent.parent
    return header.tag != "header" or (parent is not None and parent.tag == "body")


def _is_note(aside: LexborNode) -> bool:
    """Manuals set footnotes and warnings in an `<aside>`, among the paragraphs."""
    before = aside.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return "note" in aside.attrs.sget("class") or (before is not None and before.tag in ("p", "pre"))


def _main(body: LexborNode, mains: list[LexborNode], headlines: list[LexborNode]) -> LexborNode | None:
    """The one `<main>` that has any others inside it. The page's only headline is moved into it."""
    if not mains or not (first := mains[0].first_child):
        return None
    main = mains[0]
    if len(mains) > 1 and len({node.mem_id for node in main.css("main, [role=main]")}) < len(mains):
        return None
    has_headline = main.mem_id in ancestry(headlines)
    least = _LEAST_SHARE_WITH_HEADLINE if has_headline else _LEAST_SHARE
    if len(main.text(skip_empty=True)) <= least * len(body.text(skip_empty=True)):
        return None
    if not has_headline and len(headlines) == 1 and headlines[0].mem_id not in ancestry([main]):
        first.insert_before(headlines[0])
    return main
