"""The forms that a set-up's keys take."""

from typing import Annotated, Any

import msgspec
import numpy as np

from gridlab.engine.settings import MOST, REPLAY
from gridlab.errors import Error, quote, unknown
from gridlab.experiments.metrics import METRICS, PLOTS
from gridlab.experiments.named_tables import NamedTables
from gridlab.formats.toml_text import typed
from gridlab.formats.transitions import Replay
from gridlab.runs.snapshot import VIEWS
from gridlab.setting import setting_name

Count = Annotated[int, msgspec.Meta(ge=0, le=MOST)]
Finite = Annotated[float, msgspec.Meta(ge=-1e308, le=1e308)]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
TEXT = (str, "text in quotes")
_PLACE = (
    tuple[Count, Count] | str | None,
    "two whole numbers from 0, [row, column], or a label or the name of a state",
)
FORMS: dict[str, tuple[Any, str]] = {
    "runs": (tuple[str, ...], 'a list of runs, like ["td0 alpha=0.05,0.1", "mc"]'),
    "also": (tuple[str, ...], 'a list of metrics or plots, like ["greedy_value"]'),
    "y_range": (tuple[Finite, Finite] | None, "two numbers, [low, high]"),
    "levels": (dict[str, Finite], "labels with numbers, like { shortest = 14 }"),
    "redraw": (bool, "true or false"),
    "log_x": (bool, "true or false"),
    "log_y": (bool, "true or false"),
    "at": (Annotated[tuple[Count, ...], msgspec.Meta(max_length=12)], "up to 12 whole numbers, like [0, 1, 10]"),
    "cell": _PLACE,
    "start_in": _PLACE,
    "each_seed": (bool, "true or false"),
    "quantiles": (tuple[_Share, _Share], "two numbers from 0 to 1, like [0.1, 0.9]"),
    "first_actions": (tuple[str, ...], 'a list of actions, like ["left"]'),
}
_WORDS = {
    "plot": tuple(PLOTS),
    "metric": tuple(METRICS),
    "average": ("mean", "median"),
    "score": ("mean", "last"),
    "view": tuple(VIEWS),
    "unit": ("backup", "sweep", "round", "move", "episode"),
    "show": ("run", "experiment"),
}


def checked(key: str, value: Any, default: Any) -> Any:
    if FORMS.get(key) is _PLACE and isinstance(value, tuple | list) and len(value) > 2:
        value = str(tuple(value))  # a state's name, such as (13, 2, True)
    listed = [value] if key == "runs" and isinstance(value, str) else _plain(value)
    value = typed(key, listed, *FORMS.get(key, TEXT))
    if key in _WORDS and value != default and value not in _WORDS[key]:
        raise Error(unknown(key, value, _WORDS[key]))
    return value


def _plain(value: Any) -> Any:
    """Python's own lists and numbers in place of NumPy's, so that they can be checked and saved."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def shared_settings(settings: Any, named: NamedTables) -> dict[str, Any]:
    if not isinstance(settings, dict):
        raise Error(f"settings must be names with values, like {{ episodes = 100 }}, not {quote(settings)}.")
    clean = {setting_name(name): value for name, value in settings.items() if value is not None}
    clean = {name: _plain(named.shared(name, value)) for name, value in clean.items()}
    if REPLAY.name in clean:  # read at once, so that the set-up stands on its own
        clean[REPLAY.name] = Replay.of(clean[REPLAY.name]).text.removesuffix("\n") + "\n"
    return clean
