"""Uses the built application as its users would. It runs inside it.

It looks for what packaging loses: modules, plug-ins and data. The tests check the numbers.
Its arguments are the top-level modules of the declared dependencies.
"""

from __future__ import annotations

import ast
import importlib.util
import io
import os
import pkgutil
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

import bnedit
from bnedit.cli.main import main
from bnedit.paths import EXAMPLES

_SECONDS_TO_WAIT = 120
_CARRIED = {"bnedit", *sys.argv[1:], *sys.stdlib_module_names} - {"fcntl"}
_SCORES_AGAIN = """
import bnedit
from bnedit.inference.batches.passes import run
net = bnedit.example("chest-clinic")
bnedit.Engine(net).score(bnedit.learning.sample_cases(net, 1_000_000, missing=0.5), [])
assert run.stats.cache_hits
"""


def command(*words: object, makes: str = "") -> str:
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as said:
        code = main([*map(str, words), *([makes] if makes else [])])
    assert code == 0, (words, said.getvalue())
    assert not makes or Path(makes).stat().st_size, makes
    return printed.getvalue()


def both_programs_start() -> None:
    for name in ("bnedit", "bnedit-gui"):
        program = Path(sys.executable).with_stem(name)
        words = [program, "ask", EXAMPLES / "sprinkler.bnedit", "P(Rain=yes | WetGrass=yes)"]
        done = subprocess.run(words, input="", capture_output=True, encoding="utf-8")
        assert done.returncode == 0 and "Rain" in done.stdout, done


@contextmanager
def unless_optional() -> Iterator[None]:
    """Parts of the library serve scripts that bring their own pandas or scikit-learn."""
    try:
        yield
    except ImportError as error:
        missing = error.name or getattr(error.__context__, "name", None) or "bnedit"
        if missing.partition(".")[0] in _CARRIED:
            raise


def every_import_works() -> None:
    """Also those inside functions, which nothing else here may reach."""
    for found in pkgutil.walk_packages(bnedit.__path__, "bnedit."):
        with unless_optional():
            importlib.import_module(found.name)
        source = importlib.util.find_spec(found.name).loader.get_source(found.name)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [alias.name for alias in node.names]
                with unless_optional():
                    __import__(getattr(node, "module", names[0]), fromlist=names)
    for name in bnedit.__all__:
        with unless_optional():
            getattr(bnedit, name)


def every_example_is_solved_and_drawn() -> None:
    examples = list(EXAMPLES.glob("*.bnedit"))
    assert examples
    for path in examples:
        assert command("query", path)
        command("render", path, "-o", makes=f"{path.stem}.svg")


def graphviz_arranges_in_its_own_process() -> None:
    from bnedit.layout import arrange, layers

    assert layers._dot_loads() or (sys.platform == "win32" and "ARM64" in sys.version)
    leaves = [bnedit.Node(f"L{number}", parents=["Hub"]) for number in range(100)]
    places = arrange(bnedit.Network([bnedit.Node("Hub"), *leaves])).diagram.positions
    assert len(set(places.values())) == 101


def networks_are_learned_from_sheets() -> None:
    source = EXAMPLES / "sprinkler.bnedit"
    for cases in ("cases.csv", "Fälle.xlsx"):
        command("sample", source, "-n", 500, "--missing", 0.05, "-o", makes=cases)
        command("learn", cases, "-o", makes="learned.bnedit")
        assert bnedit.load("learned.bnedit").arrows
        command("score", source, cases, "-t", "Rain", "-o", makes=f"scored {cases}")


def long_jobs_are_compiled() -> None:
    source = EXAMPLES / "chest-clinic.bnedit"
    engine = bnedit.Engine(bnedit.load(source))
    cases = bnedit.learning.sample_cases(engine.network, 1_000_000, missing=0.5)
    assert not engine.score(cases, [next(iter(engine.network))]).impossible.any()
    assert sys.modules["bnedit.inference.batches.passes"].run.signatures
    # Another start, from another folder, finds the code again.
    Path("elsewhere").mkdir()
    Path("again.py").write_text(_SCORES_AGAIN, encoding="utf-8")
    subprocess.run([sys.executable, "-P", Path("again.py").resolve()], cwd="elsewhere", check=True)


def files_pictures_and_reports_are_written() -> None:
    from bnedit.formats import FORMATS

    source = EXAMPLES / "chest-clinic.bnedit"
    for suffix in (known.suffixes[0] for known in FORMATS if known.can_write):
        command("convert", source, makes=f"copy{suffix}")
        assert len(bnedit.load(f"copy{suffix}")) == len(bnedit.load(source))
    for suffix in ("png", "pdf", "tex"):
        command("render", source, "-o", makes=f"picture.{suffix}")
    for suffix in ("html", "pdf", "docx"):
        command("report", source, "-o", makes=f"report.{suffix}")


def the_window_shows_examples_and_the_manual() -> None:
    from PySide6.QtCore import QSettings
    from PySide6.QtGui import QImageReader

    from bnedit.ui import theme
    from bnedit.ui.features import FEATURES
    from bnedit.ui.manual import Manual
    from bnedit.ui.runner import stop_workers
    from bnedit.ui.window import Window

    def wait_until(is_done: Callable[[], object]) -> None:
        deadline = time.monotonic() + _SECONDS_TO_WAIT
        while not is_done():
            assert not faults and time.monotonic() < deadline, faults
            application.processEvents()
            time.sleep(0.01)

    faults = []
    sys.excepthook = lambda *fault: (faults.append(fault), sys.__excepthook__(*fault))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.getcwd())
    theme.apply("light")
    assert b"svg" in QImageReader.supportedImageFormats()
    assert not theme.icon("bnedit").pixmap(32).isNull()
    window = Window()
    window.install(FEATURES)
    window.show()
    results = []
    window.session.result_changed.connect(lambda *_: results.append(window.document.name))
    for path in EXAMPLES.glob("*.bnedit"):
        results.clear()
        window.open_example(path)
        wait_until(lambda: results and window.document.is_at_rest)
        assert not window.grab().isNull()
    window.show_help("tutorial")
    assert "evidence" in window.findChild(Manual).browser.toPlainText()
    window.close_without_asking()
    assert stop_workers(_SECONDS_TO_WAIT) and not faults


if __name__ == "__main__":
    from PySide6.QtWidgets import QApplication

    has_no_display = sys.platform == "linux" and not os.environ.get("DISPLAY")
    application = QApplication(["bnedit", *(["-platform", "offscreen"] if has_no_display else [])])
    failed = False
    for step in (
        both_programs_start,
        every_import_works,
        every_example_is_solved_and_drawn,
        graphviz_arranges_in_its_own_process,
        networks_are_learned_from_sheets,
        long_jobs_are_compiled,
        files_pictures_and_reports_are_written,
        the_window_shows_examples_and_the_manual,
    ):
        try:
            step()
            print("ok:", step.__name__, flush=True)
        except Exception:
            failed = True
            print("FAILED:", step.__name__, traceback.format_exc(), flush=True)
    sys.exit(failed)
