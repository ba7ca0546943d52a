# PyInstaller's recipe, which build.py runs: two programs that share one folder of libraries.
import re
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)
import contents
from contents import HERE, LIBRARY_FOLDER, ROOT, WORK

from bnedit import __version__
from bnedit.desktop.file_types import FOREIGN_SUFFIXES, OWN_SUFFIX

UNUSED_MODULES = [
    "PySide6.QtNetwork", "PySide6.QtDBus", "tkinter", "readline", "curses", "sqlite3", "ssl",
    "_ssl", "_hashlib", "lxml.objectify", "lxml.isoschematron", "numba.cuda", "numba.pycc",
    "numba.testing", "numba.tests", "numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool",
]
UNUSED_FILES = re.compile(r"/translations/|opengl32sw|pygraphviz/bin/")
# Every Linux desktop has these, and its drivers, fonts and keyboards need its own versions.
OF_THE_DESKTOP = re.compile(
    r"lib(stdc\+\+|gcc_s|glib-|gthread|gobject|pcre|fontconfig|freetype|expat|png|brotli|dbus"
    r"|systemd|cap\.|gcrypt|gpg-error|lz4|X11|Xau|Xdmcp|Xext|Xrender|bsd|md\.|z\.)"
)


def is_wanted(name, source, kind):
    is_system = kind == "BINARY" and source.startswith(("/lib", "/usr/lib"))
    is_unused = UNUSED_FILES.search(Path(name).as_posix())
    return not (is_unused or (is_system and OF_THE_DESKTOP.match(name)))


found = Analysis(
    [str(HERE / "launch.py")],
    pathex=[str(ROOT)],
    # Numba imports this one from C.
    hiddenimports=[*contents.own_modules(), "numba._devicearray"],
    datas=contents.own_data(),
    excludes=[*contents.installed_modules(declared=False), *UNUSED_MODULES],
    hookspath=[str(HERE / "hooks")],
    # bnedit.lazy reads the source of its callers, and bnedit.layout.dot runs as a script.
    # Numba files compiled code under its source's path, which in the archive is a relative one.
    module_collection_mode={"bnedit": "pyz+py", "bnedit.inference.batches": "py"},
)
binaries = [entry for entry in found.binaries if is_wanted(*entry)]
data = [entry for entry in found.datas if is_wanted(*entry)]
contents.gather_licences(WORK / "licences", [source for _, source, _ in binaries])
data += Tree(str(WORK / "licences"), prefix="licences")

# This hook would load Graphviz at every start, to find programs that bnedit does not use.
scripts = [entry for entry in found.scripts if entry[0] != "pyi_rth_pygraphviz"]
code = PYZ(found.pure)
programs = [
    EXE(
        code,
        scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=str(WORK / "bnedit.ico") if sys.platform == "win32" else None,
        contents_directory=LIBRARY_FOLDER,
        upx=False,
    )
    for name, console in (("bnedit", True), ("bnedit-gui", False))
]
folder = COLLECT(*programs, binaries, data, name="bnedit", upx=False)

if sys.platform == "darwin":
    kinds = [
        ("bnedit network", [OWN_SUFFIX], "Owner"),
        ("Bayesian network", FOREIGN_SUFFIXES, "Alternate"),
    ]
    BUNDLE(
        folder,
        name="bnedit.app",
        icon=str(WORK / "bnedit.icns"),
        bundle_identifier="org.bnedit.bnedit",
        version=__version__,
        info_plist={
            "CFBundleExecutable": "bnedit-gui",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "NSPrincipalClass": "NSApplication",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": name,
                    "CFBundleTypeExtensions": [suffix[1:] for suffix in suffixes],
                    "CFBundleTypeIconFile": "bnedit.icns",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": rank,
                }
                for name, suffixes, rank in kinds
            ],
        },
    )
