"""Where a diagram's circles, dots, arrows and labels lie. It follows from the MDP alone, so a run moves nothing.

Lengths are pixels at a zoom of 1, and a point is a complex number.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPolygonF

from gridlab.errors import printable
from gridlab.formats.mdps.transition_table import number_text
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.graph_room import Room
from gridlab.gui.drawing.graph_routes import DOT, Route, Router, direction
from gridlab.mdp.lines import LINE
from gridlab.mdp.space import Layout
from gridlab.problems.table import Table
from gridlab.problems.table_layout import layout_of

TYPE, LEADING, NUMBER = 13, 16, 40
"""The size of the type, the height of a line, and the width that is kept for an action's value or chance."""
_FEW = 4
"""Past so many actions of a state, its labels stand on their arrows."""
_AROUND = np.exp(2j * np.pi * np.arange(16) / 16)
_BESIDE = np.array([20, 16, 24, 12, 28, 8, 32])


class Part(NamedTuple):
    """A 'state' by its number, or an 'action' or an 'outcome' by a line of the table."""

    kind: str
    place: int


class Label(NamedTuple):
    words: tuple[str, ...]
    box: QRectF
    anchor: complex


class Arrow(NamedTuple):
    line: int
    next: int
    curve: np.ndarray
    label: Label | None
    """Its words are the chance and the reward. A sure outcome that pays nothing has none."""


class Dot(NamedTuple):
    state: int
    action: int
    stem: np.ndarray
    arrows: list[Arrow]
    label: Label

    @property
    def centre(self) -> complex:
        return complex(self.stem[-1])


