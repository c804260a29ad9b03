from crawler_project.spread.batches import MAX_BYTES, MAX_SITES, Seed, free_groups, next_batch
from crawler_project.urls.parts import site_of


def seeds(*hosts):
    return [Seed(f"https://{host}/", (site_of(f"https://{host}/"),)) for host in hosts]


def sizes(given, taken=(), subdomains=False):
    return [len(group) for group in free_groups(given, taken, subdomains=subdomains)]


def test_seeds_of_one_site_stay_together():
    assert sizes(seeds("a.test", "b.test", "www.a.test", "x.a.test")) == [2, 1, 1]


def test_with_subdomains_sites_that_contain_one_another_stay_together():
    given = seeds("x.a.test", "a.test", "y.x.a.test", "x.b.test", "y.b.test", "aa.test")
    assert sizes(given, subdomains=True) == [3, 1, 1, 1]


def test_a_site_waits_while_one_that_it_overlaps_is_taken():
    assert sizes(seeds("x.a.test", "b.test"), ["a.test", "x.b.test"], subdomains=True) == []
    assert sizes(seeds("x.a.test", "b.test"), ["a.test", "b.test"]) == [1]


def test_seeds_that_redirect_to_one_site_stay_with_it():
    moved = [Seed(f"https://{host}/", (host, "c.test")) for host in ("a.test", "b.test")]
    assert sizes(moved + seeds("c.test", "d.test")) == [3, 1]
    assert sizes(moved, ["c.test"]) == []


def test_sites_are_shared_evenly_in_batches_of_bounded_size():
    groups = [[seed] for seed in seeds(*(f"s{number}.test" for number in range(5000)))]
    assert len(next_batch(groups[:9], 3)) == 3
    assert len(next_batch(groups[:1], 3)) == 1
    assert MAX_SITES / 2 < len(next_batch(groups, 3)) <= MAX_SITES


def test_a_batch_fits_on_a_command_line():
    group = [Seed(f"https://a.test/{number}", ("a.test",)) for number in range(20_000)]
    assert MAX_BYTES - 100 < len(" ".join(seed.url for seed in next_batch([group], 1))) < 128 * 1024
