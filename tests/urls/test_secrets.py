import pytest

from crawler_project.urls.domains import registrable_domain
from crawler_project.urls.secrets import masked, secrets_in


@pytest.mark.parametrize(
    ("rest", "shown"),
    [
        ("?page=2&token=a81Hk2mZ0q", "?page=2&token=REDACTED1_"),
        ("?section=programming&key=open", "?section=programming&key=REDACTED1_"),
        ("?k=sesame", "?k=REDACTED1_"),
        ("share/9f86d081884c7d659a2feaa0/?view=list", "share/REDACTED1_/?view=list"),
        ("blog/7-ways-to-keep-a-secret/", "blog/7-ways-to-keep-a-secret/"),
    ],
)
def test_only_the_secret_parts_of_a_url_are_masked(rest, shown):
    url = "http://site.test/" + rest
    assert masked(url, secrets_in(url)) == "http://site.test/" + shown


def test_a_secret_is_masked_however_it_is_escaped():
    secrets = secrets_in("http://site.test/?t=a81%2FHk2mZ0q")
    for slash in ("/", "%2F", "%2f", "%252F", "\\/", "\\u002f", "&#47;", "&#x2F;"):
        assert masked(f"a81{slash}Hk2mZ0q", secrets) == "REDACTED1_"


@pytest.mark.parametrize(
    ("host", "domain", "tenant"),
    [
        ("a.b.example.co.uk", "example.co.uk", "example.co.uk"),
        ("ada.github.io", "github.io", "ada.github.io"),
        ("a.site.test", "site.test", "site.test"),
        ("10.0.0.1", "10.0.0.1", "10.0.0.1"),
    ],
)
def test_registrable_domain(host, domain, tenant):
    assert (registrable_domain(host), registrable_domain(host, tenants=True)) == (domain, tenant)
