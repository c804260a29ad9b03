from contextlib import closing

from crawler_project.corpus.concordance import word_counts
from crawler_project.store.store import Store


def test_words_are_counted_without_markup_or_noindex_pages(audit):
    rows = audit.rows("concordance")
    counts = {row["word"]: (row["count"], row["pages"]) for row in rows}
    assert rows[0]["word"] == "link"
    assert (counts["the"], counts["wren"], counts["wren's"], counts["café"]) == (
        (2, 1),
        (2, 2),
        (1, 1),
        (2, 2),
    )
    assert not counts.keys() & {"href", "unlisted"}


def test_each_use_of_a_word_has_its_context_and_url(audit):
    home, other = audit.rows("concordance", "--word", "Wren")
    assert (home["before"], home["word"], home["url"]) == ("The wren’s song. The", "WREN", f"{audit.site}/")
    assert other["after"].startswith(", café [/b]")


def test_a_job_without_text_says_so_and_leaves_the_file_alone(scrapy, practice):
    scrapy.crawl("linkspider", "-a", "field.heading=h1", seed=practice, max_pages=1, keep_pages=0)
    earlier = scrapy.write("words.csv", "earlier")
    result = scrapy.run("concordance", "-O", "words.csv")
    assert (result.status, earlier.read_text()) == (1, "earlier")
    assert "has no text" in result.stderr


def test_late_rows_count_once_the_job_has_finished(tmp_path):
    with closing(Store.open(tmp_path, "write")) as store:
        store.execute("""INSERT INTO rows (late, data) VALUES (0, '{"text":"a"}'), (1, '{"text":["b"]}')""")
        assert [row[0] for row in word_counts(store)] == ["a"]
        store.set("progress", "finished")
        assert [row[0] for row in word_counts(store)] == ["a", "b"]


POST = "<html lang=en><nav><a href=/>Menu</a></nav><h1>Wrens</h1><p>They sing <a href=/song>at dawn</a>."


def test_text_that_the_rows_lack_is_counted_from_the_kept_pages(scrapy, serve):
    site = serve({"/": POST, "/song": "<meta name=robots content=noindex><p>Unlisted"})
    scrapy.crawl("linkspider", seed=site.url, columns="url,markdown")
    assert counted(scrapy, "--main-text") == {"wrens", "they", "sing", "at", "dawn"}
    assert "menu" in counted(scrapy)


def test_a_corpus_has_its_columns_and_is_counted_without_kept_pages(scrapy, serve):
    site = serve({"/": POST})
    columns = "main_text,markdown,words,h1,lang"
    (row,) = scrapy.crawl("linkspider", seed=site.url, max_depth=0, keep_pages=0, columns=columns).rows
    assert row == {
        "main_text": "Wrens\nThey sing at dawn.",
        "markdown": f"# Wrens\n\nThey sing [at dawn]({site.url}/song).",
        "words": 5,
        "h1": "Wrens",
        "lang": "en",
    }
    assert counted(scrapy) == {"wrens", "they", "sing", "at", "dawn"}


def test_a_page_with_many_rows_counts_once(scrapy, serve):
    shape = {"columns": "text", "each": "li", "field.bird": "."}
    assert (
        len(scrapy.crawl("linkspider", seed=serve({"/": "<li>wren<li>owl<li>wren"}).url, **shape).rows) == 3
    )
    rows = scrapy.run("concordance", "-O", "words.jsonl", out="words.jsonl").rows
    assert {row["word"]: row["count"] for row in rows} == {"wren": 2, "owl": 1}


def counted(scrapy, *options):
    result = scrapy.wait(scrapy.start("concordance", *options, "-O", "words.csv"), "words.csv")
    return {row["word"] for row in result.rows}
