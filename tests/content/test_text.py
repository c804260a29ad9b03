import html

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.text import take_text
from tests.pages import document

ARTICLE = "<h1>Bees</h1><p>Open the hive on a warm day.</p>"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a<pre>\n\n  if x:\n\t<b>y</b>  z\n\n  w\n</pre>b  c", "a\n  if x:\n\ty  z\n\n  w\nb c"),
        ("<pre>a<br><br> b</pre>", "a\n\n b"),
        ("<pre><div>a</div><div>  b</div></pre>", "a\n  b"),
        ("<pre><div>a\n</div><div>\n</div><div> b<br></div></pre>", "a\n\n b"),
        ("<pre>a<pre> b</pre> c</pre>d  e", "a\n b\n c\nd e"),
        ("<pre> \n </pre>a", "a"),
    ],
)
def test_preformatted_text_keeps_its_white_space(source, text):
    assert document(source).text == text


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ("<tr><th>a<th>b<th>c<tr><td><td>1 \t 2<td>", "a\tb\tc\n\t1 2\t"),
        ("<tr><td><p>a</p><p>b</p><td>c<br>d", "a b\tc d"),
        ("<tr><td><td> <tr><td>a<td hidden>b<td>c", "a\tc"),
        ("<caption>Birds</caption><tr><td>a<td>b", "Birds\na\tb"),
    ],
)
def test_a_table_row_is_one_line_with_its_empty_cells(rows, text):
    assert document(f"<table>{rows}</table>").text == text


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ("<td>menu<td><h2>Bees</h2><p>Hives", "menu\nBees\nHives"),
        ("<td>menu<td><table><tr><td>a<td>b</table>", "menu\na\tb"),
        ("<td>a<br>b", "a\nb"),
        ("<td>1<td><pre>a\n b</pre>", "1\na\n b"),
        (f"<td>menu<td><p>{'x' * 600}<p>{'y' * 600}", f"menu\n{'x' * 600}\n{'y' * 600}"),
    ],
    ids=["heading", "table", "one cell", "code", "long"],
)
def test_a_row_that_lays_out_the_page_keeps_its_lines(cells, text):
    assert document(f"<table><tr>{cells}</table>").text == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<button>Save</button><button>Cancel</button>", "Save Cancel"),
        ("a<svg><desc>Chart</desc><text>10</text><text>2<tspan>0</tspan></text></svg>b", "a 10 20 b"),
        ("<b>un</b><i>broken</i>", "unbroken"),
        ("<p hidden=until-found>Answer", "Answer"),
    ],
)
def test_labels_are_apart_and_words_are_whole(source, text):
    assert document(source).text == text


@pytest.mark.parametrize(
    ("style", "is_shown"),
    [
        ("color:red; DISPLAY: none !important", False),
        ("visibility:hidden", False),
        ("backface-visibility:hidden; display:none", False),
        ("-webkit-backface-visibility: hidden", True),
        ("--icon-display:none", True),
    ],
)
def test_only_a_style_that_hides_an_element_takes_its_text_away(style, is_shown):
    assert document(f'<div style="{style}">Wren</div>').text == "Wren" * is_shown


@pytest.mark.parametrize(("tag", "text"), [("pre", " a\n  b"), ("tr", "c\t\td")])
def test_an_element_that_is_asked_for_keeps_its_own_layout(tag, text):
    tree = LexborHTMLParser("<pre> a\n  b</pre><table><tr><td>c<td><td>d</table>")
    assert take_text(tree.css_first(tag)) == text


@given(st.lists(st.text("ab \t\n\x00\x1c\x1d\x1e\x1f", max_size=6), min_size=2, max_size=5))
def test_no_text_can_move_a_cell(cells):
    row = "".join(f"<td>{html.escape(cell)}" for cell in ["first", *cells])
    values = [" ".join(cell.replace("\0", "").split()) for cell in cells]
    assert document(f"<table><tr>{row}</table>").text.split("\t") == ["first", *values]


@pytest.mark.parametrize(
    "source",
    [
        f"<main></main><noscript>{ARTICLE}</noscript>",
        f"<body><noscript>You need to enable JavaScript to run this app.</noscript>{ARTICLE}",
        f"{ARTICLE}<noscript><img src=pixel><iframe src=tag>tag</iframe><style>a{{}}</style></noscript>",
        f"{ARTICLE}<noscript>{ARTICLE}</noscript>",
    ],
    ids=["only there", "notice", "tracking", "repeated"],
)
def test_noscript_gives_content_but_no_noise(source):
    assert document(source).text == "Bees\nOpen the hive on a warm day."


def test_a_declarative_shadow_root_is_read_with_its_slots_filled():
    inner = "<x-b><template shadowrootmode=closed><a href=deep>deep</a></template></x-b>"
    shadow = f"<h1><slot name=top>unused</slot></h1>{inner}<p><slot></slot><p><slot name=end>default</slot>"
    page = document(f"<x-a><template shadowrootmode=open>{shadow}</template>light<b slot=top>Bees</b></x-a>")
    assert page.tree.css_first("a[href=deep]")
    assert page.text == "Bees\ndeep\nlight\ndefault"


def test_streamed_segments_take_the_place_of_their_loading_messages():
    source = """
        <!--$?--><template id="B:0"></template><!--$-->Loading<!--/$--><p>Still loading</p><!--/$--><p>End</p>
        <div hidden>Choose your cookies</div>
        <div hidden id="S:0"><h1>Bees</h1>
        <table><tbody><template id="P:a"></template><tr><td>3<td>4</table></div>
        <table hidden><tbody id="S:a"><tr><td>1<td>2</table>
    """
    assert document(f"<body>{source}").text == "Bees\n1\t2\n3\t4\nEnd"


def test_a_segment_that_holds_its_own_placeholder_stays_hidden():
    assert document('a<div hidden id="S:0"><p><template id="B:0"></template>b</div>').text == "a"
