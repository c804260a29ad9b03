import json
import socket
import socketserver
import ssl
import threading
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PROBE = """import json, scrapy
from scrapy.exceptions import StopDownload
class Probe(scrapy.Spider):
    name = "probe"
    custom_settings = {"ROBOTSTXT_OBEY": False, "HTTPERROR_ALLOW_ALL": True}
    async def start(self):
        self.crawler.signals.connect(self.chunk, scrapy.signals.bytes_received)
        for name, arguments in json.load(open("requests.json")).items():
            try:
                response = await self.crawler.engine.download_async(scrapy.Request(**arguments))
            except Exception as error:
                yield {"name": name, "error": type(error).__name__, "message": str(error)}
                continue
            subject = response.certificate and response.certificate.getSubject().commonName.decode()
            yield {
                "name": name, "status": response.status, "kind": type(response).__name__,
                "body": getattr(response, "body", b"").decode("latin-1"),
                "headers": dict(response.headers.to_tuple_list()),
                "flags": response.flags, "protocol": response.protocol, "address": str(response.ip_address),
                "subject": subject,
            }
    def chunk(self, request):
        if "stop" in request.meta:
            raise StopDownload(fail=request.meta["stop"])
"""


@pytest.fixture
def download(scrapy):
    """Send requests, each a URL or a Request's arguments, in one crawl. Gives what came of each."""

    def run(requests, **settings):
        named = {
            name: {"url": value} if isinstance(value, str) else value for name, value in requests.items()
        }
        scrapy.write("requests.json", json.dumps(named))
        (scrapy.folder / "out.jsonl").unlink(missing_ok=True)
        result = scrapy.crawl(scrapy.write("probe.py", PROBE), settings={"RETRY_ENABLED": 0} | settings)
        assert len(result.rows) == len(requests), result.stderr
        return {row["name"]: row for row in result.rows}

    return run


@pytest.fixture
def listen():
    """Start a server that hands each connection to a function. Gives its port."""
    servers = []

    def start(talk, host="127.0.0.1"):
        class Server(socketserver.ThreadingTCPServer):
            daemon_threads = True
            address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        servers.append(Server((host, 0), lambda connection, *_: talk(connection)))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return servers[-1].server_address[1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def authority(tmp_path):
    """A root in `root`, and `issue(...)`, which gives a server's TLS context by way of an intermediate."""

    def certificate(name, issuer=None, *, is_authority=False, days=1):
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        subject = x509.Name.from_rfc4514_string(f"CN={name}")
        signed = (
            x509.CertificateBuilder(
                issuer.subject if issuer else subject,
                subject,
                key.public_key(),
                x509.random_serial_number(),
                now - timedelta(9),
                now + timedelta(days),
            )
            .add_extension(x509.BasicConstraints(is_authority, None), critical=True)
            .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
            .sign(issuer.key if issuer else key, hashes.SHA256())
        )
        return SimpleNamespace(subject=subject, key=key, pem=signed.public_bytes(serialization.Encoding.PEM))

    root = certificate("root", is_authority=True)
    intermediate = certificate("intermediate", root, is_authority=True)
    (tmp_path / "root.pem").write_bytes(root.pem)

    def issue(name="localhost", *, days=1, whole_chain=True):
        leaf = certificate(name, intermediate, days=days)
        key = leaf.key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (tmp_path / "site.pem").write_bytes(leaf.pem + intermediate.pem * whole_chain + key)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tmp_path / "site.pem")
        return context

    return SimpleNamespace(root=tmp_path / "root.pem", latest=tmp_path / "site.pem", issue=issue)
