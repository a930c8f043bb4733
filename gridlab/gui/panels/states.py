"""A sortable table in place of the grid, for a problem with too many states to draw."""

import html
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from gridlab.errors import printable
from gridlab.gui.drawing.axes_actions import best_actions, undecided
from gridlab.gui.drawing.scale import field
from gridlab.gui.engine.frame import Frame
from gridlab.runs.snapshot import Snapshot
from gridlab.wording import figure

Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
NAME, BEST = "state", "best actions"
_MOST_ACTIONS = 12
_SORTED_LIVE = 20_000
"""Up to so many states are sorted for every frame. More wait until the run rests."""


def _numbers(shot: Snapshot) -> dict[str, np.ndarray]:
    """Those that the snapshot has, by their headings."""
    tables = {"value": shot.values}
    if shot.truth is not shot.values:
        tables |= {"true value": shot.truth, "error": field(shot, "error")}
    tables |= {"visits": shot.extras.get("visits"), "trace": shot.extras.get("traces")}
    tables["unknown actions"] = shot.extras.get("unknown")
    return {title: table for title, table in tables.items() if table is not None}


def _best(shot: Snapshot, state: int) -> str:
    assert shot.mdp is not None
    best = best_actions(shot, state)
    if undecided(shot.mdp, state, best):
        return "all tie"
    return ", ".join(shot.mdp.actions[action] for action in np.flatnonzero(best))


def described(shot: Snapshot, state: int) -> str:
    """A state's tooltip."""
    if (mdp := shot.mdp) is None:
        return ""
    facts = []
    if mdp.space.axes and not mdp.space.named:  # then its number does not say where it is
        facts = [(axis.name, axis.labels[k]) for axis, k in zip(mdp.space.axes, mdp.space.places[state], strict=True)]
    facts += [(title, figure(table[state])) for title, table in _numbers(shot).items()]
    if not mdp.deciding[state]:
        facts.append(("terminal", ""))
    elif best := _best(shot, state):
        facts.append((BEST, best))
    if shot.q is not None and mdp.deciding[state]:
        actions = np.flatnonzero(mdp.available[state])
        highest = np.sort(actions[np.argsort(-shot.q[state, actions], kind="stable")[:_MOST_ACTIONS]])
        facts += [(f"Q({mdp.actions[action]})", figure(shot.q[state, action])) for action in highest]

    def text(words: str) -> str:
        return html.escape(printable(words[:80]))

    rows = (f"<tr><td>{text(title)}&nbsp;&nbsp;</td><td align=right>{text(fact)}</td></tr>" for title, fact in facts)
    return f"<qt><nobr><b>{text(mdp.space.title(state))}</b></nobr><table>{''.join(rows)}</table></qt>"