@dataclass(frozen=True, eq=False)
class Plan:
    unit: float
    """The length of 1 in the layout."""
    radius: float
    centres: np.ndarray
    dots: list[Dot]

    @property
    def labels(self) -> list[Label]:
        return [one for dot in self.dots for one in (dot.label, *(arrow.label for arrow in dot.arrows)) if one]

    @functools.cached_property
    def bounds(self) -> QRectF:
        reach = self.radius * (1 + 1j)
        curves = (curve for dot in self.dots for curve in (dot.stem, *(arrow.curve for arrow in dot.arrows)))
        whole = polygon(np.concatenate([self.centres - reach - 4j, self.centres + reach, *curves])).boundingRect()
        return glyphs.inset(functools.reduce(QRectF.united, (label.box for label in self.labels), whole), -14)

    @property
    def cramped(self) -> bool:
        """Whether two circles touch, as they may once a long name has made all of them larger."""
        return bool(np.triu(abs(self.centres[:, None] - self.centres) < 2 * self.radius + 8, 1).any())

    def state_at(self, point: complex, slack: float = 3) -> int | None:
        distances = abs(self.centres - point)
        return int(distances.argmin()) if distances.min() <= self.radius + slack else None

    def part_at(self, point: complex) -> Part | None:
        if (state := self.state_at(point)) is not None:
            return Part("state", state)
        near = [(8.0, Part("", 0))]
        for dot in self.dots:
            action = Part("action", dot.arrows[0].line)
            near += [(abs(dot.centre - point) - 14, action), (abs(dot.stem - point).min(), action)]
            near += [(2.0, action)] * dot.label.box.contains(spot(point))
            for arrow in dot.arrows:
                on_label = arrow.label and arrow.label.box.contains(spot(point))
                near.append((1.0 if on_label else abs(arrow.curve - point).min(), Part("outcome", arrow.line)))
        return part if (part := min(near)[1]).kind else None

    def outcome(self, line: int) -> tuple[Dot, Arrow]:
        return next((dot, arrow) for dot in self.dots for arrow in dot.arrows if arrow.line == line)

    def centre_of(self, part: Part) -> complex:
        if part.kind == "state":
            return complex(self.centres[part.place])
        dot, arrow = self.outcome(part.place)
        return dot.centre if part.kind == "action" else complex(arrow.curve[len(arrow.curve) // 2])


def spot(point: complex) -> QPointF:
    return QPointF(point.real, point.imag)


def polygon(curve: np.ndarray) -> QPolygonF:
    return QPolygonF([spot(point) for point in curve.tolist()])


def width_of(text: str, bold: bool = False) -> float:
    return QFontMetricsF(glyphs.font(TYPE, bold)).horizontalAdvance(text)


def shortened(text: str, width: float = 120) -> str:
    return QFontMetricsF(glyphs.font(TYPE)).elidedText(printable(text), Qt.TextElideMode.ElideMiddle, width)


def chance_text(chance: float) -> str:
    """Like 0.25 or 1/3."""
    exact = number_text(chance)
    return (exact if len(exact) <= 6 else f"{chance:.3g}").replace("-", "−")


def unit_for(table: Table, room: QSizeF) -> float:
    """The distance between neighbours that fills the room, within what labels need and what looks well."""
    places = np.array(layout_of(table))
    busiest = np.bincount(table.lines["state"]).max(initial=0)
    across = 2 * _radius(table.space.all_names())
    least = across + 84 + 8 * min(max(busiest - 4, 0), 8)
    apart = np.linalg.norm(places[:, None] - places, axis=-1)
    least = max(least, (across + 20) / apart[apart > 0.05].min(initial=1))
    fitting = (np.array([room.width(), room.height()]) - 150) / np.maximum(np.ptp(places, axis=0), 1e-9)
    return float(round(np.clip(fitting.min(), least, max(least, across + 165))))


def plan_of(table: Table, unit: float) -> Plan:
    return _plan(_radius(table.space.all_names()), table.actions, table.lines.tobytes(), layout_of(table), unit)


def _radius(names: list[str]) -> float:
    return min(max(max(width_of(name[:40], True) for name in names) / 2 + 6, 27), 42)


@functools.lru_cache(16)
def _plan(radius: float, actions: tuple[str, ...], packed: bytes, layout: Layout, unit: float) -> Plan:
    lines, centres = np.frombuffer(packed, LINE), np.array([complex(*place) for place in layout]) * unit
    groups: dict[tuple[int, int], list[int]] = {}
    for line, pair in enumerate(lines[["state", "action"]].tolist()):
        groups.setdefault(pair, []).append(line)
    room = Room(centres, radius)
    routes = _routes(Router(room, radius), centres, lines, groups)
    crowded = np.bincount([state for state, _ in groups]) > _FEW if groups else np.empty(0)
    names = {pair: _name(room, route, shortened(actions[pair[1]]), crowded[pair[0]]) for pair, route in routes.items()}
    dots = []
    for pair, own in groups.items():
        stem, curves = routes[pair]
        words = [_words(lines, line, len(own) == 1) for line in own]
        arrows = [
            Arrow(line, int(lines["next"][line]), curve, _label(room, curve, said, crowded[pair[0]]))
            for line, curve, said in zip(own, curves, words, strict=True)
        ]
        dots.append(Dot(*pair, stem, arrows, names[pair]))
    return Plan(unit, radius, centres, dots)


def _routes(
    router: Router, centres: np.ndarray, lines: np.ndarray, groups: dict[tuple[int, int], list[int]]
) -> dict[tuple[int, int], Route]:
    """Links go first, since they have the least freedom, and loops last. Opposite arrows each keep to their left."""
    targets = {pair: lines["next"][own].tolist() for pair, own in groups.items()}
    routes = {}
    for pair in sorted(groups, key=lambda pair: (set(targets[pair]) == {pair[0]}, len(targets[pair]) > 1)):
        state, ahead = pair[0], targets[pair]
        start, others = centres[state], [to for to in ahead if to != state]
        opposed = any(at in others and state in to for (at, _), to in targets.items())
        outward = complex(direction(start - centres.mean() - 30j))
        if ahead == [state]:
            routes[pair] = router.loop(start, outward)
        elif len(ahead) == 1:
            alongside = [other for other, to in targets.items() if other[0] == state and to == ahead]
            place = alongside.index(pair) + (0.6 if opposed else (1 - len(alongside)) / 2)
            fan = len(alongside) > _FEW
            aside = (30 if fan else 44) * place * (1 if opposed else -1)
            routes[pair] = router.link(start, centres[ahead[0]], aside, firm=fan)
        else:
            weights = np.nan_to_num(lines["chance"][groups[pair]]).clip(0.05, 1)[np.array(ahead) != state]
            way = np.average(centres[others], weights=weights) - start if others else 160 * outward
            routes[pair] = router.fork(start, centres[ahead], start + way / 2 - 44j * direction(way) * opposed)
    return routes


def _words(lines: np.ndarray, line: int, alone: bool) -> tuple[str, str]:
    _, _, ahead, chance, reward, noise, ends = lines[line].tolist()
    signed = f"{reward:+.0f}".replace("-", "−") if 1e3 <= abs(reward) < 1e7 else glyphs.signed(reward)
    pay = [signed] * bool(reward or noise) + [f"±{noise:.3g}"] * bool(noise)
    ending = ["end"] * (ends and ahead in lines["state"])
    return "" if alone and chance == 1 else chance_text(chance), " ".join(pay + ending)


def _name(room: Room, route: Route, name: str, crowded: bool) -> Label:
    """With room for a number: on a second line or, among many actions, beside it and on the stem."""
    (stem, curves), width = route, width_of(name, True) + 4
    size = complex(width + NUMBER, LEADING) if crowded else complex(max(width, NUMBER - 4), 2 * LEADING)
    ways = np.append(_AROUND, -direction(stem[-1] - stem[-8]))
    costs = np.append(5 * abs(_AROUND.real) + 3 * abs(_AROUND.real * _AROUND.imag), -45 if crowded else 99)
    return Label((name,), *room.take_box(size, stem[-1] + ways * (DOT + 1), ways, costs, [stem, *curves]))


def _label(room: Room, curve: np.ndarray, words: tuple[str, str], crowded: bool) -> Label | None:
    """Beside its arrow or, where that would leave in doubt whose it is, on it."""
    if not any(words):
        return None
    size = complex(width_of(words[0]) + width_of(words[1], True) + 6 * all(words) + 4, LEADING)
    across = 1j * direction(curve[_BESIDE + 1] - curve[_BESIDE - 1])
    anchors, ways = np.tile(curve[_BESIDE], 3), np.concatenate([across, -across, 0 * across])
    costs = np.tile(2 * abs(_BESIDE - 12) if crowded else abs(_BESIDE - 20) / 2, 3) + (ways == 0) * (
        -45 if crowded else 6
    )
    costs += 99 * ((ways == 0) & (abs(anchors - curve[-1]) < size.real / 2 + 14))  # it would hide the head
    return Label(words, *room.take_box(size, anchors + 2 * ways, ways, costs, [curve]))
