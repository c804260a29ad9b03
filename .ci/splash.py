"""Runs Splash 3.5 on today's libraries: `.venv-splash/bin/python .ci/splash.py PORT`."""

import json
import os
import sys
from types import SimpleNamespace

# This file's own name would hide the package.
del sys.path[0]

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.geteuid() == 0:
    os.environ["QTWEBENGINE_DISABLE_SANDBOX"] = "1"


def main() -> None:
    import lupa.lua52
    from PyQt5.QtCore import QTimer

    # Splash is written for Lua 5.2, and lupa would choose its newest.
    sys.modules["lupa"] = lupa.lua52

    # Since Python 3.10, a float is not taken for an integer.
    start = QTimer.start
    QTimer.start = lambda timer, *milliseconds: start(timer, *map(int, milliseconds))

    import splash.render_options
    import splash.server

    # Python 3.9 removed the `encoding` argument.
    splash.render_options.json = SimpleNamespace(loads=lambda text, encoding=None: json.loads(text))

    options = "--ip 127.0.0.1 --disable-xvfb --disable-ui --browser-engines webkit"
    sys.argv[1:] = ["--port", sys.argv[1], *options.split()]
    splash.server.main()


if __name__ == "__main__":
    main()