class _States(QAbstractTableModel):
    """A cell's text is made when it is drawn, so a million states cost no more than a screenful."""

    shot = Snapshot(None)
    titles: tuple[str, ...] = ()
    order = np.arange(0)
    """The state in each row."""
    _by_name: np.ndarray | None = None

    def take(self, shot: Snapshot) -> bool:
        """Whether the rows or the columns are other ones now."""
        mdp, numbers = shot.mdp, _numbers(shot)
        titles = (NAME, *numbers, *[BEST] * (shot.policy is not None)) if mdp else ()
        self._q: dict[str, int] = {}
        if mdp and shot.q is not None and len(mdp.actions) <= _MOST_ACTIONS:
            self._q = {f"Q({name})": action for action, name in enumerate(mdp.actions)}
        titles += tuple(self._q)
        if other := mdp is not self.shot.mdp or titles != self.titles:
            self.beginResetModel()
            self.titles, self.order = titles, np.arange(mdp.states if mdp else 0)
            self._by_name = self._by_name if mdp is self.shot.mdp else None
        self.shot, self._numbers = shot, numbers
        if other:
            self.endResetModel()
        return other

    def arrange(self, title: str, descending: bool) -> None:
        """Equal ones keep the problem's order, and those without a number come last."""
        shot, mdp = self.shot, self.shot.mdp
        if mdp is None or title not in self.titles:
            return
        if title == NAME:
            self.order = self._alphabetical()[:: -1 if descending else 1]
            return
        if title == BEST:
            best = best_actions(shot, slice(None))
            keys = np.where(best.any(1), best.argmax(1) + 1 - 1 / np.maximum(best.sum(1), 1), np.nan)
        else:
            keys = self._column(title, slice(None)).astype(float)
        self.order = np.argsort(-keys if descending else keys, kind="stable")

    def _alphabetical(self) -> np.ndarray:
        """With "age 9" before "age 10"."""
        assert self.shot.mdp is not None
        space = self.shot.mdp.space
        if self._by_name is None:
            self._by_name = np.arange(self.shot.mdp.states)
            if space.named:
                names = map(space.name, range(len(self._by_name)))
                keys = [(name.rstrip("0123456789").casefold(), len(name), name) for name in names]
                self._by_name = np.array(sorted(range(len(keys)), key=keys.__getitem__))
        return self._by_name

    def _column(self, title: str, states: Any) -> Any:
        shot = self.shot
        if title in self._numbers or shot.mdp is None or shot.q is None:
            return self._numbers[title][states]
        offered = shot.mdp.available[states, self._q[title]] & shot.mdp.deciding[states]
        return np.where(offered, shot.q[states, self._q[title]], np.nan)

    def rowCount(self, parent: Any = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.titles)

    def headerData(self, place: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return self.titles[place]

    def data(self, index: Any, role: int = 0) -> Any:
        if role not in (Role.DisplayRole, Role.TextAlignmentRole, Role.ToolTipRole) or self.shot.mdp is None:
            return None
        state, title = int(self.order[index.row()]), self.titles[index.column()]
        if role == Role.TextAlignmentRole:
            return (Align.AlignLeft if title == NAME else Align.AlignHCenter) | Align.AlignVCenter
        if role == Role.ToolTipRole:
            return described(self.shot, state)
        if title in (NAME, BEST):
            return printable(self.shot.mdp.space.name(state) if title == NAME else _best(self.shot, state))
        number = float(self._column(title, state))
        return "" if title in self._q and np.isnan(number) else figure(number)


class StateTable(QTableView):
    selected = Signal(object)

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Values of the states")
        self._states, self._sorting = _States(self), ("", False)
        self._state: int | None = None
        self._arranging = False
        self.setModel(self._states)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setMinimumSectionSize(self.fontMetrics().horizontalAdvance(BEST) + 8)
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._select)

    def show_frame(self, frame: Frame) -> None:
        states, self._arranging = self._states, True
        other = states.take(frame.active_shot)
        if other:
            title, descending = self._sorting
            place = states.titles.index(title) if title in states.titles else -1
            self.horizontalHeader().setSortIndicator(place, Qt.SortOrder(int(descending)))
        if other or (self._sorting[0] and (len(states.order) <= _SORTED_LIVE or not frame.working)):
            self._arrange()
        self._arranging = False
        self.viewport().update()

    def show_selection(self, state: int | None) -> None:
        """One that was made elsewhere."""
        self._state, self._arranging = state, True
        self.setCurrentIndex(QModelIndex())
        if state is not None:
            self._arrange()
            self.place_of(state, scroll=True)
        self._arranging = False

    def place_of(self, state: int, scroll: bool = False) -> QRect:
        """Where its value stands."""
        for place in np.flatnonzero(self._states.order == state).tolist():
            if scroll:
                self.scrollTo(self._states.index(place, 1))
            return self.visualRect(self._states.index(place, 1))
        return QRect()

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        if not self._arranging and column >= 0:
            self._sorting, self._arranging = (self._states.titles[column], order == Qt.SortOrder.DescendingOrder), True
            self._arrange()
            self._arranging = False
            self.scrollToTop()
            self.viewport().update()

    def _arrange(self) -> None:
        """The selection stays with its state, and the table does not scroll after it."""
        self._states.arrange(*self._sorting)
        for place in np.flatnonzero(self._states.order == self._state).tolist() if self._state is not None else ():
            self.setAutoScroll(False)
            self.setCurrentIndex(self._states.index(place, 0))
            self.setAutoScroll(True)

    def _select(self) -> None:
        if not self._arranging:
            rows = self.selectionModel().selection()
            self._state = None if rows.isEmpty() else int(self._states.order[rows.at(0).top()])
            self.selected.emit(self._state)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setCurrentIndex(QModelIndex())
        else:
            super().keyPressEvent(event)
