"""The settings of a method with an actor."""

from typing import Any

from gridlab.engine.features.kinds import FEATURE_SETTINGS
from gridlab.engine.settings import ALPHA, ALPHA_DECAY, ALPHA_POWER, EXPERIENCE
from gridlab.setting import Setting


class _Switch(Setting[str]):
    """Its two words may also be given as yes and no."""

    def check(self, value: Any) -> Any:
        said = str(value).strip().lower()
        yes, no = said in ("true", "yes", "on"), said in ("false", "no", "off")
        return self.words[no] if yes or no else super().check(value)


BASELINE = _Switch(
    "baseline",
    "Baseline",
    "A learned V(S) is taken off each return, which steadies the steps. With none it learns no values at all.",
    "learned",
    words=("learned", "none"),
    basic=True,
)
BETA = Setting[float | str](
    "beta",
    "Actor's step β",
    "How far a preference moves for each unit of δ. With auto, it is scaled by the largest recent δ.",
    "auto",
    float,
    0,
    above=True,
    words=("auto",),
    basic=True,
)
CRITIC = Setting[str | None](
    "critic",
    "Critic learns",
    "Whether V has the actor's features, or is a table. Unless given, it is a table beside a problem's own features.",
    None,
    words=("features", "table"),
    unset="to suit",
)
FIRST_POLICY = Setting[str | None](
    "first_policy",
    "First policy",
    "What the actor begins with. Unless given, it is uniform, or the policy that comes with a problem's own features.",
    None,
    words=("uniform", "painted"),
    unset="to suit",
)
CRITIC_ALPHA = ALPHA.but(label="Critic's step α")
ACTOR_SETTINGS = (FIRST_POLICY, CRITIC, ALPHA_DECAY, ALPHA_POWER, *EXPERIENCE, *FEATURE_SETTINGS)
"""Besides the two step sizes."""
