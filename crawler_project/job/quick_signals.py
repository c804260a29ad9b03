"""A page sends eight signals, and most have no receiver. pydispatch takes long to find that out."""

from collections.abc import Callable
from typing import Any

from pydispatch import dispatcher
from scrapy.signalmanager import SignalManager


class QuickSignals(SignalManager):
    def send_catch_log(self, signal: object, **kwargs: Any) -> list[tuple[Callable[..., Any], Any]]:
        for sender in (kwargs.get("sender", self.sender), dispatcher.Any):
            heard = dispatcher.connections.get(id(sender))
            if heard and (signal in heard or dispatcher.Any in heard):
                return super().send_catch_log(signal, **kwargs)
        return []
