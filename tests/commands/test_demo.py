import subprocess
import sys
import zipfile

from tests.runner import ROOT, copy_checkout, read_rows


def test_the_demo_runs_from_a_wheel_and_leaves_a_csv_for_each_spider(scrapy):
    source = copy_checkout(scrapy.folder / "source")
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    zipfile.ZipFile(next(source.glob("dist/*.whl"))).extractall(scrapy.folder / "installed")
    scrapy.env["PYTHONPATH"] = str(scrapy.folder / "installed")
    result = scrapy.run("demo")
    assert result.status == 0, result.stderr
    output = scrapy.folder / "demo-output"
    rows = {path.stem: len(read_rows(path)) for path in output.glob("*.csv")}
    assert rows.pop("concordance") > 100
    assert rows.pop("news") == 6
    assert read_rows(output / "corpus.jsonl")[0]["markdown"].startswith("# ")
    assert "1 new, 2 changed, 0 gone" in result.stderr
    assert "“Five hatched. Please give them room.” → “Six hatched." in result.stdout
    assert rows == {"unitguide": 17, "sitemapspider": 28, "idspider": 18, "linkspider": 42, "mirror": 41}
    assert (output / "report.html").exists()
    assert (output / "mirror/index.html").exists()


def test_describe_shows_arguments_defaults_and_an_example(scrapy):
    shown = " ".join(scrapy.run("describe", "idspider").stdout.split())
    assert "crawler crawl idspider -a 'template=" in shown
    assert (
        "max_misses Stop after this many missing IDs in a row. With stop, only if given (default: 5)" in shown
    )


def test_the_docs_tables_are_those_of_the_declarations(scrapy):
    made = subprocess.run(
        [sys.executable, ROOT / "docs/arguments.py"], env=scrapy.env, capture_output=True, text=True
    )
    assert made.stdout == (ROOT / "docs/arguments.md").read_text(), "run `make docs`"
