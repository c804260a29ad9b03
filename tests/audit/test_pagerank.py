import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.audit.pagerank import DAMPING, pagerank

NODES = range(1, 9)


@given(st.dictionaries(st.sampled_from(NODES), st.lists(st.sampled_from(NODES), unique=True)))
def test_ranks_satisfy_the_definition_of_pagerank(links):
    rank = pagerank(NODES, links)
    dead_ends = sum(rank[node] for node in NODES if not links.get(node))
    for node in NODES:
        inflow = sum(rank[page] / len(targets) for page, targets in links.items() if node in targets)
        expected = (1 - DAMPING + DAMPING * dead_ends) / len(NODES) + DAMPING * inflow
        assert rank[node] == pytest.approx(expected, rel=1e-4)


def test_an_empty_graph_has_no_rank():
    assert sum(pagerank([], {})) == 0
