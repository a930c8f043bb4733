"""What an experiment for a paper may need: more worlds, changes on the way, and medians. It is folded away."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout

from gridlab.experiments import Setup
from gridlab.experiments.world_rules import rules_of, word_for
from gridlab.experiments.written_worlds import world_of
from gridlab.gui.widgets import Entry, Fold, Picker, column, holding, label, tip
from gridlab.setting import written

_BANDS = (0.25, 0.75), (0.1, 0.9), (0.0, 1.0)


class ExperimentOptions(Fold):
    def __init__(self, setup: Setup) -> None:
        self._opened = setup
        worlds, changes = Entry("Also on", "like windy; bridge"), Entry("Changes", "like move=1000 3,8=#")
        start, each_seed = Entry("Start in", "the world's own starts"), QCheckBox("Keep each seed, to export")
        bands = dict.fromkeys([*_BANDS, setup.quantiles])
        medians = {place: "Median, quantiles {:g} to {:g}".format(*band) for place, band in enumerate(bands, 1)}
        average = Picker("Show", {0: "Mean, with 95% bounds"} | medians)
        fields = QFormLayout()
        for field, about in (
            (worlds, "Further built-in worlds, with ; between them. Every run is made on each."),
            (
                changes,
                "When, and then cells to paint or rules to set, like episode=50 slip=0.2. Put ; between changes.",
            ),
            (start, "The cell or state in which every episode starts."),
            (average, "A median stays in sight when a few seeds loop for ever."),
        ):
            field.setToolTip(tip(about))
            fields.addRow(field.accessibleName(), field)
        rules = ", ".join(rules_of(setup.world))
        hint = label(f"This world's rules take lists as settings do: {rules}.", "help", wrap=True)
        super().__init__("options", holding(column(fields, each_seed, *[hint] * bool(rules))))
        self.worlds, self.changes, self.start, self.average, self.each_seed = worlds, changes, start, average, each_seed
        self._bands = [setup.quantiles, *bands]
        worlds.show_value("; ".join(map(word_for, setup.worlds)))
        changes.show_value("; ".join(map(str, setup.changes)))
        start.show_value(_place(setup.start_in))
        for entry in (worlds, changes, start):
            entry.setCursorPosition(0)
        each_seed.setChecked(setup.each_seed)
        if setup.average == "median":
            self.show_medians()
        if setup.worlds or setup.changes or setup.start_in or setup.each_seed:
            self.link.setChecked(True)

    def show_medians(self) -> None:
        self.average.setCurrentIndex(self._bands.index(self._opened.quantiles, 1))
        self.link.setChecked(True)

    def keys(self) -> dict[str, Any]:
        """Those of a set-up. What still reads as it was shown stays as it was given."""
        opened, start = self._opened, self.start.text().strip()
        return {
            "worlds": _read(self.worlds.text(), opened.worlds, word_for, world_of),
            "changes": _read(self.changes.text(), opened.changes, str, str),
            "start_in": opened.start_in if start == _place(opened.start_in) else start or None,
            "average": "median" if self.average.currentIndex() else "mean",
            "quantiles": self._bands[self.average.currentIndex()],
            "each_seed": self.each_seed.isChecked(),
        }


def _read(text: str, given: Sequence[Any], shown: Callable[[Any], str], new: Callable[[str], Any]) -> list[Any]:
    left, found = list(given), []
    for item in filter(None, map(str.strip, text.split(";"))):
        words = list(map(shown, left))
        found.append(left.pop(words.index(item)) if item in words else new(item))
    return found


def _place(place: Any) -> str:
    return written(list(place)) if isinstance(place, tuple) else place or ""
