from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.fields import Fields, SelectablePage
from crawler_project.suggest.examples import NotOnPage, suggest
from crawler_project.suggest.listings import listings
from crawler_project.suggest.places import Finder

BIRDS = [
    ("Fairy wren", "$12.00"),
    ("Grey heron", "$7.50"),
    ("Reed warbler", "$9.95"),
    ("Black swan", "$30.00"),
]


def page(html):
    return SelectablePage(LexborHTMLParser(html), "http://site.test/shop/")


def rows(suggestion, html):
    return Fields(suggestion.fields, suggestion.each).rows_of(page(html))


@pytest.mark.parametrize(
    ("template", "extra"),
    [
        ("<table>{extra}<tr><th>Code<td>{value}<tr><th>Pages<td>9", "<tr><th>Series<td>Birds"),
        ("<table>{extra}<tr><td>Code:&nbsp;<td><a>{value}</a><tr><td>Pages:<td>9", "<tr><td>Series:<td>B"),
        ("<dl>{extra}<dt>Code<dd>{value}<dt>Pages<dd>9", "<dt>Series<dd>Birds"),
        ("<p>{extra}<b>ISBN:</b> {value}<br><b>Pages:</b> 9", "<b>Series:</b> Birds<br>"),
        ("<p>{extra}ISBN: <i>{value}</i><br>Pages: <i>9</i>", "Series: <i>Birds</i><br>"),
        ("<ul>{extra}<li>ISBN: {value} (paper)<li>Pages: 9<li>Year: 2020", "<li>Series: Birds"),
        (
            '<ul>{extra}<li><b>Author\'s "no":</b> {value}<li><b>Pages:</b> 9<li><b>Year:</b> 1',
            "<li><b>S:</b> B",
        ),
        ("<div>{extra}<span class='mt-2 sku'>{value}</span><span class=mt-2>9</span>", "<span>New</span>"),
        ("<div>{extra}<span itemprop=isbn>{value}</span><span>9</span>", "<span>New</span>"),
        (
            "<div id=post-{value} class=entry>{extra}<h1>{value}</h1></div><aside><h3>A1-77</h3>",
            "<h2>New</h2>",
        ),
        (
            "<meta property=og:isbn content={value}>{extra}<meta property=og:type content=book>",
            "<meta name=a>",
        ),
        ("<ul class=recent><li><a>A1-77</a><li><a>B</a><li><a>C</a></ul>{extra}<h1>{value}</h1>", "<p>New"),
    ],
)
def test_a_selector_holds_on_a_page_with_another_value_and_one_more_line(template, extra):
    suggestion = suggest(page(template.format(value="A1-77", extra="")), {"code": "A1-77"})
    assert suggestion.each is None
    assert rows(suggestion, template.format(value="B2-88", extra=extra)) == [{"code": "B2-88"}]


def test_an_id_made_from_the_title_is_not_relied_on():
    html = "<title>{0}</title><div id=about-{0} class=entry><p>{1}</div><p>Footer"
    suggestion = suggest(page(html.format("wrens", "Small")), {"size": "Small"})
    assert rows(suggestion, html.format("emus", "Large")) == [{"size": "Large"}]


def test_a_menu_above_and_below_is_no_listing():
    html = "<div class=links><a class=back>Emus</a> <a class=on>Owls</a></div>" * 2
    assert suggest(page(html), {"previous": "Emus", "following": "Owls"}).each is None


def test_a_class_that_is_the_value_is_not_relied_on():
    suggestion = suggest(page("<p class='in-stock availability'>In stock<p>Other"), {"state": "In stock"})
    assert rows(suggestion, "<p>New<p class='sold-out availability'>Sold out") == [{"state": "Sold out"}]


@pytest.mark.parametrize(
    ("html", "typed", "value"),
    [
        ("<p class=a>The wren’s  song", "the Wren's song", "The wren’s song"),
        ("<p class=a><sup>$</sup>12<small>.00</small>", "$12.00", "$12.00"),
        ("<p><a class=a href=item>More</a>", "http://site.test/shop/item", "http://site.test/shop/item"),
        ("<p><img src=a.png>", "a.png", "http://site.test/shop/a.png"),
        ("<p>No \x1b 12 \x1b<p class=a>12", "12", "12"),
        ("<p>By Ada<p>Tags: <a>wren</a>, <a>song</a>", "wren, song", "wren, song"),
        ("<p id=a>12<div id=a>13", "12", "12"),
        ("<p class=a>Price: $1,200.00 each", "1,200.00", "1,200.00"),
    ],
)
def test_a_value_is_found_as_people_type_it(html, typed, value):
    assert rows(suggest(page(html), {"x": typed}), html) == [{"x": value}]


