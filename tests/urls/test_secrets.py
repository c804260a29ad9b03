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
        ("?page=2&token=YWJjMTIzNDU2Nzg5MA==", "?page=2&token=REDACTED1_"),
        ("?key=Ab12Cd34=xyz", "?key=REDACTED1_"),
        ("?YWJjMTIzNDU2Nzg5MA==&page=2", "?REDACTED1_&page=2"),
        ("?s", "?REDACTED1_"),
        ("?key=open&t=kQzRmWxbTnPa&n=837492018374", "?key=REDACTED1_&t=REDACTED2_&n=REDACTED3_"),
        ("?a=a81Hk2mZ0q&b=a81Hk2mZ0qTail", "?a=REDACTED1_&b=REDACTED2_"),
        ("?token=%41b%FF12cd%25", "?token=REDACTED1_"),
        ("?view=list;token=sesame&key=a;b", "?view=list;token=REDACTED1_&key=REDACTED2_"),
        ("#access_token=a81Hk2mZ0q&view=list", "#access_token=REDACTED1_&view=list"),
        ("?key=open#/inbox?token=sesame", "?key=REDACTED1_#/inbox?token=REDACTED2_"),
        ("cart;jsessionid=1A530637289A03B0?view=list", "cart;jsessionid=REDACTED1_?view=list"),
        ("feed/9f86d081884c7d659a2feaa0.xml.gz", "feed/REDACTED1_.xml.gz"),
        ("bot123456:ABC-DEF1234ghIkl-zyx57W2v1u/list", "REDACTED1_/list"),
        ("in/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmVk", "in/REDACTED1_"),
        ("in/YWJjMTIzNDU2%2BNzg5MGFi==/", "in/REDACTED1_/"),
        ("in/kQzRmWxbTnPaLcVdHsYe", "in/REDACTED1_"),
        ("s/x7Kp2mQa", "s/REDACTED1_"),
        ("s/x7Kp2mQa?k=sesame", "s/REDACTED1_?k=REDACTED2_"),
        ("token/ab12cd34/list", "token/REDACTED1_/list"),
        ("units/COMP1000/Chapter12.html", "units/COMP1000/Chapter12.html"),
        ("blog/7-ways-to-keep-a-secret/", "blog/7-ways-to-keep-a-secret/"),
    ],
)
def test_only_the_secret_parts_of_a_url_are_masked(rest, shown):
    url = "http://site.test/" + rest
    secrets = secrets_in(url)
    sent = masked(url, secrets)
    assert sent == "http://site.test/" + shown
    for placeholder, secret in secrets.items():
        sent = sent.replace(placeholder, secret)
    assert sent == url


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
