"""libcurl's transfers on the event loop."""

import asyncio
import select
import sys
from contextlib import suppress
from typing import Any

import pycurl

if sys.platform != "linux":
    Multi = pycurl.AsyncCurlMulti
else:
    _EVENTS = {
        pycurl.POLL_IN: select.EPOLLIN,
        pycurl.POLL_OUT: select.EPOLLOUT,
        pycurl.POLL_INOUT: select.EPOLLIN | select.EPOLLOUT,
    }

    class Multi(pycurl.AsyncCurlMulti):
        """Watches its own sockets: each request starts and ends a watch, which is slow in asyncio."""

        def __init__(self) -> None:
            super().__init__()
            self._epoll = select.epoll()
            self._watched: set[int] = set()
            asyncio.get_running_loop().add_reader(self._epoll, self._on_events)

        def _on_socket(self, what: int, fd: int, *_: Any) -> None:
            if events := _EVENTS.get(what):
                (self._epoll.modify if fd in self._watched else self._epoll.register)(fd, events)
                self._watched.add(fd)
            elif fd in self._watched:
                self._watched.remove(fd)
                with suppress(OSError):  # A socket that is closed has left the set by itself.
                    self._epoll.unregister(fd)

        def _on_events(self) -> None:
            for fd, _ in self._epoll.poll(0):
                self._drive(fd, 0)  # type: ignore[attr-defined]

        async def aclose(self) -> None:
            await super().aclose()
            if not self._epoll.closed:
                asyncio.get_running_loop().remove_reader(self._epoll)
                self._epoll.close()
