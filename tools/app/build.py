"""Builds the self-contained application for this system into `dist`. `python dev.py build` runs it.

The steps are `freeze`, `check` and `wrap`. Name some to run only those.
"""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from contents import HERE, LIBRARY_FOLDER, ROOT, WORK, installed_modules

from bnedit import __version__
from bnedit.desktop.file_types import FOREIGN_SUFFIXES, OWN_SUFFIX
from bnedit.paths import RESOURCES

DIST = ROOT / "dist"
PROGRAMS = DIST / ("bnedit.app/Contents/MacOS" if sys.platform == "darwin" else "bnedit")
_ICON_PIXELS = 1024
_SECONDS_TO_CHECK = 1200


def freeze() -> None:
    """Gather Python, the libraries and bnedit into a folder."""
    WORK.mkdir(parents=True, exist_ok=True)
    _draw_icons()
    places = ["--distpath", DIST, "--workpath", WORK]
    _run(sys.executable, "-m", "PyInstaller", "--noconfirm", *places, HERE / "bnedit.spec")
    if sys.platform == "linux":
        # These come with debugging symbols. `strip` damages others, such as numpy's OpenBLAS.
        heavy = ("libpython*", "_polars*/*.so", "python3*/*/*.so", "llvmlite/*/*.so")
        inside = PROGRAMS / LIBRARY_FOLDER
        _run("strip", "--strip-unneeded", *(path for some in heavy for path in inside.glob(some)))


def _draw_icons() -> None:
    from PIL import Image
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(RESOURCES / "icons" / "bnedit.svg"))
    reader.setScaledSize(QSize(_ICON_PIXELS, _ICON_PIXELS))
    reader.read().save(str(WORK / "bnedit.png"))
    for suffix in ("ico", "icns"):
        Image.open(WORK / "bnedit.png").save(WORK / f"bnedit.{suffix}")


def check() -> None:
    """Use the built program, in an empty folder and with no Python on the path."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    with tempfile.TemporaryDirectory(prefix="bnedit é ") as folder:
        command = [PROGRAMS / "bnedit", "-P", HERE / "smoke.py", *installed_modules(declared=True)]
        environment = kept | {"PATH": folder}
        if subprocess.call(command, cwd=folder, env=environment, timeout=_SECONDS_TO_CHECK):
            sys.exit("The built program failed its check.")


def wrap() -> None:
    """Make the one file that users download."""
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    name = DIST / f"bnedit-{__version__}-{system}-{platform.machine().lower()}"
    if sys.platform == "win32":
        made = _windows_installer(f"{name}-setup.exe")
    elif sys.platform == "darwin":
        made = _disk_image(f"{name}.dmg")
    else:
        made = shutil.make_archive(str(name), "xztar", DIST, "bnedit", owner="root", group="root")
    print(f"Made {made}, {Path(made).stat().st_size / 1e6:.0f} MB.")


def _windows_installer(target: str) -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    if not (makensis := shutil.which("makensis") or shutil.which("makensis", path=usual)):
        sys.exit(f"The application is in {PROGRAMS}. To make its installer, install NSIS 3.")
    values = {
        "VERSION": __version__,
        "SOURCE": PROGRAMS,
        "LIBRARY": LIBRARY_FOLDER,
        "ICON": WORK / "bnedit.ico",
        "TARGET": target,
        "OWN_SUFFIX": OWN_SUFFIX,
        "SUFFIXES": "|".join([OWN_SUFFIX, *FOREIGN_SUFFIXES]),
    }
    _run(makensis, "-V2", *(f"-D{k}={v}" for k, v in values.items()), HERE / "windows.nsi")
    return target


def _disk_image(target: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        _run("ditto", DIST / "bnedit.app", Path(folder, "bnedit.app"))
        Path(folder, "Applications").symlink_to("/Applications")
        _run("hdiutil", "create", "-ov", "-volname", "bnedit", "-srcfolder", folder, target)
    return target


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


if __name__ == "__main__":
    steps = {step.__name__: step for step in (freeze, check, wrap)}
    if not steps.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    for chosen in sys.argv[1:] or steps:
        steps[chosen]()
