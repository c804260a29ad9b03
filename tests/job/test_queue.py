"""The frontier and the ledger on their own, under any order of answers."""

import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from scrapy.settings import Settings

from crawler_project.job.frontier import Discovery, Frontier
from crawler_project.job.ledger import Ledger
from crawler_project.job.sites import Sites
from crawler_project.store import resume
from crawler_project.store.limits import Limits
from crawler_project.store.store import Store

URLS = [f"http://{site}.test/{n}" for site in "ab" for n in range(5)]
LIMITS = Limits(depth=3)


class Queue(RuleBasedStateMachine):
    @initialize(
        graph=st.fixed_dictionaries({url: st.lists(st.sampled_from(URLS), max_size=3) for url in URLS})
    )
    def begin(self, graph):
        self.graph, self.folder = graph, tempfile.TemporaryDirectory()
        self.open()

    def open(self):
        self.store, self.taken = Store.open(Path(self.folder.name), "write"), []
        self.sites, self.frontier = Sites(self.store, Settings()), Frontier(self.store, LIMITS)
        self.ledger = Ledger(self.store, self.frontier, self.sites, LIMITS, [])
        resume.reopen(self.store, LIMITS)
        self.ledger.recount()
        self.frontier.add(URLS[0], Discovery())

    @rule(site=st.sampled_from(["a.test", "b.test"]))
    def take(self, site):
        self.taken += filter(None, [self.ledger.take(self.sites[site])])

    @precondition(lambda self: self.taken)
    @rule(which=st.integers(0, 9), is_answered=st.booleans())
    def settle(self, which, is_answered):
        visit = self.taken.pop(which % len(self.taken))
        if is_answered:
            visit.outcome.status = 200
            visit.harvest.rows.append(f'"{visit.url}"'.encode())
            self.frontier.link(visit, self.graph[visit.url])
        self.ledger.settle(visit)

    @rule()
    def commit(self):
        self.store.commit()

    @rule()
    def kill(self):
        self.store.close()
        self.open()

    @invariant()
    def counts_agree_with_the_store(self):
        states = Counter(state for (state, _), n in self.store.tallies.by_state().items() for _ in range(n))
        assert (self.frontier.waiting, self.ledger.done) == (states["queued"], states["done"])

    def teardown(self):
        if not hasattr(self, "store"):
            return
        while self.taken or self.frontier.waiting:
            self.take("a.test")
            self.take("b.test")
            self.settle(0, True)
        depths, level = {}, {URLS[0]}
        for depth in range(4):
            depths |= dict.fromkeys(level, depth)
            level = {link for url in level for link in self.graph[url]} - depths.keys()
        assert dict(self.store.execute("SELECT url, depth FROM urls WHERE state = 'done'")) == depths
        assert sorted(row for _, row in self.store.rows.final()) == sorted(
            f'"{url}"'.encode() for url in depths
        )
        self.store.close()
        self.folder.cleanup()


TestEveryPageWithinTheLimitComesOnceAtItsShortestDepth = Queue.TestCase
Queue.TestCase.settings = settings(max_examples=60, stateful_step_count=30)
