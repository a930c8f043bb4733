"""Many seeds of several algorithms or settings, with curves that firm up as the seeds finish."""

import contextlib
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QProgressBar, QSpinBox, QWidget

from gridlab.algorithms import catalogue
from gridlab.errors import Error, quote
from gridlab.experiments import Comparison, Experiment, Setup, Variant
from gridlab.experiments.comparison import BLANKED
from gridlab.experiments.own_runs import check_is_data
from gridlab.formats.tables import EXCEL
from gridlab.gui import figures
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.experiment_options import ExperimentOptions
from gridlab.gui.drawing.chart import ChartView
from gridlab.gui.messages import Fault
from gridlab.gui.theme import Theme
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import Button, Entry, Picker, column, holding, label, named, plain_editor, row
from gridlab.setting import written

_EXTRAS = {
    "greedy_value": "True value of the greedy policy",
    "regret": "Regret and total reward",
    "bias-variance": "Bias² and variance",
    "estimates": "Estimates along a row",
}


class ExperimentDialog(QDialog):
    """`open_seed` shows one seed of one variant in the main window."""

    def __init__(
        self,
        parent: QWidget,
        setup: Setup,
        theme: Theme,
        open_seed: Callable[[Setup, Variant, int], None],
        save: Callable[[Setup, Path], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Experiment: {setup.heading}")
        self._opened, self._setup, self._open_seed, self._write = setup, setup, open_seed, save
        self._experiment: Experiment | None = None
        self.comparison: Comparison | None = None
        self._future: Future[Comparison] | None = None
        self._pool, self._cancel, self._warned = ThreadPoolExecutor(1), threading.Event(), ""
        self._drawing_due, self._wanted = 0.0, (setup.plot, setup.metric)
        self._plots: list[tuple[str, str]] = []
        self.fault, self._timer = Fault(), QTimer(self, interval=250)
        self._timer.timeout.connect(lambda: self.fault.catch(self._poll))

        self.runs = plain_editor("Runs to compare", "\n".join(_lines(setup.runs)))
        offered = {name: name for name in (*setup.own, *catalogue())}
        adder = Picker("Add an algorithm", {"": "Add an algorithm…"} | offered)
        adder.activated.connect(lambda: self._add(adder))
        self.seeds, self.length = Entry("Seeds"), Entry("Episodes", "500")
        self.shared = Entry("Settings for all", "like init=0.5 gamma=1")
        self.seeds.show_value(setup.seeds)
        self.shared.textChanged.connect(
            lambda text: self.length.setPlaceholderText("no limit" if re.search(r"\bsteps\s*=", text) else "500")
        )
        self.length.show_value(_listed(setup.settings.get("episodes", "")))
        shown = {name: value for name, value in setup.settings.items() if name not in ("episodes", "replay")}
        self.shared.show_value(" ".join(f"{name}={_listed(value)}" for name, value in shown.items()))
        self.extras = {key: QCheckBox(title) for key, title in _EXTRAS.items()}
        for key, box in self.extras.items():
            box.setChecked(key in setup.asked)
        fields = QFormLayout()
        for name, entry in (("Seeds", self.seeds), ("Episodes", self.length), ("For all", self.shared)):
            fields.addRow(name, entry)
        button = self.fault.button
        self.start = button("Run Experiment", self.toggle, "primary")
        self.progress, self.notes = QProgressBar(format="%v of %m runs", maximum=1), label(role="help", wrap=True)
        self.progress.hide()
        about = "One algorithm a line. Lists multiply out:\nn-step-td n=1,4 alpha=0.1,0.2\nA range is first:last:step."
        what = column(label("RUNS", "heading"), self.runs, adder, label(about, "help"), 6, fields)
        how = column(label("ALSO MEASURE", "heading"), *self.extras.values(), 6)
        self.options = ExperimentOptions(setup)
        left = holding(column(what, how, self.options, self.fault, row(self.start, self.progress)))
        left.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 40))

        self.plots, self.chart = Picker("Plot"), ChartView(theme, 13)
        self.plots.activated.connect(lambda: self.fault.attempt(self._draw))
        self.variant, self.seed = Picker("Run to open"), named(QSpinBox(prefix="seed "), "Seed to open")
        buttons = button("Export Figure…", self._export_figure), button("Export Table…", self._export_table)
        self.seeds_exporter = button("Export Seeds…", lambda: self._export_table(True))
        self.seeds_exporter.hide()
        medians = button("Run Again with Medians", self._show_medians)
        self.offer = holding(row(label(BLANKED, "help"), medians, None))
        self.offer.hide()
        self.opener = Button("Open in the Grid", self._open, "link")
        self._results: list[QWidget] = [self.plots, self.variant, self.seed, self.opener, *buttons]
        for widget in self._results:
            widget.setEnabled(False)
        saver = button("Save Set-up…", self._save)
        lesson = label(" ".join(f"{setup.text} {setup.question}".split()), wrap=True)
        lesson.setMaximumHeight(200 if lesson.text() else 0)
        right = column(
            row(self.plots, None, *buttons, self.seeds_exporter, saver, spacing=12),
            lesson,
            self.chart,
            self.notes,
            self.offer,
            row(self.variant, self.seed, self.opener, None),
        )
        self.plots.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self.variant.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self.setLayout(row(left, right, spacing=14, margin=12))
        self.resize(1120, 620)
        self.kept: list[object] = self._typed()
        """What the fields said when it was opened or last saved."""

    def _typed(self) -> list[object]:
        options = self.options
        entries = self.seeds, self.length, self.shared, options.worlds, options.changes, options.start
        ticks = (box.isChecked() for box in (*self.extras.values(), options.each_seed))
        return [self.runs.toPlainText(), *(entry.text() for entry in entries), *ticks, options.average.currentIndex()]

    @property
    def edited(self) -> bool:
        return self._typed() != self.kept

    def note_saved(self) -> None:
        self.kept = self._typed()

    def setup(self) -> Setup:
        """What the fields say."""
        typed = {"episodes": self.length.text().strip() or None}
        for word in re.sub(r"\s*([=,:])\s*", r"\1", re.sub(r"""['"\\]""", "", self.shared.text())).split():
            if "=" not in word:
                raise Error(f"A setting reads like init=0.5, not {quote(word)}.")
            typed[word.partition("=")[0]] = word.partition("=")[2]
        # What still reads as it was shown stays as it was given, so no value has to survive being made into text.
        given = self._opened.settings
        settings = {"replay": given.get("replay")} | {
            name: given[name] if name in given and text == _listed(given[name]) else text
            for name, text in typed.items()
        }
        runs = tuple(filter(str.strip, self.runs.toPlainText().splitlines()))
        same = runs == _lines(self._opened.runs)
        setup = self._opened.with_runs(self._opened.runs if same else runs, settings, **self.options.keys())
        if not same:
            setup = _with_the_plot_of(self._opened, setup)
        ticked = [key for key, box in self.extras.items() if box.isChecked()]
        also = [name for name in setup.also if name not in _EXTRAS or name in ticked]
        also += [key for key in ticked if key not in setup.asked]
        # The title heads the chart, and does not describe other runs.
        return setup.replace(seeds=self.seeds.text(), also=tuple(also), title=setup.title * same)

    @property
    def running(self) -> bool:
        return self._future is not None

    def toggle(self) -> None:
        if self._future:
            return self._cancel.set()
        experiment = Experiment(self.setup())
        if experiment.warning and self._warned != experiment.warning:
            self._warned = experiment.warning
            raise Error(f"{experiment.warning} Press Run Experiment again to start it.")
        self._experiment, self._setup = experiment, experiment.setup
        self._cancel.clear()
        self._future = self._pool.submit(experiment.run, cancel=self._cancel)
        self.start.setText("Cancel")
        self.progress.setRange(0, experiment.total)
        self.progress.setValue(0)
        self.progress.show()
        self.offer.hide()
        if self.plots.count():
            self._wanted = self._plots[self.plots.currentIndex()]
        self.plots.clear()
        self.variant.clear()
        for variant in self._setup.variants():
            self.variant.addItem(variant.caption(), variant)
        self.seed.setMaximum(min(self._setup.seeds, 2**31) - 1)
        first = {variant.settings.get("seed", 0) for variant in self._setup.variants()}
        self.seed.setPrefix("seed " if first == {0} else f"seed {first.pop()} + " if len(first) == 1 else "its seed + ")
        self._timer.start()

    def done(self, result: int) -> None:
        """Closing ends the work. What has been measured stays, for when it is opened again."""
        self._cancel.set()
        super().done(result)

    def _add(self, adder: Picker) -> None:
        if adder.currentIndex():
            self.runs.appendPlainText(adder.currentData())
            adder.setCurrentIndex(0)

    def _show_medians(self) -> None:
        self.options.show_medians()
        self.toggle()

    def _poll(self) -> None:
        assert self._experiment is not None
        assert self._future is not None
        self.progress.setValue(self._experiment.done)
        if self._future.done():
            future, self._future = self._future, None
            self._timer.stop()
            self.start.setText("Run Experiment")
            self.progress.hide()
            future.result()
        if self.running and time.perf_counter() < self._drawing_due:
            return
        started = time.perf_counter()
        self.comparison = comparison = self._experiment.comparison()
        if not self.plots.count() and (plots := comparison.plots()):
            self._list_plots(plots)
        self.notes.setText(" ".join(comparison.notes[self.running :]))
        for widget in self._results:
            widget.setEnabled(self.plots.count() > 0)
        self.seeds_exporter.setVisible(self._setup.keeps_seeds and self.plots.count() > 0)
        # The first seeds may not give every line of a plot yet.
        with contextlib.suppress(Error) if self.running else contextlib.nullcontext():
            self._draw()
        if self._setup.average == "median":  # those of many seeds take a while
            self._drawing_due = started + 5 * (time.perf_counter() - started)

    def _list_plots(self, plots: list[tuple[str, str, str]]) -> None:
        """The plot that was shown stays, or else its metric. Many curves give way to a study that is new."""
        plot, metric = self._wanted
        if plot == "curves" and self.variant.count() > 8 and "study" not in dict(self._plots):
            plot = "study"
        self._plots = [one[:2] for one in plots]
        self.plots.addItems([title for _, _, title in plots])
        likeness = [
            (kind == plot and (name == metric or not (name and metric)), name == metric != "", kind == plot)
            for kind, name in self._plots
        ]
        self.plots.setCurrentIndex(likeness.index(max(likeness)))

    def _draw(self) -> None:
        if self.comparison and self.plots.count():
            plot, metric = self._plots[self.plots.currentIndex()]
            self.chart.show_chart(self.comparison.chart(plot, metric or None))
            self.offer.setVisible(bool(metric) and not self.running and self.comparison.blanked(metric))

    def _open(self) -> None:
        self.hide()  # it would cover the grid
        self._open_seed(self._setup, self.variant.currentData(), self.seed.value())

    def _export_figure(self) -> None:
        if chosen := paths.to_write(self, "Export Figure", self._setup.heading, paths.PICTURES):
            figures.picture(self.chart.chart, chosen.path)

    def _export_table(self, each_seed: bool = False) -> None:
        comparison, name = self.comparison, self._setup.heading + " seeds" * each_seed
        if comparison and (chosen := paths.to_write(self, "Export Table", name, paths.TABLES)):
            path, kind = chosen
            in_background(self, "Writing the table…", lambda: comparison.to_csv(path, kind.dialect is EXCEL, each_seed))

    def to_keep(self) -> Setup:
        """With the plot that is shown."""
        setup = self.setup().replace(title=self._opened.title)
        check_is_data(setup.variants())
        if self.plots.count() and setup.runs == self._setup.runs:
            plot, metric = self._plots[self.plots.currentIndex()]
            setup = setup.replace(plot=plot, metric=metric)
        return setup

    def _save(self) -> None:
        setup = self.to_keep()
        if chosen := paths.to_write(self, "Save Set-up", self._setup.heading + " set-up", [paths.SETUP]):
            self._write(setup, chosen.path)
            self.note_saved()


def _with_the_plot_of(earlier: Setup, setup: Setup) -> Setup:
    """If it suits the new runs too."""
    try:
        plot = {key: getattr(earlier, key) for key in ("plot", "metric", "against", "y_range")}
        return Experiment(setup.replace(**plot)).setup
    except Error:
        return setup.replace(levels={})


def _lines(runs: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(" ".join(run.split()) for run in runs)


def _listed(value: Any) -> str:
    return ",".join(map(_listed, value)) if isinstance(value, list) else "".join(written(value).split())
