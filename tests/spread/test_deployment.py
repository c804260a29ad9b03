import json
import shutil
import subprocess

import pytest

from tests.server import page
from tests.spread.scrapyd import wait_until


def rows(node, job, spider):
    return [json.loads(line) for line in node.file_of(job, spider).splitlines()]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_scrapyd_deploy_uploads_the_project_and_leaves_git_status_clean(checkout, deploy, new_node):
    def git(*words):
        return subprocess.run(["git", *words], cwd=checkout, capture_output=True, check=True).stdout

    node = new_node()
    config = checkout / "scrapy.cfg"
    config.write_text(config.read_text().replace("http://localhost:6800", node.url))
    git("init")
    git("add", ".")
    before = git("status", "--porcelain")
    assert json.loads(deploy().stdout)["status"] == "ok"
    assert git("status", "--porcelain") == before
    assert b"egg-info" not in before and b"build/" not in before


def test_every_spider_runs_from_the_egg_and_its_items_can_be_fetched(nodes, practice):
    node = nodes[0]
    arguments = {
        "origin": {},
        "audit": {"seed": practice, "max_pages": 3, "check_links": 0},
        "linkspider": {"seed": practice, "max_pages": 3},
        "sitemapspider": {"seed": practice, "max_pages": 3},
        "idspider": {"template": practice + "/view/{id}", "max_pages": 3},
        "unitguide": {"seed": practice + "/units"},
        "mirror": {"seed": practice, "max_pages": 3, "dir": "copy"},
    }
    listed = node.client.get("listspiders.json", params={"project": "crawler_project"}).json()["spiders"]
    assert sorted(listed) == sorted(arguments)
    jobs = {name: node.post("schedule", spider=name, delay=0, **arguments[name])["jobid"] for name in listed}
    for name, job in jobs.items():
        assert f"{name} finished after" in node.file_of(job, name, "logs")
        assert name == "audit" or rows(node, job, name)
    assert "/eggs/crawler_project/1.egg/" in rows(node, jobs["origin"], "origin")[0]["file"]
    assert list((node.folder / "copy").rglob("*.html"))


def test_a_cancelled_job_resumes_under_the_same_id(nodes, serve):
    node, site = nodes[0], serve(lambda hit: page(*(f"/{number}" for number in range(30))))
    job = node.post("schedule", spider="linkspider", seed=site.url, delay=1)["jobid"]
    site.wait_for_hits(3)
    node.post("cancel", job=job)
    assert "linkspider stopped after" in node.file_of(job, "linkspider", "logs")
    assert 0 < len(rows(node, job, "linkspider")) < 31
    node.post("schedule", spider="linkspider", seed=site.url, delay=0, jobid=job)
    wait_until(lambda: node.jobs("finished").count(job) == 2)
    assert len(rows(node, job, "linkspider")) == len(site.pages) == 31


def test_wrong_arguments_are_named_in_the_log_of_the_job(nodes):
    job = nodes[0].post("schedule", spider="linkspider", sed="x")["jobid"]
    assert "Did you mean seed?" in nodes[0].file_of(job, "linkspider", "logs")
