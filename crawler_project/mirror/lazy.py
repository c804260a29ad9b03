"""Images that a script loads late. Each library has its own attribute, so the value has to tell."""

import re

from crawler_project.mirror.markup import IMAGE_URL, Tag

_MEDIA_TAGS = (b"img", b"source", b"video", b"audio", b"iframe")
_STANDARD = rb"alt|class|crossorigin|id|integrity|longdesc|name|on\w+|poster|src|srcdoc|srcset|style|title"
_OWN_ATTRIBUTE = re.compile(rb"(?!(?:%s)$)[\w-]+" % _STANDARD)
_IMAGE = re.compile(IMAGE_URL, re.IGNORECASE | re.VERBOSE)
_PATH = re.compile(rb"\s*(?:https?:|\.{0,2}/)\S+\s*")
#: More follows a file's name: it is a list or a caption, which one URL must not replace.
_SEVERAL = re.compile(rb"\.(?:jpe?g|png|gif|svg|webp|avif)[\s,;|]++[^)]", re.IGNORECASE)
#: What a script moves to `src` or `srcset`, whatever stands there.
_SOURCE_NAME = re.compile(rb"(?:data-)?(?:src|original|.*lazy.*?)(?:-?set)?")
_IMAGE_NAME = re.compile(rb"src|bg|background|image|img|lazy|poster|thumb")
_PLACEHOLDER = re.compile(
    rb"""\A\s*(?:\Z|\#|data:|about:) | \.(?:gif|svg)\Z
    | (?:1x1|blank|dummy|empty|gr[ae]y|lazy|loader|loading|pixel|placeholder|spacer|transparent)[^/]*\Z""",
    re.IGNORECASE | re.VERBOSE,
)


def lazy_attributes(tag: Tag) -> list[bytes]:
    """The attributes that hold a URL for a script to load, the likeliest first."""
    is_media = tag.name in _MEDIA_TAGS
    names = [name for name in tag.attributes if name.startswith(b"data-") or is_media]
    if not names:
        return names
    found = [
        name
        for name in names
        if _OWN_ATTRIBUTE.fullmatch(name) and _holds_url(name, tag.value(name), is_media)
    ]
    return sorted(found, key=lambda name: (not _SOURCE_NAME.fullmatch(name), is_srcset(name), name))


def _holds_url(name: bytes, value: bytes, is_media: bool) -> bool:
    if b"{" in value or (_SEVERAL.search(value) and not is_srcset(name)):  # A brace marks a template or JSON.
        return False
    if _IMAGE.match(value):
        return is_media or b"/" in value or bool(_IMAGE_NAME.search(name))
    has_image_name = _SOURCE_NAME.fullmatch(name) or _IMAGE_NAME.search(name)
    return is_media and bool(
        name == b"data-src" or b"srcset" in name or (has_image_name and _PATH.fullmatch(value))
    )


def is_srcset(name: bytes) -> bool:
    return b"srcset" in name or name.endswith((b"-set", b"bgset"))


def takes_place_of(name: bytes, source: bytes) -> bool:
    """Is the attribute `name` what a reader gets to see, and `source` only a stand-in for it?"""
    return bool(_SOURCE_NAME.fullmatch(name)) or is_placeholder(source)


def is_placeholder(source: bytes) -> bool:
    return bool(_PLACEHOLDER.search(source[:200]))
