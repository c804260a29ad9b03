"""Puts in its place the content that a page sends out of sight, but that visitors do get to see."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from crawler_project.content.text import drop_hidden, tag_ids

#: A page with none of these has nothing to reveal.
CONCEALING = tag_ids("template noscript")
#: React streams late content as `id="S:1"`, for the `<template>` with `id="B:1"` or `id="P:1"`.
_PLACEHOLDER = re.compile(r"(.*)[BP](:[0-9a-f]+)")
_NOTICE = re.compile(r"java\s?script|\bjs\b|\bscript(?:s|ing)\b|browser|navigateur|navegador", re.IGNORECASE)
_LONGEST_NOTICE = 500


def reveal(tree: LexborHTMLParser) -> bool:
    """Place streamed segments, open declarative shadow roots and unwrap `<noscript>`.

    False if the tree is sure to be as it was.
    """
    if (body := tree.body) is None:
        return False
    if templates := tree.tags("template"):
        _place_segments(body, templates)
        _open_shadow_roots(templates.copy())
    return _unwrap_fallbacks(body, tree.tags("noscript")) or bool(templates)


def _place_segments(body: LexborNode, templates: list[LexborNode]) -> None:
    segments = {node.id: node for node in body.css("[hidden][id*='S:'], [hidden] > [id*='S:']")}
    for template in templates:
        match = _PLACEHOLDER.fullmatch(template.id or "")
        if match and (segment := segments.pop(f"{match[1]}S{match[2]}", None)):
            with suppress(SelectolaxError):  # A segment cannot be moved into itself.
                template.insert_before(segment, move=True)
                segment.unwrap(delete_empty=True)
                if match[0].endswith(f"B{match[2]}"):
                    _drop_loading_message(template)


def _drop_loading_message(template: LexborNode) -> None:
    """It runs from the placeholder to `<!--/$-->`, and may hold pairs of such comments."""
    depth = 1
    while depth and (node := template.next):
        if comment := node.comment_content:
            depth += comment.startswith("$") - (comment == "/$")
        node.decompose(recursive=False)


def _open_shadow_roots(templates: list[LexborNode]) -> None:
    while templates:
        template = templates.pop()
        if "shadowrootmode" not in template.attrs or (host := template.parent) is None:
            continue
        shadow = template.template_fragments()[0]
        templates += shadow.css("template")
        slots = {slot.attrs.sget("name"): slot for slot in reversed(shadow.css("slot"))}
        light = [child for child in host.iter(include_text=True) if child.mem_id != template.mem_id]
        for child in list(shadow.iter(include_text=True)):
            template.insert_before(child, move=True)
        template.decompose(recursive=False)
        _fill_slots(slots, light)


def _fill_slots(slots: dict[str, LexborNode], children: list[LexborNode]) -> None:
    """A child with no slot stays where it is: a script may yet give it one."""
    filled = {}
    for child in children:
        name = child.attrs.sget("slot") if child.is_element_node else ""
        if slot := slots.get(name):
            slot.insert_before(child, move=True)
            filled[name] = slot
    for slot in filled.values():
        slot.decompose(recursive=False)


def _unwrap_fallbacks(body: LexborNode, fallbacks: list[LexborNode]) -> bool:
    """Leave hidden those with no text, those that only ask for JavaScript and those that repeat the page."""
    shown, has_unwrapped = None, False
    nested: set[int] = set()
    for fallback in fallbacks:
        if fallback.mem_id in nested:
            continue
        nested.update([node.mem_id for node in fallback.traverse()])
        if not fallback.text(strip=True):
            continue
        pieces = _visible_pieces(fallback)
        length = sum(map(len, pieces))
        if not length or (length < _LONGEST_NOTICE and _NOTICE.search(" ".join(pieces))):
            continue
        if shown is None:
            shown = _visible_pieces(body)
        if sum(map(len, pieces - shown)) > length / 2:
            fallback.unwrap()
            has_unwrapped = True
    return has_unwrapped


def _visible_pieces(node: LexborNode) -> set[str]:
    copy = node.clone()
    drop_hidden(copy)
    return set(copy.text(separator="\0", strip=True).split("\0"))
