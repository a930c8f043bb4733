"""Grids on a page."""

import math
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QPainter

from gridlab.gui.drawing import glyphs, margins
from gridlab.gui.drawing.board import Board, draw_board
from gridlab.gui.drawing.explained import draw_explained
from gridlab.gui.drawing.footnotes import LINE, draw_footnote
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.on_top import draw_on_top
from gridlab.gui.drawing.paper import TEXT, Drawing
from gridlab.gui.drawing.subject import Subject
from gridlab.gui.theme import LIGHT
from gridlab.runs.layers import pictured_layers
from gridlab.runs.snapshot import Snapshot


def grid_drawing(subject: Subject) -> tuple[QSize, Drawing]:
    """Grids under their captions, with one colour bar. One alone is at most `side` wide or high.

    The layers of a single snapshot stand in a row. Those of several stand below each one's caption.
    """
    shots, view, scale, side, across, explained, noted = subject
    largest = 120 if view == "action-values" else 68 if across else 96  # a strip's captions must not be dwarfed
    theme, across = LIGHT, across or len(shots)
    down = math.ceil(len(shots) / across)
    first = next(iter(shots.values()))
    assert first.world is not None
    told, by_move = (explained.told, explained.by_move) if explained else (None, False)
    layers = {title: pictured_layers(shot, (told.state or 0) if told else None) for title, shot in shots.items()}
    most = max(map(len, layers.values()))
    shape, bar, caption = first.world.shape, first.values is not None, 2 * TEXT * any(shots)
    wide = 1 if len(shots) > 1 or shape[1] > 3 * shape[0] else 2 if most == 4 else most
    deep, named = math.ceil(most / wide), int(1.7 * TEXT) * bool(first.mdp and first.world.space.items)
    cell = min(side / max(shape[0] * (down * deep) ** 0.5, shape[1] * (across * wide) ** 0.5), largest)
    cell = int(cell) if cell > 8 else cell
    cells = QSizeF(shape[1] * cell + 1, max(shape[0] * cell + 1, TEXT * 8 * bar / deep))
    spare = margins.grid_area(QRectF(0, 0, 0, 0), shape, TEXT, False)
    panel = QSizeF(max(cells.width() - spare.width(), 220 * bool(caption or named)), cells.height() - spare.height())
    foot = int(LINE * TEXT) * noted
    block = QSizeF(panel.width() * wide, (panel.height() + named) * deep + caption + foot)
    size = QSize(int(block.width() * across + 6.4 * TEXT * bar), int(block.height() * down))

    def draw_layer(painter: QPainter, at: Geometry, shot: Snapshot) -> None:
        assert shot.world is not None
        space = shot.world.space
        if named:
            box = QRectF(at.area.x(), at.shown.top() - 1.6 * TEXT - named, at.area.width(), named)
            glyphs.write(painter, box, f"With {space.layer_name(at.layer)}", TEXT, theme.ink)
        painted = "policy" * (shot.mdp is None and shot.world.policy is not None)
        written = draw_board(painter, at, Board(shot.world, shot, view, scale, theme, painted))
        if explained:
            draw_explained(painter, at, told, space, theme)
            explained.boxes |= {s: at.box_of(s) for s in explained.states if at.shows(s) or at.stands_in_for(s)}
        draw_on_top(painter, at, shot, view, theme, written, told, TEXT * by_move)
        margins.draw_axes(painter, at, TEXT, theme, space.called)

    def draw(painter: QPainter) -> None:
        for place, (title, shot) in enumerate(shots.items()):
            left, top = place % across * block.width(), place // across * block.height()
            area, shown, grids = QRectF(), QRectF(), []
            for k, layer in enumerate(layers[title]):
                box = QRectF(QPointF(left + k % wide * panel.width(), top + caption + named), panel)
                box.translate(0, k // wide * (panel.height() + named))
                at = Geometry.fitted(shape, margins.grid_area(box, shape, TEXT, False))
                area, shown = area.united(at.area), shown.united(at.shown)
                grids.append(replace(at, layer=layer, beside=layers[title]))
            glyphs.write(painter, QRectF(area.x(), top + 4, area.width(), caption), title, TEXT * 1.1, theme.ink)
            for at in grids:
                draw_layer(painter, at, shot)
            if shot.route or by_move:
                below = QRectF(left, top + block.height() - foot - 6, block.width(), foot)
                draw_footnote(painter, below, shot, view, TEXT, theme, by_move)
            if bar and place == across - 1:
                margins.draw_colour_bar(painter, shown, area.height(), scale, TEXT, theme)

    return size, draw
