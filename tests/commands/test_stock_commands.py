from tests.server import page


def test_shell_and_fetch_work_and_leave_no_job(scrapy, serve):
    site = serve({"/": page(title="Hello")})
    quick = "-s", "DOWNLOAD_DELAY=0"
    assert (
        scrapy.run("shell", site.url, *quick, "-c", "response.css('title::text').get()").stdout == "Hello\n"
    )
    assert (
        scrapy.run("shell", scrapy.write("a.html", page(title="Saved")), "-c", "response.status").stdout
        == "200\n"
    )
    assert "Hello" in scrapy.run("fetch", site.url, *quick).stdout
    assert not (scrapy.folder / ".scrapy").exists()
