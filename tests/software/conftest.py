"""Real web software on loopback, from Debian's packages."""

import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest


class WordPress:
    """200 posts at /post-N/, each with UNIQN, and five private ones with SECRET: see content.php."""

    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.login = {"login": url + "/wp-login.php", "form.log": "admin", "form.pwd": "practice-password"}

    def sql(self, query):
        command = ["mariadb", "-S", self.folder / "db.sock", "-N", "wp", "-e", query]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="session")
def wordpress():
    if not (Path("/usr/share/wordpress").is_dir() and shutil.which("mariadb") and shutil.which("php")):
        pytest.skip("WordPress is not installed: .ci/run names the packages")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # Not under tmp_path, which is too long a path for the database's socket.
    with tempfile.TemporaryDirectory() as folder:
        command = ["bash", Path(__file__).with_name("wordpress") / "serve", folder, str(port)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert "ready\n" in iter(server.stdout.readline, "")
                Path(folder, "www/robots.txt").write_text("User-agent: *\nAllow: /\n")
                yield WordPress(Path(folder), f"http://127.0.0.1:{port}")
            finally:
                server.terminate()
