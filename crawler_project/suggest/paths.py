"""Ways to name an element, each with the risk that it fails on the site's other pages.

A risk is a rough number. Near 1 is what the author wrote to say what a thing is, near 4 is a class that
only styles it, and from 6 up it is a count of neighbours, which changes with every optional line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, takewhile

from lxml import etree

from crawler_project.content.selectors import Element

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PROPERTIES = ("itemprop", "property", "data-testid", "data-test", "data-field", "name", "rel", "data-label")
#: Names that say which page or record this is, or what state it is in: "post-40", "tag-wren", "odd".
_PARTICULAR = re.compile(
    r"(?:^|[-_])\d+$|^[a-z]+\d{3,}$|[-_]\d{3}"
    r"|^(?:category|tag|author|status|format|is|has|product_cat|product_tag)-(?!title|name|head|link|list|label)"
    r"|(?:^|[-_])(?:odd|even|alt|first|last|active|current|selected|instock|outofstock)$",
    re.IGNORECASE,
)
#: Names that only style a thing, as utility classes do, or that a build tool made up: "mt-auto", "ljiPrI".
_STYLING = re.compile(
    r"^(?:[mp][trblxy]?|[uwhd]|col|text|font|f[sw]|bg|flex|grid|gap|border|items|justify|align|float|pull"
    r"|rounded|leading|object|sr|hidden|css|sc|jsx)-"
    r"|^(?:row|col|flex|grid|block|container|wrapper|inner|clearfix|left|right|center|bold|small|[a-z]{1,2})\d*$"
    r"|\d[A-Za-z]+\d|[a-z]\d+[A-Za-z]|[a-z][A-Z][a-z]?[A-Z]"
)
_TAG_RISKS = {
    "h1": 1.5,
    "title": 3,
    "main": 2,
    "article": 2.5,
    "time": 2.5,
    "address": 2.5,
    "h2": 3.5,
    "h3": 3.5,
}
_ANY_TAG, _POSITION_RISK = 4.5, 5.0
_ANCESTORS = 8


@dataclass(frozen=True, slots=True)
class Path:
    risk: float
    xpath: str
    css: str | None = None  # Friendlier, where CSS can say it.

    @property
    def selector(self) -> str:
        return self.css or self.xpath

    @property
    def is_first_of_many(self) -> bool:
        return self.xpath.startswith("(")

    def compiled(self) -> etree.XPath:
        """has-class() and // read well, but thousands of trials need their quick equivalents."""
        native = r'@class and contains(concat(" ", normalize-space(@class), " "), " \1 ")'
        return etree.XPath(
            re.sub(r'has-class\("([\w-]+)"\)', native, self.xpath).replace("//", "/descendant::")
        )

    def then(self, step: "Path", *, child: bool, risk: float = 0) -> "Path":
        css = self.css and step.css and f"{self.css} {'> ' * child}{step.css}"
        return Path(self.risk + step.risk + risk, f"{self.xpath}{'/' if child else '//'}{step.xpath}", css)

    def riskier(self, risk: float) -> "Path":
        return Path(self.risk + risk, self.xpath, self.css)


def literal(text: str) -> str:
    """Quote a text for XPath 1.0, which has no escapes."""
    if '"' not in text:
        return f'"{text}"'
    if "'" not in text:
        return f"'{text}'"
    return "concat({})".format(""", '"', """.join(f'"{part}"' for part in text.split('"')))


def words(name: str) -> set[str]:
    return {word.lower() for word in _WORDS.findall(name)}


def tag_of(element: Element) -> str:
    return str(element.tag) if _NAME.fullmatch(element.tag) else "*"


def classes(element: Element) -> list[str]:
    """Return the classes that the element's like would have too."""
    names = (element.get("class") or "").split()
    return [name for name in names if _NAME.fullmatch(name) and not _PARTICULAR.search(name)][:8]


def is_styling(name: str) -> bool:
    return bool(_STYLING.search(name))


