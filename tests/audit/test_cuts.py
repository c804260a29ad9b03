from contextlib import closing

from crawler_project.audit.audit import Audit
from crawler_project.audit.report import data
from crawler_project.store.store import Store


def test_a_list_that_is_cut_keeps_every_cause_and_says_how_to_get_the_rest(audit, monkeypatch):
    for name in ("MOST_FINDINGS", "MOST_URLS", "MOST_LINKS"):
        monkeypatch.setattr(data, name, 3)
    with closing(Store.open(audit.job)) as store:
        result = Audit(store)
        kept = {issue.url for issue, _ in result.findings.sample("broken_link", 3)}
        notes = data.cuts(result)
        blocks = {name: list(parts) for name, parts in data.blocks(result)}
    assert kept == {f"{audit.site}/gone", f"{audit.site}/moved", f"{audit.dead}/"}
    assert len(blocks["urls"]) == 3
    assert notes.keys() == {"findings", "urls", "links"}
    assert all(audit.job.name in note for note in notes.values())
    assert "3 findings of each check, which cuts broken_link" in notes["findings"]
