"""A snapshot as a diagram: states are circles, actions are dots, and outcomes are arrows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.graph_plan import LEADING, NUMBER, TYPE, Dot, Label, Plan, polygon, shortened, spot, width_of
from gridlab.gui.drawing.graph_room import BADGE, evened
from gridlab.gui.drawing.graph_routes import DOT, direction
from gridlab.gui.drawing.scale import Scale, field, ink_on
from gridlab.gui.theme import Theme
from gridlab.mdp.model import MDP
from gridlab.problems.table import Table
from gridlab.problems.table_edits import start_chances
from gridlab.runs.snapshot import Snapshot
from gridlab.wording import percent


@dataclass(frozen=True)
class Graph:
    table: Table
    """What is drawn. While it is edited or unfinished it is ahead of the snapshot, so the two meet by name."""
    plan: Plan
    shot: Snapshot
    view: str
    scale: Scale
    theme: Theme
    words: bool = True

    @property
    def mdp(self) -> MDP | None:
        """The snapshot's, if it has the states and actions of what is drawn."""
        return self.shot.mdp if self.shot.mdp and self.shot.mdp.shape == self.table.shape else None

    @cached_property
    def rows(self) -> list[int | None]:
        """Each state's place in the snapshot."""
        if self.mdp:
            return list(range(self.mdp.states))
        mdp = self.shot.mdp
        known = {mdp.space.name(state): state for state in range(mdp.states)} if mdp else {}
        return [known.get(name) for name in self.table.space.all_names()]

    def entry(self, numbers: np.ndarray | None, dot: Dot) -> float | None:
        """An action's entry in one of the snapshot's tables."""
        row, name, mdp = self.rows[dot.state], self.table.actions[dot.action], self.shot.mdp
        if numbers is None or row is None or mdp is None or name not in mdp.actions:
            return None
        return float(numbers[row, column]) if mdp.available[row, column := mdp.actions.index(name)] else None

    def colour(self, number: float | None) -> QColor:
        return QColor(int(self.scale.colours(np.array([number or 0.0]), self.theme)[0]))


def draw_graph(painter: QPainter, graph: Graph) -> None:
    """In the plan's coordinates."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    _route(painter, graph)
    policy = graph.shot.policy if graph.view in ("values", "action-values", "policy") else None
    chances = [graph.entry(policy, dot) for dot in graph.plan.dots]
    faulty = {fault[:2] for fault in graph.table.faults}
    for dot, chance in sorted(zip(graph.plan.dots, chances, strict=True), key=lambda one: one[1] or 0):
        _action(painter, graph, dot, chance, dot[:2] in faulty)
    _states(painter, graph)
    for dot, chance in zip(graph.plan.dots, chances, strict=True) if graph.words else ():
        _labels(painter, graph, dot, chance, dot[:2] in faulty)


def _route(painter: QPainter, graph: Graph) -> None:
    """A band below the arrows that the greedy route takes."""
    route, theme = graph.shot.route, graph.theme
    for way in route.ways if route else ():
        for place, move in enumerate(way.moves):
            looping = way.loops_at(place)
            painter.setPen(glyphs.pen(_mixed(theme.paper, theme.warning if looping else theme.accent, 0.3), 10))
            if (curve := _curve(graph, move.state, move.action, move.landed, move.reward)) is not None:
                painter.drawPolyline(polygon(curve))


def _curve(graph: Graph, state: int, action: int, ahead: int, reward: float) -> np.ndarray | None:
    """Of a move, through its action's dot, if the diagram still has it."""
    mdp, table = graph.mdp, graph.table
    if mdp is None:
        return None
    own = (dot for dot in graph.plan.dots if dot.state == state and table.actions[dot.action] == mdp.actions[action])
    ways = [(dot, arrow) for dot in own for arrow in dot.arrows if arrow.next == ahead]
    if not ways:
        return None
    dot, arrow = min(ways, key=lambda way: abs(table.lines["reward"][way[1].line] - reward))
    return np.append(dot.stem, arrow.curve)


def draw_arrow(painter: QPainter, curve: np.ndarray, colour: QColor, width: float) -> None:
    length = 7.5 + 1.6 * width
    shaft = curve[abs(curve - curve[-1]) >= length * 0.8]
    way = direction(curve[-1] - (shaft[-1] if len(shaft) else curve[0]))
    painter.setPen(glyphs.pen(colour, width))
    painter.drawPolyline(polygon(np.append(shaft, curve[-1] - way * length * 0.8)))
    painter.setPen(glyphs.NO_PEN)
    painter.setBrush(colour)
    painter.drawPolygon(polygon(curve[-1] + way * length * np.array([0, -1 + 0.4j, -0.85, -1 - 0.4j])))