LISTINGS = [
    ("<ul>{}</ul>", "<li id=item{n}><h2><a href={n}>{name}</a></h2><span class=cost>{price}</span>"),
    ("<table><tr><th>Name<th>Price{}</table>", "<tr><td>{name}<td>{price}"),
    (
        "<table>{}</table>",
        "<tr class=story><td><a href={n}>{name}</a><tr><td><i class=cost>{price}</i><tr class=gap>",
    ),
    ("<dl>{}</dl>", "<dt>{name}<dd>{price}"),
    ("<main>{}</main>", "<h3>{name}</h3><p>{price}</p>"),
    (
        "<div class=row>{}</div>",
        "<div class='card post-{n}'><b>{name}</b><p><b>Price:</b> {price}</div>{row}",
    ),
    ("<div>{}</div>", "<div><span itemprop=name>{name}</span> <span itemprop=price>{price}</span></div>"),
]


def listing(frame, record, birds=BIRDS):
    records = (
        record.format(n=n, name=name, price=price, row="</div><div class=row>" * (n % 2))
        for n, (name, price) in enumerate(birds)
    )
    menu = "<nav><ul><li><a href=/>Home</a><li><a href=a>About</a><li><a href=b>Shop</a></ul></nav>"
    return f"{menu}<h1>Birds</h1>" + frame.format("".join(records))


@pytest.mark.parametrize("shown", [0, 2])
@pytest.mark.parametrize(("frame", "record"), LISTINGS)
def test_values_of_one_record_give_a_row_for_each(frame, record, shown):
    name, price = BIRDS[shown]
    suggestion = suggest(page(listing(frame, record)), {"name": name, "price": price, "list": "Birds"})
    others = [("Emu", "$1.00"), *BIRDS[::-1]]
    assert rows(suggestion, listing(frame, record, others)) == [
        {"name": name, "price": price, "list": "Birds"} for name, price in others
    ]


@pytest.mark.parametrize(("frame", "record"), LISTINGS[:4])
def test_one_value_of_a_record_is_enough(frame, record):
    html = listing(frame, record)
    assert rows(suggest(page(html), {"name": "Fairy wren"}), html) == [{"name": name} for name, _ in BIRDS]


def test_the_sections_of_one_page_are_not_records():
    sections = [("Weight", "9 g", "Length", "14 cm"), ("Call", "Trill", "Nest", "Dome"), ("A", "1", "B", "2")]
    html = "".join(
        "<div class=part><dl><dt>{}<dd>{}<dt>{}<dd>{}</dl></div>".format(*part) for part in sections
    )
    assert suggest(page(html), {"weight": "9 g", "length": "14 cm"}).each is None


def test_missing_values_are_named_and_the_nearest_text_is_known():
    shown = page("<h1>Note 40</h1><p>It costs $1,200.00 today<script>show('Note 99')</script>")
    with pytest.raises(NotOnPage) as raised:
        suggest(shown, {"title": "Note 40", "price": "$1200.00", "part": "200", "late": "Note 99"})
    assert raised.value.names == ["price", "part", "late"]
    finder = Finder(shown)
    assert (finder.nearest("$1200.00"), finder.nearest("zzzz")) == ("$1,200.00", None)
    assert (finder.is_in_script("Note 99"), finder.is_in_script("$1200.00")) == (True, False)


@pytest.mark.parametrize(("frame", "record"), [LISTINGS[0], *LISTINGS[2:6]])
def test_a_listing_is_found_without_an_example(frame, record):
    html = listing(frame, record)
    (found,) = listings(page(html))
    assert [row["price"].removeprefix("Price: ") for row in rows(found, html)] == [
        price for _, price in BIRDS
    ]
    assert all(name in row.values() for row, (name, _) in zip(rows(found, html), BIRDS, strict=True))


def test_an_article_has_no_listing():
    assert listings(page(listing("<article>{}</article>", "<p>{name} costs <b>{price}</b>."))) == []


ODD = st.text("ab \"'<&:/]\\.\xa0é\x1b", max_size=6)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(st.sampled_from(["p", "b", "li", "x:y", "td"]), ODD, ODD), max_size=5),
    ODD,
    st.booleans(),
)
def test_whatever_surrounds_a_value_its_selector_gives_it(tags, label, bare):
    around = "".join(f'<{tag} class="{escape(name)}">{escape(text)}' for tag, name, text in tags)
    html = f"{around}<b>{escape(label)}</b>" + ("Wren<br>" if bare else "<i>Wren</i>") + around
    assert {"x": "Wren"} in rows(suggest(page(html), {"x": "Wren"}), html)