def steps(element: Element, name: str = "", value: str = "") -> list[Path]:
    """Return the tests that the element passes, safest first. `name` and `value` are those of the field."""
    tag, wanted, given = tag_of(element), words(name), words(value)

    def risk(base: float, text: str) -> float:
        said = words(text)
        if said & wanted:
            return base - 1
        # "class=in-stock" on the value "In stock" will change with it.
        return base + 4 * bool(said and given and (said <= given or given <= said)) + 2 * is_styling(text)

    found = [Path(_TAG_RISKS.get(tag, _ANY_TAG), tag, tag)]
    for attribute in _PROPERTIES:
        text = element.get(attribute) or ""
        if re.fullmatch(r"[A-Za-z][\w :.-]{0,40}", text, re.ASCII) and not _PARTICULAR.search(text):
            base = 1.2 if attribute in ("itemprop", "property") else 2.2
            found.append(
                Path(risk(base, text), f'{tag}[@{attribute}="{text}"]', f'{tag}[{attribute}="{text}"]')
            )
    if _NAME.fullmatch(text := element.get("id") or "") and not _PARTICULAR.search(text):
        is_slug = any(word in text.lower() for word in _subject(element.getroottree().getroot()))
        found.append(Path(risk(6 if is_slug else 1.8, text), f'{tag}[@id="{text}"]', f"#{text}"))
    found += [Path(risk(2, c), f'{tag}[has-class("{c}")]', f"{tag}.{c}") for c in classes(element)]
    return sorted(found, key=lambda step: step.risk)


@lru_cache(maxsize=1)
def _subject(root: Element) -> list[str]:
    """Return the first word of the title and heading. An ID with it, "module-csv", is on no other page."""
    openings = (re.search(r"[a-z]{3,}", root.xpath(f"string(//{tag})").lower()) for tag in ("title", "h1"))
    return [word[0] for word in openings if word]


def position(element: Element) -> Path:
    """Count the element among the siblings of its tag. To be the first is safer than to be the fifth."""
    tag = tag_of(element)
    place = 1 + sum(1 for _ in element.itersiblings(tag, preceding=True))
    css = None if tag == "*" else f"{tag}:nth-of-type({place})"
    return Path(0.5 if place == 1 else 1.5 + min(place, 10) / 5, f"{tag}[{place}]", css)


def descent(start: Path, ancestor: Element, element: Element) -> Path:
    """Go down from `ancestor`, which `start` names, child by child."""
    chain = []
    while element is not ancestor:
        chain.append(element)
        element = element.getparent()
    for child in reversed(chain):
        tag = tag_of(child)
        alone = len(list(islice(child.getparent().iterchildren(tag), 2))) == 1
        start = start.then(Path(0.3, tag, tag) if alone else position(child), child=True)
    return start


def paths(element: Element, scope: Element, name: str = "", value: str = "") -> Iterator[Path]:
    """Yield selectors, relative to `scope`, that match the element. Many match others too."""
    anywhere = "//" if scope.getparent() is None else ".//"
    if element is scope:
        yield Path(1, ".")
        return
    own = steps(element, name, value)[:4]
    yield from (Path(step.risk, anywhere + step.xpath, step.css) for step in own)
    ancestors = list(islice(takewhile(lambda node: node is not scope, element.iterancestors()), 40))
    # Far ancestors are of use only if they have a name.
    ancestors[_ANCESTORS:] = [node for node in ancestors[_ANCESTORS:] if node.get("id")]
    for distance, ancestor in enumerate(ancestors):
        for step in steps(ancestor, name, value)[:3]:
            start = Path(step.risk + distance / 10, anywhere + step.xpath, step.css)
            for last in own:
                if min(step.risk, last.risk) >= _ANY_TAG and distance:
                    continue
                # Of two names, the second only has to tell the element from its neighbours.
                risk = 0.5 - 0.75 * max(start.risk, last.risk)
                yield start.then(last, child=False, risk=risk + 0.5)
                if not distance:
                    yield start.then(last, child=True, risk=risk + 0.6)
            yield descent(start, ancestor, element).riskier(2)
    top = Path(_POSITION_RISK, "/html", "html") if anywhere == "//" else Path(_POSITION_RISK - 2, ".", " ")
    by_position = descent(top, scope, element)
    yield Path(by_position.risk, by_position.xpath, by_position.css and by_position.css.strip())