def _action(painter: QPainter, graph: Graph, dot: Dot, chance: float | None, faulty: bool) -> None:
    theme, share = graph.theme, 0.35 if chance is None else chance
    strength = 0.4 + 0.6 * share**0.5 if share else 0.55 if graph.entry(graph.shot.best, dot) else 0.33
    colour = QColor(theme.warning) if faulty else _mixed(theme.paper, theme.ink, strength)
    width = (1.1 + 1.3 * share) * (1 if graph.words else 2)
    painter.setPen(glyphs.pen(colour, width))
    painter.drawPolyline(polygon(dot.stem))
    for arrow in dot.arrows:
        draw_arrow(painter, arrow.curve, colour, width)
    q = graph.entry(graph.shot.q, dot) if graph.view == "action-values" else None
    painter.setPen(glyphs.pen(colour, 1.2))
    painter.setBrush(colour if q is None else graph.colour(q))
    painter.drawEllipse(spot(dot.centre), *[DOT + (-0.5 if q is None else 1.5)] * 2)


def _states(painter: QPainter, graph: Graph) -> None:
    table, theme, radius = graph.table, graph.theme, graph.plan.radius
    numbers, starts = field(graph.shot, graph.view), start_chances(table)
    for state, (centre, row) in enumerate(zip(map(spot, graph.plan.centres), graph.rows, strict=True)):
        number = None if numbers is None or row is None else float(numbers[row])
        fill, terminal = graph.colour(number), state not in table.lines["state"]
        ink = ink_on(fill.rgb())
        painter.setBrush(fill)
        painter.setPen(glyphs.pen(theme.soft, 1.3))
        for ring in (radius, radius - 3.5)[: 1 + terminal]:
            painter.drawEllipse(centre, ring, ring)
        if not graph.words:
            continue
        numbered, across = number is not None and graph.view != "policy", 2 * radius - 10 - 5 * terminal
        name = shortened(table.space.name(state), across * 1.3)
        glyphs.write(painter, _box(centre - QPointF(0, 8 * numbered), across), name, TYPE, ink, True)
        if number is not None and numbered:
            text = graph.scale.label(number, 4)
            text = (
                text.rstrip("0").rstrip(".") if "." in text and "e" not in text and not graph.scale.decimals else text
            )
            glyphs.write(painter, _box(centre + QPointF(0, 10), across - 4), text, TYPE + 2, ink)
        if starts[state] > 0:
            badge = centre + spot(BADGE * (radius + 3))
            painter.setPen(glyphs.pen(theme.paper, 1))
            painter.setBrush(QColor(theme.ink))
            painter.drawEllipse(badge, 7, 7)
            glyphs.write(painter, _box(badge, 14), "S", 10, theme.paper, True)


def _labels(painter: QPainter, graph: Graph, dot: Dot, chance: float | None, faulty: bool) -> None:
    theme, box, name = graph.theme, dot.label.box, dot.label.words[0]
    note = "" if chance is None or not 0 < chance < 1 else percent(chance)
    if graph.view == "action-values":
        note = "" if (q := graph.entry(graph.shot.q, dot)) is None else graph.scale.label(q, 3)
    # The name keeps to the side of its box that the dot is on, and the number takes the other.
    toward = spot(dot.centre) - box.center()
    x, y = np.sign([toward.x(), toward.y()]) * (np.abs([toward.x(), toward.y()]) > 8)
    wide = width_of(name, True) + 4
    at = box.center() + QPointF(x * (box.width() - wide) / 2, 0)
    if box.height() > LEADING:
        at += QPointF(0, (y or -bool(note)) * LEADING / 2)
        beside = QPointF(box.center().x(), 2 * box.center().y() - at.y())
    else:
        at = at if x or not note else at - QPointF(NUMBER / 2, 0)
        beside = at + QPointF(-(x or -1) * (wide + NUMBER) / 2, 0)
    _leader(painter, dot.label, theme)
    _write(
        painter, at, name, theme.warning if faulty else theme.soft if chance == 0 else theme.ink, theme, bool(chance)
    )
    _write(painter, beside, note, theme.ramp[0] if note.startswith("−") else theme.accent, theme, False, NUMBER - 2)
    for label in filter(None, (arrow.label for arrow in dot.arrows)):
        (odds, pay), middle = label.words, label.box.center().y()
        _leader(painter, label, theme)
        at = QPointF(label.box.left() + 2 + width_of(odds) / 2, middle)
        _write(painter, at, odds, theme.warning if faulty else theme.soft, theme, False)
        colour = theme.ramp[-1] if pay.startswith("+") else theme.ramp[0] if pay.startswith("−") else theme.soft
        _write(painter, QPointF(label.box.right() - 2 - width_of(pay, True) / 2, middle), pay, colour, theme, True)


