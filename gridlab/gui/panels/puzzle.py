"""The 8-puzzle in place of the grid: one board, its value, and the value of each move."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from gridlab.errors import Error, counted
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.thumbnails import draw_puzzle
from gridlab.gui.editor.grid import DIRECTIONS
from gridlab.gui.engine.frame import Frame
from gridlab.gui.theme import LIGHT
from gridlab.gui.widgets import Button, Entry, column, holding, label, row
from gridlab.problems import puzzle
from gridlab.problems.grid.directions import ARROWS
from gridlab.runs.snapshot import Snapshot
from gridlab.wording import figure


class _Tiles(QWidget):
    moved = Signal(int)

    def __init__(self) -> None:
        super().__init__(accessibleName="Board. Shift and an arrow key move the blank.")
        self.board: puzzle.Board = (1, 4, 2, 3, 7, 5, 6, 0, 8)
        self.theme = LIGHT
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(120, 120)

    @property
    def at(self) -> Geometry:
        return Geometry.fitted((3, 3), glyphs.inset(QRectF(self.rect()), 10))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_puzzle(painter, self.at, self.board, self.theme)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self.at.cell_at(event.position())
        for action in range(len(puzzle.ACTIONS)):
            if divmod(puzzle.slide(self.board, action).index(0), 3) == cell:
                return self.moved.emit(action)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (action := DIRECTIONS.get(event.key())) in puzzle.ACTIONS:
            self.moved.emit(puzzle.ACTIONS.index(action))
        else:
            super().keyPressEvent(event)


class PuzzlePanel(QWidget):
    selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._shot = Snapshot(None)
        self._q: np.ndarray | None = None
        self.tiles = _Tiles()
        self.tiles.moved.connect(lambda action: self.show_board(puzzle.slide(self.tiles.board, action)))
        self.value, self.moves, self.remark = label(role="title"), label(), label(role="fault", wrap=True)
        self.solved, self.count = QProgressBar(maximum=puzzle.BOARDS // 2, textVisible=False), label(wrap=True)
        self.solved.setFixedHeight(8)
        self.about = label(role="help", wrap=True)
        self.entry = Entry("Board", "like 125 340 678")
        self.entry.entered.connect(self._type)
        self.solve = Button("Play the shortest way", self._play, "link")
        self._player = QTimer(self, interval=320)
        self._player.timeout.connect(self._play_on)
        self.shuffle = Button("Shuffle", lambda: self.show_board(puzzle.shuffled()), "link")
        parts = (
            self.value,
            label("Moving the blank:", "help"),
            self.moves,
            6,
            row(self.entry, self.shuffle),
            row(self.solve, None),
        )
        side = holding(column(None, *parts, self.remark, self.about, 8, self.count, self.solved, None))
        side.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.setLayout(row(self.tiles, side, margin=10))

    @property
    def state(self) -> int:
        return puzzle.index_of(self.tiles.board)

    def show_frame(self, frame: Frame) -> None:
        self._shot, self._q = frame.active_shot, frame.selected_q
        self._refresh()

    def show_board(self, board: puzzle.Board, playing: bool = False) -> None:
        if not playing:
            self._player.stop()
        self.tiles.board = board
        self.tiles.update()
        self._refresh()
        self.selected.emit(self.state)

    def _refresh(self) -> None:
        board, mdp, values = self.tiles.board, self._shot.mdp, self._shot.values
        self.entry.follow("{}{}{} {}{}{} {}{}{}".format(*board))
        self.remark.setText(
            "No moves lead from this board to the goal: it is unsolvable." * (not puzzle.solvable(board))
        )
        self.solve.setEnabled(bool(self._path()))
        if mdp is None or values is None:
            return
        self.value.setText(f"Value {figure(values[self.state])}" + ", solved" * (board == puzzle.GOAL))
        q = [] if self._q is None else self._q.tolist()
        lines = (
            f"{ARROWS[name]}  {figure(value)}{'   best' * bool(value == max(q) > 0)}"
            for name, value in zip(mdp.actions, q, strict=False)
        )
        self.moves.setText("\n".join(lines))
        count = int(np.count_nonzero((values > 0) & (self._shot.truth != 0))) + 1
        self.count.setText(f"{count:,} of {self.solved.maximum():,} solvable boards have found a way to the goal.")
        self.solved.setValue(count)
        steps = len(self._path())
        self.solve.setText(f"Play the shortest way: {counted(steps, 'move')}" if steps else "Play the shortest way")
        self.about.setText(f"This is state {self.state}. The goal is 012 345 678, and tiles that are home are blue.")

    def _path(self) -> list[puzzle.Board]:
        """Uphill in the true values, which grow with each move toward the goal while γ is between 0 and 1."""
        truth, board, path = self._shot.truth, self.tiles.board, []
        while truth is not None and board != puzzle.GOAL and puzzle.solvable(board):
            ahead = [puzzle.slide(board, action) for action in range(len(puzzle.ACTIONS))]
            best = max(ahead, key=lambda one: (one == puzzle.GOAL, truth[puzzle.index_of(one)]))
            if best != puzzle.GOAL and not truth[puzzle.index_of(best)] > truth[puzzle.index_of(board)]:
                return []
            path.append(board := best)
        return path

    def _play(self) -> None:
        self._player.start()
        self._play_on()

    def _play_on(self) -> None:
        if path := self._path():
            self.show_board(path[0], playing=len(path) > 1)

    def _type(self, text: str) -> None:
        try:
            self.show_board(puzzle.read_board(text))
        except Error as problem:
            self.remark.setText(str(problem))
