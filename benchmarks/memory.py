"""Peak memory of all processes together, with default settings. A stub proxy plays every site."""

import asyncio
import random
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.measure import crawl

_random = random.Random(1)
_WORDS = [_random.randbytes(_random.randint(1, 4)).hex() for _ in range(5000)]
_CHUNK = 1 << 20


def _prose(size):
    paragraphs = "".join(
        f"<p>{' '.join(_random.choices(_WORDS, k=16))}</p>\n" for _ in range(20_000)
    ).encode()
    return (paragraphs * (size // len(paragraphs) + 1))[:size]


def _robots(size):
    """Each site's is its own."""
    rules = (f"Disallow: /{'/'.join(_random.choices(_WORDS, k=2))}/\n" for _ in range(size // 20))
    return f"User-agent: *\n{''.join(rules)}"[:size].rpartition("\n")[0].encode()


def _resident(pid):
    """Bytes, with those of its descendants."""
    with suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096
        children = [
            child
            for file in Path(f"/proc/{pid}/task").glob("*/children")
            for child in file.read_text().split()
        ]
        return own + sum(map(_resident, children))
    return 0


async def _peak(sites, page, robots_size):
    async def answer(reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            while url := (await reader.readuntil(b"\r\n\r\n")).split()[1]:
                body = _robots(robots_size) if url.endswith(b"robots.txt") else page
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % len(body)
                )
                for start in range(0, len(body), _CHUNK):
                    writer.write(memoryview(body)[start : start + _CHUNK])
                    await writer.drain()
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, backlog=2000) as proxy:
        Path("seeds.txt").write_text("".join(f"http://s{number}.test/\n" for number in range(sites)))
        address = f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        command = crawl("linkspider", "-L", "WARNING", seeds="seeds.txt", proxy=address)
        process, peak = subprocess.Popen(command, stderr=subprocess.PIPE, text=True), 0
        output = asyncio.ensure_future(asyncio.to_thread(process.communicate))
        while not output.done():
            peak = max(peak, _resident(process.pid))
            await asyncio.sleep(0.03)
    shutil.rmtree(".scrapy")
    return peak, next(line.strip() for line in output.result()[1].splitlines() if line.startswith("  Pages"))


def _report(label, sites, page, robots_size=0):
    started = time.monotonic()
    peak, pages = asyncio.run(_peak(sites, page, robots_size))
    print(f"{sites:6,} sites, {label:20} {peak / 1e6:4.0f} MB  {time.monotonic() - started:4.0f} s  {pages}")


def sites(runs):
    """Many sites with a robots.txt each."""
    for count, size in ((4000, 10_000), (20_000, 3000)):
        _report(f"robots.txt of {size // 1000} kB", count, b"<title>Home</title><p>Welcome", size)


def bodies(runs):
    """256 sites that each serve one large page. This needs 13 GB of disk."""
    for megabytes in (5, 50):
        _report(f"a page of {megabytes} MB", 256, _prose(megabytes * 10**6))
