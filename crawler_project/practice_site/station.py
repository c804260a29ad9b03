"""The field station's own pages: birds, news and a calendar without end."""

from datetime import date
from html import escape
from typing import NamedTuple

from crawler_project.practice_site.layout import Reply, not_found, page, paginate


class Bird(NamedTuple):
    name: str
    species: str
    note: str


class Story(NamedTuple):
    title: str
    score: int
    published: date
    text: str


# No more than three IDs in a row are missing, so idspider's default of five crosses every gap.
BIRDS = {
    1: Bird("Laughing kookaburra", "Dacelo novaeguineae", "A kingfisher that rarely fishes."),
    2: Bird("Superb fairywren", "Malurus cyaneus", "The male turns bright blue to breed."),
    3: Bird("Australian magpie", "Gymnorhina tibicen", "Carols at dawn and swoops in spring."),
    4: Bird("Rainbow lorikeet", "Trichoglossus moluccanus", "Laps nectar with a brush-tipped tongue."),
    6: Bird("Galah", "Eolophus roseicapilla", "Pink, grey and seldom quiet."),
    7: Bird("Tawny frogmouth", "Podargus strigoides", "Spends the day posing as a broken branch."),
    8: Bird("Black swan", "Cygnus atratus", "Shows white wing tips in flight."),
    11: Bird("Superb lyrebird", "Menura novaehollandiae", "Borrows its song from other birds."),
    12: Bird("Satin bowerbird", "Ptilonorhynchus violaceus", "Collects anything blue."),
    13: Bird("Willie wagtail", "Rhipidura leucophrys", "Sings on moonlit nights."),
    14: Bird("Eastern whipbird", "Psophodes olivaceus", "Its whip-crack call is often a duet."),
    18: Bird("Australian pelican", "Pelecanus conspicillatus", "Has the longest bill of any bird."),
    19: Bird("Spotted pardalote", "Pardalotus punctatus", "Feeds in treetops and nests in a tunnel."),
    20: Bird("Powerful owl", "Ninox strenua", "Australia's largest owl."),
    21: Bird("Masked lapwing", "Vanellus miles", "Nests on lawns and defends them loudly."),
    23: Bird("Eastern spinebill", "Acanthorhynchus tenuirostris", "Can hover to sip from a flower."),
    24: Bird("Royal spoonbill", "Platalea regia", "Sweeps the shallows from side to side."),
    25: Bird("Welcome swallow", "Hirundo neoxena", "Builds a cup of mud under the eaves."),
}
NEWS = {
    1: Story("The boardwalk is open again", 128, date(2026, 9, 14), "New planks now reach the far hide."),
    2: Story("Spring count finds 18 species", 96, date(2026, 9, 2), "That is two more than last year."),
    3: Story("Cygnets on the lagoon", 211, date(2026, 8, 20), "Five hatched. Please give them room."),
    4: Story("Café opens at dawn", 54, date(2026, 7, 6), "Tea & toast are served from first light."),
    5: Story("Blue pegs found in a bower", 73, date(2026, 6, 11), "The laundry mystery is solved."),
    6: Story("Winter planting is done", 37, date(2026, 6, 1), "Banksias now line the creek."),
}


def publish_news() -> None:
    """Change the site, so that a second crawl has something to report."""
    NEWS[7] = Story("A platypus in the creek", 12, date(2026, 9, 15), "It was seen twice at dusk.")
    NEWS[3] = NEWS[3]._replace(text="Six hatched. Please give them room.")


def home() -> Reply:
    about = "A small site made to be crawled."
    return page(
        "Welcome",
        about,
        f"""<h1>Welcome to Wren Creek</h1>
<p class="lead">{about} The station is imaginary; the birds are real.</p>
<img class="banner" src="/static/creek.svg" alt="Hills above a creek" width="880" height="220">
<ul class="cards">
<li><a href="/birds?page=1">Birds</a><p>{len(BIRDS)} neighbours, each with a numbered page.</p></li>
<li><a href="/news">News</a><p>What happened lately, and how it scored.</p></li>
<li><a href="/units">Unit guides</a><p>What we teach and how it is assessed.</p></li>
</ul>""",
    )


def about() -> Reply:
    return page(
        "About",
        "What a crawler meets on this site.",
        """<h1>About this site</h1>
<p class="lead">Like any real site, it has a few things for a crawler to get right.</p>
<ul>
<li>The <a href="/calendar/2026">calendar</a> never ends, so <code>/robots.txt</code> forbids it.</li>
<li>The link to the <a href="/old-map">old map</a> is broken.</li>
<li>The <a href="/bulletin">bulletin</a> has moved, and redirects to the news.</li>
<li>The birds are numbered from <code>/view/1</code>, with gaps.</li>
<li><code>/sitemap.xml</code> says when each page last changed.</li>
</ul>""",
    )


def birds(number: str) -> Reply:
    shown, links = paginate(list(BIRDS.items()), 6, "/birds", number)
    if not shown:
        return not_found()
    cards = "\n".join(
        f'<li class="bird"><a href="/view/{key}">{bird.name}</a><p><i>{bird.species}</i></p></li>'
        for key, bird in shown
    )
    content = f'<h1>Birds</h1>\n<ul class="cards">\n{cards}\n</ul>\n{links}'
    return page(f"Birds, page {number}", "The birds of the creek.", content)


def bird(key: int) -> Reply:
    if key not in BIRDS:
        return not_found()
    name, species, note = BIRDS[key]
    return page(
        name, note, f'<h1>{name}</h1>\n<p class="lead"><i class="species">{species}</i></p>\n<p>{note}</p>'
    )


def news() -> Reply:
    rows = "\n".join(
        f'<tr class="story"><td class="rank">{key}.</td>'
        f'<td class="title"><a href="/news/{key}">{escape(story.title)}</a></td></tr>\n'
        f'<tr><td></td><td class="subtext"><span class="score">{story.score} points</span>'
        f" · <time>{story.published}</time></td></tr>"
        for key, story in NEWS.items()
    )
    return page("News", "News from the station.", f'<h1>News</h1>\n<table class="news">\n{rows}\n</table>')


def story(key: int) -> Reply:
    if key not in NEWS:
        return not_found()
    title, _, published, text = NEWS[key]
    content = f'<h1>{escape(title)}</h1>\n<p class="lead"><time>{published}</time></p>\n<p>{escape(text)}</p>'
    return page(title, text, content)


def calendar(year: int) -> Reply:
    content = f'<h1>{year}</h1><p>Nothing is planned. Try <a href="/calendar/{year + 1}">next year</a>.</p>'
    return page(f"Calendar for {year}", "A calendar without end.", content)
