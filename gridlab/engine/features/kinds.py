"""The features that a run can choose from. The built-in ones are made from the coordinates of the states."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gridlab.engine.task import Task
from gridlab.formats.feature_tables import FeatureTable
from gridlab.mdp.features import Features, check_features
from gridlab.mdp.model import MDP
from gridlab.setting import Setting, Settings


def _given(value: Any, setting: str) -> FeatureTable | None:
    """One without a name of its own is not called 'table', which here means no features."""
    found = FeatureTable.of(value, setting)
    return found.but(name="own") if found and found.name == "table" else found


FEATURES = Setting[str | FeatureTable | None](
    "features",
    "Features",
    "A table has a value for each state. With other features a value is w·x(s), and states share what they learn.",
    None,
    words=("table", "blocks", "tiles", "polynomial", "fourier"),
    unset="its own",
    table=_given,
)
BLOCKS = Setting[int | None](
    "blocks", "Blocks a side", "How many blocks or tiles span each axis.", None, int, 1, 4096, unset="to suit"
).but(basic=True, when=("features", "blocks", "tiles"))
TILINGS = Setting[int]("tilings", "Tilings", "How many shifted copies of the tiles overlap.", 8, int, 1, 256).but(
    basic=True, when=("features", "tiles")
)
DEGREE = Setting[int | None](
    "degree", "Degree", "The highest power or frequency along each axis.", None, int, 0, 255, unset="to suit"
).but(basic=True, when=("features", "polynomial", "fourier"))
FEATURE_SETTINGS = (FEATURES, BLOCKS, TILINGS, DEGREE)


class Basis(NamedTuple):
    x: Features
    name: Callable[[int], str] = lambda feature: ""
    """What a feature is, in a few words."""
    weights: np.ndarray | None = None
    """To start from."""


class _Plain(NamedTuple):
    """The features of one layer. Each place has equally many."""

    which: np.ndarray  # [place, entry]
    size: np.ndarray
    total: int
    name: Callable[[int], str]


class _Axis(NamedTuple):
    name: str
    labels: tuple[str, ...] | range
    places: np.ndarray


def basis_of(task: Task, settings: Settings) -> Basis | None:
    """None for a table."""
    kind, mdp = settings.maybe(FEATURES), task.mdp
    if kind == "table" or (kind is None and mdp.features is None):
        return None
    return task.once(key_of(settings), lambda: _made(mdp, kind, settings))


def key_of(settings: Settings) -> tuple:
    return "features", *(settings[one] for one in FEATURE_SETTINGS)


def _made(mdp: MDP, kind: str | FeatureTable | None, settings: Settings) -> Basis:
    from scipy import sparse

    if isinstance(kind, FeatureTable):
        return Basis(kind.features(mdp))
    if kind is None:
        assert mdp.features is not None
        return Basis(Features.of(mdp.features.matrix, mdp.live), weights=mdp.features.weights)
    space, (axes, aside) = mdp.space, _axes(mdp)
    if kind in ("blocks", "tiles"):
        plain = _tiles(axes, settings[BLOCKS], settings[TILINGS] if kind == "tiles" else 1, space.layers)
    else:
        plain = _waves(axes, settings[DEGREE], kind == "fourier", space.layers)
    # A state that stands aside from the axes has a feature to itself, and so has each layer a set.
    lone = np.flatnonzero(aside & mdp.live[: len(aside)])
    plain.size[aside] = 0
    plain.which[lone, 0], plain.size[lone, 0] = plain.total + np.arange(len(lone)), 1
    width, each = plain.total + len(lone), plain.which.shape[1]
    which = (plain.which + width * np.arange(space.layers)[:, None, None]).ravel()
    parts = np.tile(plain.size.ravel(), space.layers), which, np.arange(0, len(which) + 1, each)

    def name(feature: int) -> str:
        layer, own = divmod(feature, width)
        words = plain.name(own) if own < plain.total else space.name(lone[own - plain.total])
        return words + f", with {space.layer_name(layer)}" * bool(layer)

    return Basis(Features.of(sparse.csr_array(parts, (mdp.states, width * space.layers)), mdp.live), name)


def _axes(mdp: MDP) -> tuple[list[_Axis], np.ndarray]:
    """Those with more than one place, and a mask of the states that are on none. Without axes, states are in a row."""
    space, states = mdp.space, np.arange(mdp.space.layer_size)
    aside = np.zeros(len(states), bool)
    if space.axes:
        aside = space.places[:, 0] < 0
        axes = [_Axis(*axis, places.clip(0)) for axis, places in zip(space.axes, space.places.T, strict=True)]
    elif len(space.shape) == 2:
        axes = list(map(_Axis, ("row", "column"), map(range, space.shape), space.coordinates(states)))
    else:
        axes = [_Axis(space.noun, tuple(space.all_names()) if space.named else range(len(states)), states)]
    return [axis for axis in axes if len(axis.labels) > 1] or axes[:1], aside


def _tiles(axes: list[_Axis], blocks: int | None, tilings: int, layers: int) -> _Plain:
    """Each tiling is shifted by 1, 3, 5, … parts of a tile along the axes, so that the edges do not line up."""
    lengths = [len(axis.labels) for axis in axes]
    suited = (min(-(-length // (2 if tilings == 1 else 3)), 10) for length in lengths)
    counts = [min(blocks, length) for length in lengths] if blocks else list(suited)
    shape = (tilings, *(count + (tilings > 1) for count in counts))
    check_features(layers * math.prod(shape), layers * len(axes[0].places) * tilings)
    strides = [stride for stride in range(1, 64 * len(axes), 2) if math.gcd(stride, tilings) == 1]
    tiles = [  # [place along the axis, tiling]
        (np.arange(length)[:, None] * count * tilings + np.arange(tilings) * stride % tilings * length)
        // (length * tilings)
        for length, count, stride in zip(lengths, counts, strides, strict=False)
    ]
    along = (tile[axis.places] for tile, axis in zip(tiles, axes, strict=True))
    which = np.ravel_multi_index((np.arange(tilings), *along), shape)

    def name(feature: int) -> str:
        tiling, *tile = np.unravel_index(feature, shape)
        words = []
        for axis, of_places, own in zip(axes, tiles, tile, strict=True):
            if not len(inside := np.flatnonzero(of_places[:, tiling] == own)):
                return "beyond the edge"
            words.append(f"{axis.name} " + "–".join(dict.fromkeys(str(axis.labels[end]) for end in inside[[0, -1]])))
        return ", ".join(words)

    return _Plain(which, np.full(which.shape, tilings**-0.5), math.prod(shape), name)


def _waves(axes: list[_Axis], degree: int | None, fourier: bool, layers: int) -> _Plain:
    """Products of one power or cosine for each axis. Powers run over −1 to 1, where they differ more than over 0 to 1.

    All are scaled alike, so that x·x is 1 on average, as in a table, but nowhere above 4.
    """
    degree = {1: 5, 2: 3}.get(len(axes), 2) if degree is None else degree
    shape = [min(degree + 1, len(axis.labels)) for axis in axes]
    total, places = math.prod(shape), len(axes[0].places)
    check_features(layers * total, layers * places * total)
    factors = []
    for axis, count in zip(axes, shape, strict=True):
        u, k = np.linspace(0, 1, len(axis.labels))[:, None], np.arange(count)
        factors.append((np.cos(np.pi * k * u).round(15) if fourier else (2 * u - 1) ** k)[axis.places])
    size = functools.reduce(lambda one, other: (one[:, :, None] * other[:, None]).reshape(places, -1), factors)
    squares = (size * size).sum(1)
    size /= math.sqrt(max(squares.mean(), squares.max() / 4))

    def name(feature: int) -> str:
        orders = np.unravel_index(feature, shape)
        form = "cos({1}π·{0})" if fourier else "{0}^{1}"
        words = (form.format(axis.name, k) for axis, k in zip(axes, orders, strict=True))
        return "·".join(itertools.compress(words, orders)).replace("(1π", "(π") or "constant"

    return _Plain(np.tile(np.arange(total), (places, 1)), size, total, name)
