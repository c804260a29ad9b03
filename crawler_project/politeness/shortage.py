"""What this machine may run out of. No site is to blame for that."""

import errno
import os
import socket
import sys
from contextlib import suppress

from scrapy.settings import BaseSettings

_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)
#: The most that macOS grants when its hard limit is "unlimited".
_WANTED_FILES = 10_240
#: For the job's store, the outputs, the second process and name look-ups.
_OTHER_FILES = 32
#: What `select` can watch on Windows.
_WINDOWS_SOCKETS = 512
#: An idle TLS connection takes about 50 kB.
_MOST_CONNECTIONS = 1024


class Shortage(Exception):
    """A download failed for want of something local, which the message names."""


def shortage_behind(number: int | None) -> str | None:
    """Is a shortage the cause of an error with this errno? Libraries hide it, so a socket is tried too."""
    if number not in _SHORTAGES:
        try:
            socket.socket().close()
        except OSError as error:
            number = error.errno
    return os.strerror(number) if number in _SHORTAGES else None


def connection_limit(settings: BaseSettings) -> int:
    """How many connections may be open, once the process has taken all the open files that it may have."""
    # Each may need a second file: for its body, or to try IPv4 beside IPv6.
    possible = max(1, (_open_file_limit() - _OTHER_FILES) // 2)
    wanted = settings.getint("CONCURRENT_CONNECTIONS_PER_HANDLER")
    return min(possible, wanted or max(_MOST_CONNECTIONS, 2 * settings.getint("CONCURRENT_REQUESTS")))


def _open_file_limit() -> int:
    if sys.platform == "win32":
        return _WINDOWS_SOCKETS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return sys.maxsize
    raised = _WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, _WANTED_FILES)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, raised), hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
