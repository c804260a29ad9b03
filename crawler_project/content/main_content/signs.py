"""The numbers by which the forest judges a block: its own, its neighbours' and those of the page.

After a change here, in `clues` or in `blocks`, train the model again: see `benchmarks/content`.
"""

from collections import Counter

from crawler_project.content.main_content.blocks import Block

_KINDS = (
    "p",
    "pre blockquote",
    "ul ol dl",
    "table",
    "li dd dt",
    "td th",
    "figcaption figure",
    "h1",
    "h2",
    "h3 h4 h5 h6",
)
_KIND = {tag: kind for kind, tags in enumerate(_KINDS, 1) for tag in tags.split()}
_HEADLINE = _KIND["h1"]
#: With a first guess below this, a block is not worth a second look.
_HOPELESS = 0.03

Signs = tuple[float, ...]


def headline(texts: list[Block], title: str) -> Block | None:
    """The heading that is most like the page's `<title>`."""
    title_words = set(title.lower().split())

    def likeness(block: Block) -> float:
        words = block.text.lower().split()
        shared = len(title_words.intersection(words)) / (len(words) + 1)
        return shared + 0.6 * (block.tag == "h1") + 0.3 * block.guess

    return max((block for block in texts if block.tag in ("h1", "h2")), key=likeness, default=None)


def signs(blocks: list[Block], title: str) -> tuple[Signs, list[tuple[Block, Signs, Signs]]]:
    """Those of the page; then each block that stands a chance, with its own signs and those of its parent.

    "Content" is the number of characters that the first guess takes for main content.
    """
    root = blocks[0]
    texts = [block for block in blocks if block.text]
    core, near_core = _weigh(blocks)
    content = root.content
    kinship = _kinship(blocks, core)
    top = headline(texts, title)
    before_top = sum([block.guess * len(block.text) for block in texts[: texts.index(top)]]) if top else 1e6
    page = (
        min(root.size, 20_000),
        min(content, 10_000),
        content / root.size,
        core.content / content,
        near_core / content,
        core.links / core.size,
        len(set(title.lower().split()).intersection(top.text.lower().split())) if top else -1,
    )
    copies = Counter([block.text for block in texts])
    guesses = [0.0, 0.0, *[block.guess for block in texts], 0.0, 0.0]
    seen: set[str] = set()
    heading, before = root, 0.0
    of_parents: dict[Block, Signs] = {}
    rows: list[tuple[Block, Signs, Signs]] = []
    for place, block in enumerate(texts):
        text, kind = block.text, _KIND.get(block.tag, 0.0)
        if block.guess > _HOPELESS:
            parent = block.parent or root
            if parent not in of_parents:
                of_parents[parent] = _of_parent(parent, content) + kinship[parent]
            own = (
                kind,
                len(text),
                block.own_links / len(text),
                text[-1] in '.!?。"”',
                copies[text] + (text in seen) / 2,
                block.guess,
                block.wording,
                block.hint,
                block.path_hint,
                block.worst_hint,
                guesses[place] + guesses[place + 1],
                guesses[place + 3] + guesses[place + 4],
                heading.guess,
                before / content,
                min(before - before_top, 2000),
            )
            rows.append((block, own, of_parents[parent]))
        seen.add(text)
        before += block.guess * len(text)
        if kind >= _HEADLINE:
            heading = block
    return page, rows


def _of_parent(parent: Block, content: float) -> Signs:
    outer = parent.parent or parent
    return (
        parent.size,
        parent.links / parent.size,
        parent.content / parent.size,
        parent.content / content,
        parent.size / parent.lines,
        parent.children,
        parent.best_hint,
        outer.size,
        outer.links / outer.size,
        outer.content / outer.size,
        outer.content / content,
    )


def _weigh(blocks: list[Block]) -> tuple[Block, float]:
    """Set each block's `content`. Return the core, which has the most of it close below, and how much."""
    close = dict.fromkeys(blocks, 0.0)
    for block in blocks:
        block.content = own = block.guess * len(block.text)
        if own:
            parent = block.parent or block
            close[parent] += own
            close[parent.parent or parent] += own / 2
    for block in reversed(blocks):
        if block.parent:
            block.parent.content += block.content
    core = max(close, key=close.__getitem__)
    return core, close[core]


def _kinship(blocks: list[Block], core: Block) -> dict[Block, Signs]:
    """Where each block's lineage meets the core's.

    That is so many steps above the core, in a block with such a share of the content, which may be the
    smallest to hold three quarters of it or one below that.
    """
    kinship: dict[Block, Signs] = {}
    is_within = True
    for steps, above in enumerate(core.lineage()):
        share = above.content / blocks[0].content
        kinship[above] = (steps, share, is_within)
        is_within = share < 0.75
    for block in blocks:
        if block.children and block.parent and block not in kinship:
            kinship[block] = kinship[block.parent]
    return kinship
