import pytest
from pydispatch import dispatcher

from crawler_project.job.quick_signals import QuickSignals


class Sender:
    pass


def answer():
    return "heard"


@pytest.mark.parametrize("any_signal", [False, True])
@pytest.mark.parametrize("any_sender", [False, True])
def test_a_signal_reaches_every_kind_of_receiver(any_signal, any_sender):
    signals, signal = QuickSignals(Sender()), object()
    route = {
        "signal": dispatcher.Any if any_signal else signal,
        "sender": dispatcher.Any if any_sender else signals.sender,
    }
    assert signals.send_catch_log(signal) == []
    dispatcher.connect(answer, **route)
    try:
        assert signals.send_catch_log(signal) == [(answer, "heard")]
    finally:
        dispatcher.disconnect(answer, **route)
