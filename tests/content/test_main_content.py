import json
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.content import main_content
from crawler_project.content.document import Document
from crawler_project.content.documents.pages import as_page
from crawler_project.content.main_content.clues import Clues
from crawler_project.content.main_content.forest import SCALE, Forest
from crawler_project.content.main_content.signs import signs
from tests.documents import docx, paragraph
from tests.pages import document, snapshot

PROSE = [
    "The heron waits at the edge of the marsh until the tide turns, and then it walks out over the mud.",
    "Counts from the last ten winters show that the colony has grown, though slowly and not in every year.",
    "Most nests are in the old willows by the river, where the birds return to the same branch each spring.",
    "Nobody knows where the young go in their first autumn, but a few have been seen far down the coast.",
]
PARAGRAPHS = "".join(f"<p>{line}</p>" for line in PROSE)
COMMENT = "<p>I saw one of these last week near the bridge, and it did not move for an hour. Thank you!</p>"


def links(label, number):
    return "<ul>" + "".join(f"<li><a href=/{n}>{label} {n}</a>" for n in range(number)) + "</ul>"


def with_landmarks(content, latest=5):
    return f"""<title>Herons | Notes</title><header><a href=/>Notes</a><nav>{links("Menu", 6)}</nav></header>
        <main><article>{content}</article><div id=comments><h2>4 comments</h2>{COMMENT * 4}</div></main>
        <aside><h2>Latest posts</h2>{links("A note on waders", latest)}</aside><footer>© Notes</footer>"""


def with_class_names(content, latest=5):
    return f"""<title>Herons | Notes</title><div class=top-menu>{links("Menu", 6)}</div>
        <div class=entry-content>{content}</div>
        <div class=sidebar><h2>Latest posts</h2>{links("A note on waders", latest)}{COMMENT}</div>
        <div class=footer>© Notes</div>"""


@pytest.mark.parametrize("layout", [with_landmarks, with_class_names])
@pytest.mark.parametrize("latest", [3, 60])
@pytest.mark.parametrize(
    "lines", [PROSE, PROSE[:1], ["Closed today."], ["鷺は潮が変わるまで湿地の端で待ちます。"]]
)
def test_a_post_of_any_length_comes_without_what_surrounds_it(layout, latest, lines):
    page = document(layout("<h1>Herons</h1>" + "".join(f"<p>{line}" for line in lines), latest))
    assert page.main_text.splitlines() == ["Herons", *lines]


def test_share_buttons_and_related_posts_within_the_article_are_left_out():
    clutter = f"""<div class=share-buttons><a href=/s>Share on Facebook</a> <a href=/t>Tweet</a></div>
        <div class=related-posts><h3>You may also like</h3>{links("Another note on waders", 4)}</div>"""
    page = document(with_landmarks(f"<h1>Herons</h1><div class=entry-content>{PARAGRAPHS}</div>{clutter}"))
    assert page.main_text.splitlines() == ["Herons", *PROSE]


def test_short_lines_tables_and_lists_between_paragraphs_are_kept():
    between = "<h2>Prices</h2><p>$5</p><table><tr><td>a<td><td>1</table><ul><li>Red<li>Blue</ul>"
    page = document(with_landmarks(f"<h1>Herons</h1><p>{PROSE[0]}</p>{between}{PARAGRAPHS}"))
    assert page.main_text.splitlines() == [
        "Herons",
        PROSE[0],
        "Prices",
        "$5",
        "a\t\t1",
        "Red",
        "Blue",
        *PROSE,
    ]


def test_a_manual_keeps_its_code_and_references_but_not_its_anchors():
    manual = f"""<h1>Herons<a href=#top>¶</a></h1>{PARAGRAPHS}<section id=navigation><h2>Navigation</h2>
        <pre>if x:\n    y()</pre></section><h2>See also</h2><p><a href=/egrets>egrets</a>"""
    expected = ["Herons", *PROSE, "Navigation", "if x:", "    y()", "See also", "egrets"]
    assert document(with_landmarks(manual)).main_text.splitlines() == expected


