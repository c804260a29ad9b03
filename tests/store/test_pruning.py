import os
import time
from contextlib import closing

import pytest

from crawler_project.store.folders import automatic_folders, jobs_root
from crawler_project.store.pruning import clear_old_jobs
from crawler_project.store.store import Store


@pytest.fixture
def job(tmp_path, monkeypatch):
    """Makes a finished job that is so many days old."""
    monkeypatch.chdir(tmp_path)
    (output := tmp_path / "rows.csv").touch()

    def make(name, days, *, output=output, **facts):
        (folder := jobs_root() / name).mkdir(parents=True)
        with closing(Store.open(folder, "write")) as store:
            for fact, value in (
                {"identity": name, "progress": "finished", f"output {output}": {}} | facts
            ).items():
                store.set(fact, value)
            store.commit()
        os.utime(folder / "job.sqlite", (time.time() - days * 86400,) * 2)

    return make


def left():
    clear_old_jobs()
    return {path.name for path in jobs_root().iterdir()}


def test_a_year_of_daily_runs_leaves_ten(job):
    for day in range(30):
        job(f"run-{day}", 12 * day, identity="daily", output="nowhere")
    assert left() == {f"run-{day}" for day in range(10)}


def test_a_job_stays_while_its_loss_would_cost_something(job):
    for day in range(10):
        job(f"run-{day}", day, identity="daily")
    job("baseline", 50)
    job("only-here", 500, output="moved.csv")
    job("cut-short", 500, is_cut=True)
    job("unfinished", 500, progress="unfinished", baseline="../its-baseline/job.sqlite")
    job("its-baseline", 501)
    job("spent", 500)
    assert left() - {f"run-{day}" for day in range(10)} == {
        "baseline",
        "only-here",
        "cut-short",
        "unfinished",
        "its-baseline",
    }


def test_a_copy_of_a_job_folder_is_not_one_of_the_commands_jobs(job):
    for ending in ("1", "1 copy 2", "1 2", "1.bak1", "07"):
        job(f"linkspider-abc-{ending}", 0)
    assert automatic_folders("linkspider", "abc") == (
        [jobs_root() / "linkspider-abc-1"],
        jobs_root() / "linkspider-abc-2",
    )
