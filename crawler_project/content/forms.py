"""Submitting a form as a browser does (HTML 4.10.22)."""

import re
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode
from w3lib.encoding import resolve_encoding

from crawler_project.content.document import Document
from crawler_project.content.text import squeeze
from crawler_project.urls.resolve import resolve

_NEWLINE = re.compile(r"\r\n|\r|\n")


class _NoFile(str):
    """The value of a file field in which no file is chosen."""


@dataclass(frozen=True, slots=True)
class Submission:
    #: None if the form leads to no http(s) URL.
    url: str | None
    method: str
    content_type: str = ""
    body: bytes = b""


class Form:
    def __init__(self, page: Document, node: LexborNode) -> None:
        self._page, self._node = page, node
        self._controls: list[LexborNode] = []

    @classmethod
    def all_in(cls, page: Document) -> list["Form"]:
        forms = {node.mem_id: cls(page, node) for node in page.tree.css("form")}
        by_id = {form._node.id: form for form in reversed(forms.values())}
        # A form that opens between a table's rows is left empty, yet owns the controls that follow.
        loose: Form | None = None
        for node in page.tree.css("form, input, button, select, textarea"):
            if node.tag == "form":
                is_loose = node.parent is not None and node.parent.tag in ("table", "tbody", "tr")
                loose = forms[node.mem_id] if is_loose else None
            elif "form" in node.attrs:
                if owner := by_id.get(node.attrs.sget("form")):
                    owner._controls.append(node)
            elif owner := next((forms[up.mem_id] for up in _ancestors(node) if up.tag == "form"), loose):
                owner._controls.append(node)
        return list(forms.values())

    def names(self, *, hidden: bool = True) -> list[str]:
        shown = (control for control in self._controls if hidden or _type(control) != "hidden")
        return list(dict.fromkeys(filter(None, (control.attrs.sget("name") for control in shown))))

    def submit(self, values: Mapping[str, str]) -> Submission:
        """With `values` typed in. A button that they name is the one pressed, and otherwise the first."""
        controls = [control for control in self._controls if not _is_disabled(control)]
        buttons = [control for control in controls if _type(control) in ("submit", "image")]
        named = [button for button in buttons if button.attrs.sget("name") in values]
        named.sort(key=lambda button: button.attrs.sget("value") != values[button.attrs.sget("name")])
        pressed = next(iter(named + buttons), None)

        def attribute(name: str) -> str:
            is_own = pressed is not None and f"form{name}" in pressed.attrs
            return pressed.attrs.sget(f"form{name}") if pressed and is_own else self._node.attrs.sget(name)

        labels = [*re.split(r"[\s,]+", self._node.attrs.sget("accept-charset")), self._page.encoding]
        label = next((label for label in labels if resolve_encoding(label)), "utf-8")
        label = "UTF-8" if label.lower().startswith("utf") else label
        entries = list(_entries(controls, pressed, values, label))
        action = attribute("action").strip()
        url = resolve(self._page.base, action, self._page.encoding) if action else self._page.url
        encoding = resolve_encoding(label) or "utf-8"
        if attribute("method").lower() != "post":
            return Submission(url and f"{url.partition('?')[0]}?{_urlencoded(entries, encoding)}", "GET")
        return Submission(url, "POST", *_body(entries, attribute("enctype").lower(), encoding))


def _entries(
    controls: list[LexborNode], pressed: LexborNode | None, values: Mapping[str, str], charset: str
) -> Iterator[tuple[str, str]]:
    """The entry list (HTML 4.10.22.4)."""
    # A box and a hidden field often share a name, to send a value either way.
    typed_into = {control.attrs.sget("name"): control for control in sorted(controls, key=_takes_typing)}
    for control in controls:
        name, kind, value = control.attrs.sget("name"), _type(control), control.attrs.get("value")
        is_pressed = pressed is not None and control.mem_id == pressed.mem_id
        if kind == "image" and is_pressed:
            yield from ((f"{name}.{axis}" if name else axis, "0") for axis in "xy")
        elif not name or kind in ("button", "reset", "image") or (kind == "submit" and not is_pressed):
            continue
        elif name in values and (is_pressed or typed_into[name].mem_id == control.mem_id):
            yield name, values[name]
        elif kind in ("checkbox", "radio"):
            if "checked" in control.attrs and name not in values:
                yield name, (value or "") if "value" in control.attrs else "on"
        elif kind == "select":
            yield from ((name, chosen) for chosen in _chosen(control))
        elif kind == "textarea":
            yield name, control.text()
        elif kind == "file":
            yield name, _NoFile()
        elif kind == "hidden" and name.lower() == "_charset_":
            yield name, charset
        else:
            has_default_label = kind == "submit" and control.tag == "input" and "value" not in control.attrs
            yield name, "Submit" if has_default_label else value or ""


def _takes_typing(control: LexborNode) -> bool:
    return _type(control) != "hidden"


def _type(control: LexborNode) -> str:
    kind = control.attrs.sget("type").lower()
    if control.tag == "button":
        return kind if kind in ("button", "reset") else "submit"
    return kind if control.tag == "input" else control.tag or ""


def _chosen(select: LexborNode) -> list[str]:
    options = select.css("option")
    chosen = [option for option in options if "selected" in option.attrs]
    if "multiple" not in select.attrs:
        chosen = chosen[-1:] or [option for option in options if not _is_disabled(option)][:1]
    return [
        option.attrs.sget("value") if "value" in option.attrs else squeeze(option.text())
        for option in chosen
        if not _is_disabled(option)
    ]


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) is not None:
        yield (node := parent)


def _is_disabled(node: LexborNode) -> bool:
    child = node
    for parent in _ancestors(node):
        if parent.tag in ("fieldset", "optgroup") and "disabled" in parent.attrs and child.tag != "legend":
            return True
        child = parent
    return "disabled" in node.attrs


def _encoded(text: str, encoding: str) -> bytes:
    return _NEWLINE.sub("\r\n", text).encode(encoding, "xmlcharrefreplace")


def _urlencoded(entries: list[tuple[str, str]], encoding: str) -> str:
    pairs = [(_encoded(name, encoding), _encoded(value, encoding)) for name, value in entries]
    return urlencode(pairs, safe="*").replace("~", "%7E")


def _body(entries: list[tuple[str, str]], enctype: str, encoding: str) -> tuple[str, bytes]:
    if enctype == "text/plain":
        return enctype, _encoded("".join(f"{name}={value}\n" for name, value in entries), encoding)
    if enctype != "multipart/form-data":
        return "application/x-www-form-urlencoded", _urlencoded(entries, encoding).encode()
    boundary, parts = f"----FormBoundary{secrets.token_hex(8)}", []
    for name, value in entries:
        quoted = _NEWLINE.sub("%0D%0A", name).replace('"', "%22")
        file = '; filename=""\nContent-Type: application/octet-stream' * isinstance(value, _NoFile)
        parts.append(f'--{boundary}\nContent-Disposition: form-data; name="{quoted}"{file}\n\n{value}\n')
    return f"{enctype}; boundary={boundary}", _encoded(f"{''.join(parts)}--{boundary}--\n", encoding)
