"""A page sends eight signals, and most have no receiver. pydispatch takes long to find that out."""

from collections.abc import Callable
from typing import Any

from pydispatch import dispatcher
from scrapy import signals
from scrapy.signalmanager import SignalManager

_ANY = dispatcher.Any
Results = list[tuple[Callable[..., Any], Any]]


class QuickSignals(SignalManager):
    def send_catch_log(self, signal: object, **kwargs: Any) -> Results:
        return super().send_catch_log(signal, **kwargs) if self._receivers(signal, kwargs) else []

    async def send_catch_log_async(self, signal: object, **kwargs: Any) -> Results:
        # The job's own receiver of rows awaits nothing, so it needs no task.
        if signal is signals.item_scraped and self._receivers(signal, kwargs) == 1:
            return super().send_catch_log(signal, **kwargs)
        return await super().send_catch_log_async(signal, **kwargs)

    def _receivers(self, signal: object, kwargs: dict[str, Any]) -> int:
        count = 0
        for sender in (kwargs.get("sender", self.sender), _ANY):
            heard = dispatcher.connections.get(id(sender))
            if heard and (signal in heard or _ANY in heard):
                count += len(heard.get(signal, ())) + len(heard.get(_ANY, ()))
        return count
