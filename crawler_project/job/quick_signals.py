"""A page sends eight signals. Most have no receiver and the rest one, and pydispatch is slow over both."""

import logging
from collections.abc import Callable
from typing import Any

from pydispatch import dispatcher
from scrapy.signalmanager import SignalManager

logger = logging.getLogger(__name__)

_ANY = dispatcher.Any
#: The receivers that every crawl has, with their arguments. They await nothing and answer nothing.
_USUAL = {
    "AutoThrottle._response_downloaded": ("response", "request", "spider"),
    "RowRecorder._item_scraped": ("item", "response"),
}
Results = list[tuple[Callable[..., Any], Any]]


class QuickSignals(SignalManager):
    def send_catch_log(self, signal: object, **kwargs: Any) -> Results:
        return [] if self._sent_directly(signal, kwargs) else super().send_catch_log(signal, **kwargs)

    async def send_catch_log_async(self, signal: object, **kwargs: Any) -> Results:
        if self._sent_directly(signal, kwargs):
            return []
        return await super().send_catch_log_async(signal, **kwargs)

    def _sent_directly(self, signal: object, kwargs: dict[str, Any]) -> bool:
        """False if there is any receiver but a usual one."""
        references: list[Any] = []
        for sender in (kwargs.get("sender", self.sender), _ANY):
            heard = dispatcher.connections.get(id(sender))
            if heard and (signal in heard or _ANY in heard):
                references += [*heard.get(signal, ()), *heard.get(_ANY, ())]
        if len(references) != 1 or not isinstance(references[0], dispatcher.WEAKREF_TYPES):
            return not references
        receiver = references[0]()
        if not (names := _USUAL.get(getattr(receiver, "__qualname__", ""))):
            return False
        try:
            receiver(*[kwargs[name] for name in names])
        except Exception:
            logger.exception("Error caught on signal handler: %s", receiver)
        return True
