import csv

from crawler_project.content.extraction import Plan, extract
from tests.documents import docx, encrypted_pdf, lines, paragraph, pdf, scanned_pdf, word_table
from tests.pages import snapshot
from tests.server import Reply, page

NOTES = pdf(lines("Wrens sing at dawn."), title="Field notes")
COUNTS = docx(paragraph("Counts", "Heading1"), word_table(["Bird", "Seen"], ["Wren", "12"], ["Emu", "3"]))


def file(body, media_type="application/pdf", **headers):
    return Reply(body, headers={"Content-Type": media_type, **headers})


def library():
    files = {
        "/notes.pdf": file(NOTES),
        "/get?id=1": file(COUNTS, "application/octet-stream"),
        "/mislabelled": file(NOTES, "text/html"),
        "/scan.pdf": file(scanned_pdf()),
        "/locked.pdf": file(encrypted_pdf()),
        "/cut.pdf": file(NOTES[:80]),
    }
    return {"/": page(*files), **files}


def test_documents_are_pages_on_request_and_again_from_the_job(scrapy, serve):
    site = serve(library())
    result = scrapy.crawl("linkspider", seed=site.url, documents=1, columns="default,size")
    notes = result.row("/notes.pdf")
    assert (notes["title"], notes["text"]) == ("Field notes", "Wrens sing at dawn.")
    assert (notes["content_type"], notes["size"]) == ("application/pdf", len(NOTES))
    assert result.row("/mislabelled")["text"] == notes["text"]
    assert result.row("/get?id=1")["title"] == "Counts"
    errors = [result.row(f"/{name}.pdf")["error"].partition(":")[0] for name in ("scan", "locked", "cut")]
    assert errors == ["scanned PDF", "encrypted PDF", "damaged PDF"]
    assert site.paths.count("/cut.pdf") == 1

    again = scrapy.wait(scrapy.start("extract", "-a", "table=auto", "-O", "again.jsonl"), "again.jsonl")
    assert [(row["Bird"], row["Seen"]) for row in again.rows] == [("Wren", "12"), ("Emu", "3")]


def test_the_links_of_documents_are_followed_and_add_no_text(scrapy, serve):
    site = serve({path: page(title=path) for path in ("/wrens?a=1&b=%22", "/emus", "/rooks")})
    actions = [f'/S/URI/URI({site.url}/wrens?a=1&b=")', "/S/URI/URI(counts.docx)", "/S/Launch/F(/program)"]
    links = "".join(f"<</Subtype/Link/Rect[50 690 90 710]/A<<{action}>>>>" for action in actions)
    field = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    counts = docx(
        f'<w:p>{field("begin")}<w:r><w:instrText>HYPERLINK "{site.url}/emus"</w:instrText></w:r>'
        f"{field('separate')}<w:r><w:t>Emus</w:t></w:r>{field('end')}</w:p>",
        '<w:p><w:hyperlink xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
        ' r:id="a"><w:r><w:t>Rooks</w:t></w:r></w:hyperlink></w:p>',
        parts={
            "word/_rels/document.xml.rels": "<Relationships"
            ' xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            '<Relationship Id="a" Type="hyperlink" Target="rooks"/></Relationships>'
        },
    )
    site.routes["/notes.pdf"] = file(pdf(lines("Wrens sing."), page_entries=f"/Annots[{links}]"))
    site.routes["/counts.docx"] = file(counts, "application/octet-stream")
    result = scrapy.crawl("linkspider", seed=site.url + "/notes.pdf", documents=1, columns="default,markdown")
    assert sorted(site.pages) == sorted(site.routes)
    notes = result.row("/notes.pdf")
    assert notes["text"] == notes["markdown"].strip() == "Wrens sing."


def test_only_a_seed_is_read_by_default(scrapy, serve):
    site = serve(library() | {"/seed.pdf": file(NOTES)})
    result = scrapy.crawl("linkspider", seeds=f"{site.url} {site.url}/seed.pdf")
    assert result.paths == ["/", "/seed.pdf"]
    assert "/notes.pdf" not in site.paths