def _leader(painter: QPainter, label: Label, theme: Theme) -> None:
    """A label that found no room beside its place is tied to it."""
    box, anchor = label.box, label.anchor
    nearest = complex(np.clip(anchor.real, box.left(), box.right()), np.clip(anchor.imag, box.top(), box.bottom()))
    if abs(nearest - anchor) > 22:
        painter.setPen(glyphs.pen(theme.soft, 0.7, Qt.PenStyle.DotLine))
        painter.drawLine(spot(anchor), spot(nearest))


def _write(
    painter: QPainter, centre: QPointF, text: str, ink: str, theme: Theme, bold: bool, most: float = 999
) -> None:
    """On a patch of paper, in case an arrow passes below."""
    if text:
        box = _box(centre, min(width_of(text, bold) + 4, most))
        painter.fillRect(box.adjusted(0, 2, 0, -2), glyphs.faded(theme.paper, 0.92))
        glyphs.write(painter, box, text, TYPE, ink, bold)


def _box(centre: QPointF, width: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - LEADING / 2, width, LEADING)


def _mixed(one: str, other: str, share: float) -> QColor:
    """Opaque, so that an arrow's head and shaft do not darken each other."""
    ends = np.array([QColor(one).getRgb(), QColor(other).getRgb()])
    return QColor(*(ends[0] + (ends[1] - ends[0]) * share).round().astype(int).tolist())


def draw_agent(painter: QPainter, graph: Graph, glide: float = 1.0) -> None:
    """The episode's last moves, and the agent a share `glide` of the way along the latest. It goes below the graph."""
    shot, plan, theme = graph.shot, graph.plan, graph.theme
    if shot.agent is None or shot.trail is None or graph.mdp is None:
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    walked = {}
    for move in shot.trail[-8:]:
        ahead = _landed(graph.mdp, move)
        if (curve := _curve(graph, int(move["state"]), move["action"], ahead, move["reward"])) is not None:
            walked[int(move["step"])] = curve, ahead
    state = shot.agent
    for age, (curve, _) in enumerate(() if shot.route else reversed(walked.values())):
        painter.setPen(glyphs.pen(glyphs.faded(theme.agent, 0.1 if age else 0.35), 6))
        painter.drawPolyline(polygon(curve))
    if walked:
        curve, state = walked[max(walked)]
        if glide < 1:
            return glyphs.agent(painter, spot(evened(curve, 101)[int(glide * 100)]), 28, theme)
    if state < len(plan.centres):
        draw_ring(painter, plan, state, theme.agent, 3.5, 2.5)


def draw_paid(painter: QPainter, graph: Graph) -> None:
    """The last move's reward, on the state that it led to."""
    trail, mdp, plan = graph.shot.trail, graph.mdp, graph.plan
    if trail is None or not len(trail) or not trail["reward"][-1] or mdp is None:
        return
    if (state := _landed(mdp, trail[-1])) < len(plan.centres):
        words = glyphs.signed(float(trail["reward"][-1]))
        box = QRectF(0, 0, width_of(words, True) + TYPE, TYPE * 1.4)
        box.moveCenter(spot(plan.centres[state] + (0.8 - 0.8j) * plan.radius))
        glyphs.pill(painter, box, words, QColor(graph.theme.agent))


def _landed(mdp: MDP, move: np.void) -> int:
    return int(mdp.landed(move["state"], move["outcome"]) if move["outcome"] >= 0 else move["next"])


def draw_ring(
    painter: QPainter,
    plan: Plan,
    state: int,
    colour: QColor | str,
    width: float,
    gap: float,
    style: Qt.PenStyle = Qt.PenStyle.SolidLine,
) -> None:
    painter.setBrush(glyphs.NO_BRUSH)
    painter.setPen(glyphs.pen(colour, width, style))
    painter.drawEllipse(spot(plan.centres[state]), plan.radius + gap, plan.radius + gap)


def fitted(bounds: QRectF, area: QRectF, largest: float) -> QTransform:
    zoom = max(min(area.width() / bounds.width(), area.height() / bounds.height(), largest), 1e-9)
    shift = area.center() - bounds.center() * zoom
    return QTransform(zoom, 0, 0, zoom, shift.x(), shift.y())
