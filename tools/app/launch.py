"""Where both programs of the built application start."""

import os
import runpy
import sys

if sys.platform == "linux":
    # The browser and other programs that bnedit starts must not load this application's libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        if os.environ.get(name, "").startswith(sys._MEIPASS) or not os.environ.get(name):
            os.environ.pop(name, None)
    # A copy of bnedit that it starts then sets them up anew.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

# Compiled code is kept in the user's cache, and the application stays as it was installed.
os.environ.setdefault("NUMBA_CACHE_LOCATOR_CLASSES", "UserWideCacheLocator")

if sys.argv[1:2] == ["-P"]:
    # As `python -P SCRIPT`: layout runs Graphviz in a process of its own through `sys.executable`.
    del sys.argv[:2]
    runpy.run_path(sys.argv[0], run_name="__main__")
else:
    from bnedit.cli.main import main

    sys.exit(main())