def test_a_folder_names_the_files_that_were_not_read(scrapy):
    for name, content in {
        "a.html": "<p>Wrens",
        "b.txt": "Emus",
        "counts": COUNTS,
        "notes.pdf": NOTES,
    }.items():
        scrapy.write(f"saved/{name}", content)
    result = scrapy.crawl("linkspider", seed="saved")
    assert len(result.rows) == 1
    assert "not read: counts, notes.pdf, b.txt. -a documents=1" in result.stderr

    result = scrapy.crawl("linkspider", seed="saved", documents=1, out="all.jsonl")
    assert sorted(row["title"] for row in result.rows) == ["", "Counts", "Field notes"]
    assert "application/pdf" in [row["content_type"] for row in result.rows]
    assert "not read: b.txt.\n" in result.stderr


def test_a_recrawl_compares_what_documents_say(scrapy, serve):
    def unchanged(hit):
        return Reply(status=304) if hit.headers["If-None-Match"] else file(NOTES, ETag='"1"')

    routes = {"/": page("/a.pdf", "/b.pdf", "/c.pdf"), "/a.pdf": unchanged}
    site = serve(routes | {"/b.pdf": file(NOTES), "/c.pdf": file(NOTES)})
    arguments = {"seed": site.url, "documents": 1, "columns": "url,change,text"}
    scrapy.crawl("linkspider", **arguments)
    site.routes["/b.pdf"] = file(NOTES + b"% Saved again\n")
    site.routes["/c.pdf"] = file(pdf(lines("Wrens sing at dusk."), title="Field notes"))
    result = scrapy.crawl("linkspider", out="second.jsonl", **arguments)
    assert [result.row(f"/{name}.pdf")["change"] for name in "abc"] == ["same", "same", "changed"]
    assert result.row("/a.pdf")["text"] == "Wrens sing at dawn."


def test_a_mirror_saves_documents_as_they_came(scrapy, serve):
    site = serve(library())
    result = scrapy.crawl("mirror", seed=site.url, documents=1)
    assert result.row("/notes.pdf")["title"] == "Field notes"
    saved = {path.name: path.read_bytes() for path in scrapy.folder.glob("mirror/**/*.pdf")}
    assert (saved["notes.pdf"], saved["scan.pdf"]) == (NOTES, scanned_pdf())


def test_tables_with_different_headers_share_one_file(scrapy, serve):
    birds = "<h1>Birds</h1><table><tr><th>Name<th>=Count<tr><td rowspan=2>Wren<td>1<tr><td>2</table>"
    fish = "<table><tr><th>Name<th>name<tr><td>Eel<td>long</table>"
    site = serve({"/": page("/birds", "/fish"), "/birds": birds, "/fish": fish})
    scrapy.crawl("linkspider", seed=site.url, table="auto", out="out.csv", **{"field.name": "h1"})
    with (scrapy.folder / "out.csv").open(newline="") as out:
        header, *rows = csv.reader(out)
    assert header == ["url", "name", "table", "Name", "'=Count", "name 2"]
    assert [row[1:] for row in rows] == [
        ["Birds", "1", "Wren", "1", ""],
        ["Birds", "1", "Wren", "2", ""],
        ["", "1", "Eel", "", "long"],
    ]


def test_a_page_without_a_match_has_a_row_only_for_its_other_columns():
    def rows(*columns):
        return extract(snapshot("<title>Wrens</title>"), Plan(columns, (("price", ".price"),))).rows

    assert rows("url") == []
    assert rows("title") == [{"title": "Wrens", "price": ""}]


def test_a_crawl_without_tables_says_so(scrapy):
    result = scrapy.crawl("linkspider", seed=scrapy.write("a.html", "<p>None"), table="auto")
    assert not result.rows
    assert "No page has a data table" in result.stderr
