import gzip
import shutil
import socket
import ssl
import subprocess
import time

import pytest

from tests.server import Reply, page

NGINX = """daemon off; master_process off; pid nginx.pid; events {}
http {
    log_format short '$server_protocol $connection $request_uri'; access_log access.log short;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {
        listen 127.0.0.1:PORT ssl http2; ssl_certificate site.pem; ssl_certificate_key site.pem;
        default_type text/html; return 200 '<title>Here</title><a href=/a>a</a>';
    }
}"""


def by_name(site):
    return site.url.replace("127.0.0.1", "localhost") + "/"


def test_ssl_cert_file_is_trusted_and_each_kind_of_distrust_is_named(scrapy, serve, authority, tls):
    contexts = {
        "": authority.issue(),
        "intermediate certificate": authority.issue(whole_chain=False),
        "expired": authority.issue(days=-1),
        "another name": authority.issue("other.test"),
        "self-signed": tls,
    }
    sites = {cause: serve({"/": page()}, tls=context) for cause, context in contexts.items()}
    scrapy.env["SSL_CERT_FILE"] = str(authority.root)
    result = scrapy.crawl("linkspider", seeds=" ".join(map(by_name, sites.values())))
    errors = {row["url"]: row["error"] for row in result.rows}
    for cause, site in sites.items():
        assert [name for name in contexts if name and name in errors[by_name(site)]] == [cause] * bool(cause)
        assert site.pages == ["/"] * (not cause)


def test_tls_settings_hold_and_every_response_has_its_certificate(download, scrapy, serve, authority):
    old = authority.issue()
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    # This server ends a body by closing the socket, with no TLS alert. Browsers accept that.
    site = serve({"/": page(), "/unframed": Reply([b"here"])}, tls=authority.issue())
    scrapy.write("trusted/0123abcd.0", authority.root.read_bytes())
    scrapy.env["SSL_CERT_DIR"] = "trusted"
    url = by_name(site)
    requests = {"first": url, "same connection": url + "unframed", "next connection": url}
    got = download(requests | {"old": by_name(serve({}, tls=old))}, DOWNLOAD_TLS_MIN_VERSION="TLSv1.3")
    assert [got[name].get("subject") for name in requests] == ["localhost"] * 3, got
    assert got["old"]["message"] == "the TLS handshake failed"


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")
def test_http_2_is_spoken_on_one_connection_and_recorded_for_replay(scrapy, authority):
    authority.issue()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = scrapy.write("nginx.conf", NGINX.replace("PORT", str(port)))
    scrapy.started.append(subprocess.Popen(["nginx", "-p", scrapy.folder, "-c", config, "-e", "stderr"]))
    while not (scrapy.folder / "nginx.pid").exists() and scrapy.started[0].poll() is None:
        time.sleep(0.01)
    scrapy.env["SSL_CERT_FILE"] = str(authority.root)
    result = scrapy.crawl("linkspider", seed=f"https://localhost:{port}/", warc="a.warc.gz")
    assert [row["title"] for row in result.rows] == ["Here", "Here"]
    log = (scrapy.folder / "access.log").read_text().splitlines()
    assert log == [f"HTTP/2.0 1 {path}" for path in ("/robots.txt", "/", "/a")]
    archive = gzip.decompress((scrapy.folder / "a.warc.gz").read_bytes())
    assert archive.count(b"WARC-Protocol: h2") == archive.count(b"HTTP/1.1 200 OK\r\nserver: nginx") == 3
