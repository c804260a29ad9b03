"""A page sends eight signals. Most have no receiver and the rest one, and pydispatch is slow over both."""

import logging
from collections.abc import Callable
from typing import Any

from pydispatch import dispatcher
from scrapy.exceptions import StopDownload
from scrapy.signalmanager import SignalManager
from twisted.python.failure import Failure

logger = logging.getLogger(__name__)

_ANY = dispatcher.Any
#: The receivers that a crawl has by default, with their arguments. They await nothing and answer nothing.
_USUAL = {
    "AutoThrottle._response_downloaded": ("response", "request", "spider"),
    "RowRecorder._item_scraped": ("item", "response"),
    "LargeFiles._headers_received": ("headers", "body_length", "request"),
    "LargeFiles._bytes_received": ("data", "request"),
}
Results = list[tuple[Callable[..., Any], Any]]


class QuickSignals(SignalManager):
    def send_catch_log(self, signal: object, **kwargs: Any) -> Results:
        results = self._send_directly(signal, kwargs)
        return super().send_catch_log(signal, **kwargs) if results is None else results

    async def send_catch_log_async(self, signal: object, **kwargs: Any) -> Results:
        results = self._send_directly(signal, kwargs)
        return await super().send_catch_log_async(signal, **kwargs) if results is None else results

    def _send_directly(self, signal: object, kwargs: dict[str, Any]) -> Results | None:
        """None, and nothing is sent, if there is any receiver but a usual one."""
        references: list[Any] = []
        for sender in (kwargs.get("sender", self.sender), _ANY):
            heard = dispatcher.connections.get(id(sender))
            if heard and (signal in heard or _ANY in heard):
                references += [*heard.get(signal, ()), *heard.get(_ANY, ())]
        if not references:
            return []
        is_alone = len(references) == 1 and isinstance(references[0], dispatcher.WEAKREF_TYPES)
        receiver: Any = is_alone and references[0]()
        if not (names := _USUAL.get(getattr(receiver, "__qualname__", ""))):
            return None
        try:
            return [(receiver, receiver(*[kwargs[name] for name in names]))]
        except Exception as error:
            if not isinstance(error, StopDownload):
                logger.exception("Error caught on signal handler: %s", receiver)
            return [(receiver, Failure())]  # type: ignore[no-untyped-call]
