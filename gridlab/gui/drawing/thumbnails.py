"""Small pictures of worlds and tiles, for lists and buttons."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QPainter, QPixmap

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.axes import draw_axes
from gridlab.gui.drawing.board import Board, draw_board
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.graph import Graph, draw_graph, fitted
from gridlab.gui.drawing.graph_plan import plan_of, unit_for
from gridlab.gui.drawing.paper import Drawing, to_image
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.drawing.tiles import draw_tile, draw_wall
from gridlab.gui.theme import Theme
from gridlab.mdp.model import MDP
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World
from gridlab.problems.table import Table
from gridlab.runs.snapshot import Snapshot

_TILE = 26


def thumbnail(world: World, size: QSize, density: float, theme: Theme, doubts: np.ndarray | None = None) -> QPixmap:
    """The cells in `doubts` get a question mark, where there is room for one."""
    at = Geometry.fitted(world.shape, QRectF(0, 0, size.width(), size.height()))

    def draw(painter: QPainter) -> None:
        draw_board(painter, at, Board(world, Snapshot(world), "values", Scale(), theme))
        for row, column in np.argwhere(doubts).tolist() if doubts is not None and at.size >= 5 else ():
            glyphs.write(painter, at.rect(row, column), "?", max(at.size * 0.55, 6), theme.warning, bold=True)

    return _pixmap(size, draw, density, theme)


def tile_thumbnail(tile: Tile | None, theme: Theme) -> QPixmap:
    """None stands for a wall."""

    def draw(painter: QPainter) -> None:
        box = QRectF(0, 0, _TILE, _TILE)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if tile is None:
            return draw_wall(painter, box, theme)
        painter.setPen(QColor(theme.line))
        painter.drawRect(box)
        draw_tile(painter, box, tile, QColor(theme.ink), theme)

    return QPixmap.fromImage(to_image(QSize(_TILE, _TILE), draw, 3, theme.wall if tile is None else theme.paper))


def draw_puzzle(painter: QPainter, at: Geometry, board: Sequence[int], theme: Theme) -> None:
    """Tiles that are home are tinted."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(glyphs.NO_PEN)
    painter.setBrush(QColor(theme.line))
    painter.drawRoundedRect(at.rect(0, 0, 3, 3), at.size / 12, at.size / 12)
    for place, tile in enumerate(board):
        if tile:
            box = glyphs.inset(at.rect(*divmod(place, 3)), at.size / 22)
            painter.setPen(glyphs.NO_PEN)
            painter.setBrush(QColor(theme.ramp[3] if tile == place else theme.paper))
            painter.drawRoundedRect(box, at.size / 14, at.size / 14)
            glyphs.write(painter, box, str(tile), at.size * 0.42, theme.ink, True)


def puzzle_thumbnail(size: QSize, density: float, theme: Theme) -> QPixmap:
    at = Geometry.fitted((3, 3), QRectF(0, 0, size.width(), size.height()))
    return _pixmap(size, lambda painter: draw_puzzle(painter, at, (1, 4, 2, 3, 0, 5, 6, 7, 8), theme), density, theme)


def diagram_thumbnail(mdp: MDP, size: QSize, density: float, theme: Theme) -> QPixmap:
    """Without words, which would be too small to read."""
    table = Table.of(mdp)
    plan = plan_of(table, unit_for(table, QSizeF()))

    def draw(painter: QPainter) -> None:
        painter.setTransform(fitted(plan.bounds, QRectF(0, 0, size.width(), size.height()), 0.5))
        draw_graph(painter, Graph(table, plan, Snapshot(table), "values", Scale(), theme, words=False))

    return _pixmap(size, draw, density, theme)


def problem_thumbnail(mdp: MDP, size: QSize, density: float, theme: Theme) -> QPixmap:
    """States with coordinates show their best policy."""
    if mdp.view != "axes":
        return diagram_thumbnail(mdp, size, density, theme)
    box, shot = glyphs.inset(QRectF(0, 0, size.width(), size.height()), 2), _sketched(mdp)

    def draw(painter: QPainter) -> None:
        draw_axes(painter, box, shot, "policy", Scale(), theme, text=0)

    return _pixmap(size, draw, density, theme)


def _pixmap(size: QSize, draw: Drawing, density: float, theme: Theme) -> QPixmap:
    return QPixmap.fromImage(to_image(size, draw, density, theme.paper))


def _sketched(mdp: MDP) -> Snapshot:
    """A few sweeps in NumPy are enough for a picture. The exact solver would make the window wait for kernels."""
    lines, values = mdp.lines(), np.zeros(mdp.states)
    pair, ahead = lines["state"] * len(mdp.actions) + lines["action"], lines["next"].astype(np.intp)
    pay, weight = lines["chance"] * lines["reward"], mdp.gamma * lines["chance"] * ~lines["ends"]
    for _ in range(40):
        q = np.bincount(pair, pay + weight * values[ahead], mdp.available.size).reshape(mdp.available.shape)
        q = np.where(mdp.available | ~mdp.live[:, None], q, -np.inf)
        values = q.max(1)
    best = q >= values[:, None] - 1e-9
    return Snapshot(mdp, mdp, values=values, best=best, policy=best / best.sum(1, keepdims=True))