@pytest.mark.parametrize("layout", [with_landmarks, with_class_names])
@pytest.mark.parametrize("introduction", [[], PROSE[:1]])
def test_a_listing_keeps_its_links(layout, introduction):
    page = document(
        layout("<h1>Herons</h1>" + "".join(f"<p>{p}</p>" for p in introduction) + links("Site", 30))
    )
    assert page.main_text.splitlines() == ["Herons", *introduction, *(f"Site {n}" for n in range(30))]


def test_the_posts_of_a_forum_are_its_content():
    posts = "".join(f"<article><div class=post-body><p>{line}</div></article>" for line in PROSE)
    assert document(f"<h1>Herons?</h1><div id=comments>{posts}</div>").main_text.splitlines()[1:] == PROSE


def test_a_menu_that_is_left_open_does_not_take_the_content_with_it():
    assert PROSE[0] in document(f"<nav>{links('Menu', 3)}<div><h1>Herons</h1>{PARAGRAPHS}").main_text


def test_all_of_a_word_file_is_main_content():
    lines = ["Home", "Share this", *PROSE, "© Notes. All rights reserved."]
    page = Document(as_page(snapshot(docx(*map(paragraph, lines)))))
    assert page.main_text.splitlines() == lines


def test_the_other_readers_of_a_page_see_all_of_it():
    page = document(with_landmarks(f"<h1>Herons</h1>{PARAGRAPHS}"))
    before = page.tree.html
    assert PROSE[0] in page.main_text
    assert page.markdown == "\n\n".join(["# Herons", *PROSE])
    assert page.tree.html == before


@pytest.mark.parametrize(
    "opening", ["<div>", "<div>x", "<ul><li>x", "<table><td>x", "<span><h1>", "<pre>x\n"]
)
def test_text_is_found_thousands_of_levels_down(opening):
    page = document(opening * 2000 + PROSE[0])
    assert PROSE[0] in page.main_text
    assert PROSE[0] in page.markdown


TAGS = "nav main aside footer header h1 h2 p div ul li table td pre svg select figure noscript button a"
SOUP = [f"<{slash}{tag}>" for tag in TAGS.split() for slash in ("", "/")] + ["word", "¶", "&nbsp;"] * 4
SOUP += ["<a href=#>", "<b class=sr-only>", "<p hidden>", "<div role=main>", "<div id=comments>", PROSE[0]]


@given(st.lists(st.sampled_from(SOUP), max_size=25).map(" ".join))
def test_a_page_with_text_has_main_text_and_no_words_but_its_own(source):
    page = document(source)
    main, whole = page.main_text, page.text
    assert bool(main) == bool(whole)
    assert set(main.split()) <= set(whole.split())


def test_the_shipped_model_was_fitted_to_as_many_signs_as_the_code_gives():
    fitted = json.loads(files(main_content).joinpath("model.json").read_bytes())
    blocks = main_content.candidates(document(PARAGRAPHS).tree.body)
    Clues(fitted["clues"]).guess(blocks)
    of_page, [(_, own, of_parent), *_] = signs(blocks, "")
    assert len(of_page + of_parent + own) == fitted["signs"]


TREES = st.recursive(
    st.integers(-99, 99),
    lambda below: st.tuples(st.integers(0, 2), st.integers(0, 4), below, below).map(list),
    max_leaves=8,
)


@given(st.lists(TREES, min_size=1, max_size=5), st.lists(st.integers(-1, 5), min_size=3, max_size=3))
def test_the_forest_adds_up_the_leaves_that_a_walk_down_each_tree_reaches(trees, values):
    def walk(tree):
        return tree if isinstance(tree, int) else walk(tree[2] if values[tree[0]] <= tree[1] else tree[3])

    forest = Forest(trees, 3)
    leaves = forest.leaves(values[:1]) & forest.leaves(values[1:], 1)
    assert forest.log_odds(leaves) == sum(map(walk, trees)) / SCALE
