"""Learning the numbers of the open network."""

from __future__ import annotations

from dataclasses import asdict, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal

from bnedit.learning import Fit, fit_parameters
from bnedit.learning.estimates import counts_of
from bnedit.learning.parameters import default_learners
from bnedit.learning.steps import stored_tables
from bnedit.model import BneditError, Network, Node
from bnedit.model.provenance import TableOptions
from bnedit.ui.data.fields import Amount, Choice, Ticks, node_labels
from bnedit.ui.data.previews import TableChanges, TaskResult
from bnedit.ui.data.source import Source
from bnedit.ui.data.task import Task
from bnedit.ui.widgets import Label, LinkButton, row


class TablesTask(Task):
    applied = Signal()

    def __init__(self, source: Source) -> None:
        summary = "Keep the arrows and learn the numbers, by EM where values or nodes are missing."
        super().__init__(source, summary, "Learn tables")
        self.prior_weight, self.smoothing = Amount(0, 0, 1e9, 2), Amount(1, 0, 1e6, 3)
        self.prior_weight.setSuffix(" cases a row")
        self.add("Present numbers are worth", self.prior_weight, "At 0 the cases decide.")
        self.unseen = Choice({"possible": "Stays possible", "smoothing": "As I set it"})
        tip = "Each cell gets one extra case, but a zero that you typed stays."
        self.add("What no case shows", self.unseen, tip)
        self.add("Extra cases in each cell", self.smoothing, "Above 0, nothing becomes impossible.")
        self.seed = Amount(0, 0, 1e9)
        self.add("Seed", self.seed, "Another seed starts EM from other points.")
        self.nodes = Ticks("Nodes that learn")
        self.nodes.changed.connect(self.revise)
        picks = {"All": lambda: self.session.network.drawn, "None": tuple}
        picks["Unfilled"] = lambda: _unfilled(self.session.network)
        picks["Selected"] = lambda: self.session.selection
        links = [LinkButton(text, partial(self._pick, names)) for text, names in picks.items()]
        self.body.addLayout(row(Label("Nodes that learn", wrap=False), None, *links, spacing=6))
        self.body.addWidget(self.nodes, 1)
        self.session.loaded.connect(self._recall)
        self._recall()

    def _recall(self) -> None:
        known = self.session.network.provenance.tables or TableOptions()
        self.prior_weight.setValue(known.prior_weight)
        self.unseen.set_key("possible" if known.smoothing is None else "smoothing")
        self.smoothing.setValue(1 if known.smoothing is None else known.smoothing)
        self.seed.setValue(min(known.seed, self.seed.maximum()))
        self.nodes.forget()

    def _pick(self, names: Any) -> None:
        self.nodes.tick_only(names())

    def refresh(self) -> None:
        net, reading = self.session.network, self.source.reading
        self.form.setRowVisible(self.smoothing, self.unseen.key == "smoothing")
        labels = node_labels(net)
        if reading is not None and reading.matched is not None:
            for name in labels.keys() - reading.matched.cases.codes.keys():
                labels[name] += "  (no column)"
        usual = default_learners(net)
        if unfilled := _unfilled(net):
            # In a half-built network the finished tables are somebody's work.
            usual = [name for name in usual if name in unfilled or _was_learned(net[name])]
        if (known := net.provenance.tables) and known.nodes is not None:
            usual = [*known.nodes, *unfilled]
        self.nodes.offer(labels, usual)

    def options(self) -> TableOptions:
        self.refresh()
        if not self.nodes.ticked:
            raise BneditError("Tick the nodes that learn, under Tables.")
        is_usual = {*self.nodes.ticked} == {*default_learners(self.session.network)}
        return TableOptions(
            None if is_usual else tuple(self.nodes.ticked),
            self.prior_weight.value(),
            self.smoothing.value() if self.unseen.key == "smoothing" else None,
            seed=self.seed.whole,
        )

    def begin(self) -> None:
        if not len(self.session.network):
            raise BneditError("There is no network yet. Learn one under Arrows.")
        (net, matched), options = self.source.to_learn_from(), self.options()
        net = net.replace(provenance=replace(net.provenance, tables=options))
        self.run(
            lambda progress: fit_parameters(
                net, matched.cases, **asdict(options), rows=matched.sheet.rows, progress=progress
            ),
            partial(self._preview, net, matched.cases.size_text),
        )

    def _preview(self, old: Network, cases: str, fit: Fit) -> None:
        if not fit.learned:
            self.say("\n".join(fit.notices), "warning")
            return
        title = f"{fit.method}, from {cases}"
        offers = ("Apply", partial(self._apply, fit, title)), ("Discard", self.revise)
        self.show_result(TaskResult(title, fit.notices, TableChanges(old, fit), *offers))

    def _apply(self, fit: Fit, title: str) -> None:
        nodes = [fit.network[name] for name in fit.learned]
        known = fit.network.provenance
        if self.apply("Learn tables", lambda net: net.with_nodes(*nodes, provenance=known)):
            self.applied.emit()
            self.session.notify(f"Learned {title}.", details=fit.notices)


def _unfilled(net: Network) -> set[str]:
    stored = stored_tables(net, net.drawn)
    return {net.drawn_name(name) for name in stored if net[name].definition.has_rows_to_fill}


def _was_learned(node: Node) -> bool:
    return counts_of(node) is not None
