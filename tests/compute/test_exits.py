import signal

import pytest

from rst_coherence.compute.exits import exit_cleanly


def test_sigterm_acts_once_as_ctrl_c_and_later_errors_are_not_blamed(capsys):
    handler, steps = signal.getsignal(signal.SIGTERM), []
    try:
        with pytest.raises(SystemExit) as raised, exit_cleanly():
            try:
                signal.raise_signal(signal.SIGTERM)
            except KeyboardInterrupt:
                signal.raise_signal(signal.SIGTERM)
                steps.append("cleared up")
                raise OSError("the server has gone") from None
    finally:
        signal.signal(signal.SIGTERM, handler)
    assert raised.value.code == 143 and steps == ["cleared up"]
    assert capsys.readouterr().err == "Stopped. Finished work is kept.\n"
