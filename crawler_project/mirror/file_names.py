"""File names for URLs that are safe on Linux, macOS and Windows."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import unquote

#: In bytes. With a short `dir`, a whole path stays under Windows' 260 characters.
_LONGEST_NAME = 80
_LONGEST_FOLDER = 110
_UNSAFE = re.compile(r'[<>:"/\\|?*]|[. ]$|^ ')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)", re.IGNORECASE)
_SUFFIX = re.compile(r"(?<=.)\.[A-Za-z\d]{1,8}$")
#: From disk, a browser knows these by their suffix alone.
_NEEDED_SUFFIXES = {
    "text/html": (".html", ".htm"),
    "application/xhtml+xml": (".xhtml",),
    "text/css": (".css",),
    "text/javascript": (".js", ".mjs"),
    "image/svg+xml": (".svg",),
    "application/pdf": (".pdf",),
}
_USUAL_SUFFIXES = {
    "application/json": ".json",
    "application/zip": ".zip",
    "image/gif": ".gif",
    "image/jpeg": ".jpg",
    "image/png": ".png",
    "image/webp": ".webp",
    "text/csv": ".csv",
    "text/plain": ".txt",
}


def file_path(url: str, media_type: str, claim: Callable[[str, str], bool]) -> str:
    """A relative path for `url`, which starts with its host.

    `claim(path, owner)` reserves a folded path for a URL or a folder, or says that another has it.
    """
    address, _, query = url.replace("#", "?").partition("?")  # A route is named like a query.
    host, *folders, name = address.split("/")[2:]
    path = ""
    folders.insert(0, host.replace(":", "+"))
    for index, folder in enumerate(folders):
        deeper = _free(path, _safe(folder), "", "/".join(folders[: index + 1]) + "/", claim) + "/"
        if len(deeper.encode()) > _LONGEST_FOLDER:
            owner = "/".join(folders) + "//"
            path = _free(path, _mark(owner), "", owner, claim) + "/"
            break
        path = deeper
    stem, suffix = _split(_safe(name or "index"), media_type)
    return _free(path, f"{stem}@{_safe(query)}" if query else stem, suffix, url, claim)


def folded(path: str) -> str:
    """What is left of a path on a file system that ignores case and Unicode normalisation."""
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", path).upper().casefold())


@lru_cache(maxsize=1000)  # For the folders.
def _safe(segment: str) -> str:
    if not (text := unquote(segment)).isprintable():
        text = "".join(letter if letter.isprintable() else "_" for letter in text)
    text = _UNSAFE.sub("_", unicodedata.normalize("NFC", text)) or "_"
    return "_" + text if _DEVICE.match(text) else text


def _split(name: str, media_type: str) -> tuple[str, str]:
    suffix = match[0] if (match := _SUFFIX.search(name)) else ""
    needed = _NEEDED_SUFFIXES.get(media_type)
    if needed and suffix.lower() not in needed:
        return name, needed[0]
    return name.removesuffix(suffix), suffix or _USUAL_SUFFIXES.get(media_type, "")


def _free(folder: str, stem: str, suffix: str, owner: str, claim: Callable[[str, str], bool]) -> str:
    """The first to ask gets the plain name; others, and names that are too long, get a mark of their own."""
    name, seed = stem + suffix, owner
    while len(name.encode()) > _LONGEST_NAME or not claim(folded(folder + name), owner):
        seed = _mark(seed)
        name = stem.encode()[: _LONGEST_NAME - len(seed + suffix)].decode(errors="ignore") + seed + suffix
    return folder + name


def _mark(text: str) -> str:
    return "~" + hashlib.sha256(text.encode()).hexdigest()[:8]
