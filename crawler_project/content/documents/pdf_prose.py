"""Lines of a PDF as headings, paragraphs, lists and code. The file only says where each letter goes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby, pairwise
from statistics import median_low

from crawler_project.content.documents.pdf_lines import HYPHEN, Line

# Word draws its bullets from symbol fonts, whose letters are in the private use area.
_BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢➤►▶✓✔❖\uf020-\uf0ff]\u200b? ?(?=\S)|[-–*o] ")
_NUMBER = re.compile(r"\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]\u200b? ")
_SOFT_HYPHEN = re.compile(rf"(?<=[^\W\dA-Z]){HYPHEN}\n(?=[^\W\dA-Z])")
_SENTENCE_END = (".", "!", "?", ":", "。")


@dataclass(frozen=True, slots=True)
class Typography:
    """How a document sets its ordinary text, against which all else stands out."""

    size: float
    leading: float  # From one baseline of a paragraph to the next, in font sizes.
    heading_sizes: list[int]

    @classmethod
    def of(cls, lines: list[Line]) -> "Typography":
        letters: Counter[float] = Counter()
        for line in lines:
            letters[line.size] += 1 if line.monospaced else len(line.text)
        size = letters.most_common(1)[0][0]
        steps = [b.below(a) for a, b in pairwise(lines) if len(a.text) > 40 and b.text[0].islower()]
        leading = median_low([step for step in steps if 0.8 < step < 2.6] or [1.2])
        return cls(size, leading, list({round(other) for other in letters if other > size * 1.12}))

    def is_large(self, line: Line) -> bool:
        return line.size > self.size * 1.12

    def heading_level(self, line: Line) -> int:
        """A line that is only bold ranks below every larger one."""
        return min(1 + sum(size > round(line.size) for size in self.heading_sizes), 6)


def starts_item(text: str) -> bool:
    return bool(_BULLET.match(text) or _NUMBER.match(text))


def has_leader(line: Line) -> bool:
    """Dots lead from an entry to its page number, as in a table of contents."""
    return ". . . ." in line.text or "....." in line.text


def prose_html(lines: list[Line], style: Typography) -> Iterator[str]:
    for is_list, blocks in groupby(_blocks(lines, style), lambda block: _has_bullet(block[0])):
        if is_list:
            yield _list_html(list(blocks))
            continue
        for block in blocks:
            if _is_heading(block, style):
                tag = f"h{style.heading_level(block[0])}"
                yield f"<{tag}>{escape(plain_text(block), quote=False)}</{tag}>"
            elif all(line.monospaced for line in block):
                yield f"<pre>{escape(_code(block), quote=False)}</pre>"
            else:
                yield f"<p>{inline_html(block)}</p>"


def plain_text(lines: list[Line]) -> str:
    return _unwrapped("\n".join(line.text for line in lines))


def inline_html(lines: list[Line]) -> str:
    parts = [line.html for line in lines[:1]]
    for above, line in pairwise(lines):
        parts += ["\n" if _wraps(above, line) else "<br>", line.html]
    return _unwrapped("".join(parts).replace("</b>\n<b>", "\n"))


def _unwrapped(text: str) -> str:
    """Join lines. A hyphen between two small letters is taken to be the typesetter's."""
    if HYPHEN in text:
        text = _SOFT_HYPHEN.sub("", text).replace(f"{HYPHEN}\n", "-").replace(HYPHEN, "-")
    return text.replace("\n", " ")


def _has_bullet(line: Line) -> bool:
    return not line.monospaced and bool(_BULLET.match(line.text))


def _blocks(lines: list[Line], style: Typography) -> list[list[Line]]:
    blocks = [[line] for line in lines[:1]]
    for above, line in pairwise(lines):
        if _same_block(blocks[-1][0], above, line, style):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def _same_block(first: Line, above: Line, line: Line, style: Typography) -> bool:
    step = line.below(above)
    if first.monospaced and above.monospaced and line.monospaced:
        return 0 < step < 3
    if abs(line.size - above.size) > 0.12 * line.size or _has_bullet(line):
        return False
    wraps, ended = _wraps(above, line), above.text.endswith(_SENTENCE_END)
    if step < -1:  # At the top of the next column or page.
        return wraps and not ended and line.text[0].islower()
    if step > style.leading + 0.3:
        return False
    if _has_bullet(first):
        return wraps or line.left > first.left + 2
    if style.is_large(line) or above.bold or line.bold or above.monospaced or line.monospaced:
        return wraps
    # Where paragraphs have no space between them, each starts with an indent.
    return wraps or not (ended and line.left > above.left + line.size / 2)


def _wraps(above: Line, line: Line) -> bool:
    """Whether `above` ended for want of room, and not because its author ended it."""
    goes_on = abs(line.below(above)) < 0.6 and line.left > above.right - 1  # After a superscript, say.
    if goes_on or above.text.endswith(HYPHEN):
        return True
    if starts_item(line.text) or has_leader(above):
        return False
    word = line.spans[0]
    if above.right + (word.right - word.left) + line.size > above.margin:
        return not (word.bold and not above.bold and above.text.endswith(_SENTENCE_END))
    # A column may be narrower than the page.
    justified = abs(above.right - line.right) < 0.5 and not above.text[-1].isdigit() and above.text[-1] != "%"
    return len(above.text) > 25 and not line.monospaced and (justified or word.text[0].islower())


def _is_heading(block: list[Line], style: Typography) -> bool:
    if len(block) > 3 or not (style.is_large(block[0]) or all(line.bold for line in block)):
        return False
    text = plain_text(block)
    if has_leader(block[-1]) or not any(map(str.isalpha, text)):
        return False
    if style.is_large(block[0]):
        return len(text) <= 150
    return block[0].size > style.size * 0.95 and len(text) <= 80 and not text.endswith(".")


def _list_html(items: list[list[Line]]) -> str:
    html: list[str] = []
    indents: list[float] = []
    for first, *rest in items:
        while len(indents) > 1 and first.left < indents[-1] - 4:
            html.append("</li></ul>")
            indents.pop()
        if not indents or indents[-1] + 4 < first.left < indents[-1] + 6 * first.size:
            html.append("<ul>")
            indents.append(first.left)
        else:
            html.append("</li>")
        bullet, *spans = first.spans
        if word := bullet.text[1:].lstrip("\u200b"):
            spans.insert(0, bullet._replace(text=word))
        html.append(f"\n<li>{inline_html([first.part(spans), *rest] if spans else rest)}")
    return "".join(html) + "</li></ul>" * len(indents)


def _code(lines: list[Line]) -> str:
    """Put back the spaces, which the file holds only as distances."""
    left = min(line.left for line in lines)
    rows = []
    for above, line in pairwise([lines[0], *lines]):
        letter = (line.spans[0].right - line.spans[0].left) / len(line.spans[0].text) or line.size
        row = ""
        for span in line.spans:
            column = min(round((span.left - left) / letter), 200)
            row = f"{row} ".ljust(column) + span.text if row else " " * column + span.text
        rows += ["", row] if line.below(above) > 1.9 else [row]
    return "\n".join(rows).replace(HYPHEN, "-")
