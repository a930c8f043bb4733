"""An explanation as HTML, for the window and for exported pages. Reward, γ and next value keep their colours."""

import html
import re
from typing import NamedTuple

from gridlab.explain.arithmetic import Number, Step
from gridlab.explain.explanation import Choice, Explanation
from gridlab.gui.theme import Theme

_LOWERED = str.maketrans(
    {low: f"<sub>{plain}</sub>" for low, plain in zip("ₐₙ₀₁₂₃₄₅₆₇₈₉", "an0123456789", strict=True)}
)
_OPEN, _CLOSE = "\ue000", "\ue001"
_IN_A_RULE = re.compile(
    r"(?P<next>(?:maxₐ )?[VQ][₁₂]?\([Ss][′ₙ](?:[^()]|\([^()]*\))*\))|(?P<discount>γ[ⁿ²]?)|"
    r"(?P<reward>(?<![\w(])(?:R[₁₂ₙ]?|r\u0302?)(?![\w(]| \|))|"
    r"(?P<parameter>(?:^|(?<=← ))w(?:\(A\))?(?= ))|(?P<feature>\bx\(S\))"
)
_LONGEST_OPTION, _LONGEST_NAME = 90, 11
LABELS = {"reward": "reward", "discount": "discount γ", "next value": "next value"}
LABELS |= {"parameter": "weight", "feature": "feature"}


class Page(NamedTuple):
    top: str
    """The heading, the rule and the arithmetic."""
    details: str
    numbers: list[Number]
    """What each link stands for. Its address is its place here."""


def colour_of(role: str, theme: Theme) -> str | None:
    terms = {"reward": theme.reward, "discount": theme.discount, "next value": theme.ahead}
    return (terms | {"parameter": theme.accent, "feature": theme.feature}).get(role)


def typeset(explanation: Explanation, theme: Theme, small: int, links: bool = True) -> Page:
    """`small` is the size of the lesser type, in pixels."""
    return _Setter(theme, small, links).page(explanation)


def formula(text: str) -> str:
    """Lines break between terms, not within short brackets, and single letters lean."""
    text = re.sub(r"\[[^\[\]]{1,32}\]|\([^()]{1,18}\)|[=←+−] ", lambda part: part[0].replace(" ", "\u00a0"), text)
    text = html.escape(text, quote=False)
    text = re.sub(r"(?<![A-Za-z\d&#])([A-Za-zαβγδθπρκτ]\u0302?)(?![A-Za-z])", r"<i>\1</i>", text)
    # A word joiner keeps a minus with its number, and a bracket with its factor.
    return re.sub("([−·|])", "\u2060\\1\u2060", text).translate(_LOWERED).replace("</sub><sub>", "")


def _block(text: str, style: str = "") -> str:
    return f'<p style="margin: 5px 0; {style}">{text}</p>' if text else ""


class _Setter:
    def __init__(self, theme: Theme, small: int, links: bool) -> None:
        self._theme, self._small, self._links = theme, small, links
        self._numbers: list[Number] = []

    def page(self, told: Explanation) -> Page:
        theme = self._theme
        top = [
            _block(html.escape(told.heading), "font-weight: 600"),
            _block(self._rule(told.rule), f"color: {theme.soft}"),
        ]
        if told.steps:
            roles = {number.role for step in told.steps for number in step.numbers()}
            box = f'<tr><td bgcolor="{theme.paper}">{self._lines(told.steps, "parameter" in roles)}</td></tr>'
            top.append(f'<table width="100%" cellspacing="0" cellpadding="8" style="margin-top: 4px">{box}</table>')
            key = (
                f'<span style="color: {colour_of(role, theme)}">■&nbsp;{LABELS[role]}</span>'
                for role in LABELS
                if role in roles
            )
            top.append(_block("&nbsp;&nbsp; ".join(key), f"font-size: {self._small}px"))
        facts = (
            f'<span style="color: {theme.soft}">{name}</span>&nbsp;{html.escape(value)}' for name, value in told.facts
        )
        details = [_block(" · ".join(facts)), self._options(told), self._beside(told)]
        details.append(_block(html.escape(" ".join(told.remarks)), f"color: {theme.soft}; font-size: {self._small}px"))
        details.append(self._choice(told.choice) if told.choice else "")
        return Page("".join(top), "".join(details), self._numbers)

    def _rule(self, rule: str) -> str:
        roles: list[str] = []

        def mark(found: re.Match[str]) -> str:
            roles.append(str(found.lastgroup).replace("next", "next value"))
            return _OPEN + found[0] + _CLOSE

        text = formula(_IN_A_RULE.sub(mark, rule)).replace("\n", "<br>")
        return self._unmarked(
            text, [(f'<span style="color: {colour_of(role, self._theme)}">', "</span>") for role in roles]
        )

    def _lines(self, steps: list[Step], weights: bool) -> str:
        """With weights the lines are long and many, so their type is smaller."""
        lines = "<br>".join(self._step(step, step is steps[-1] or (weights and step.assigns)) for step in steps)
        return f'<span style="font-size: {self._small}px">{lines}</span>' if weights else lines

    def _step(self, step: Step, bold: bool = False) -> str:
        tags: list[tuple[str, str]] = []

        def mark(number: Number, text: str) -> str:
            colour = colour_of(number.role, self._theme)
            if number is step.result and bold:
                tags.append(("<b>", "</b>"))
            elif self._links and number.state is not None and (colour or number.role == "estimate"):
                style = f"color: {colour or self._theme.ink}; text-decoration: none"
                tags.append((f'<a href="{len(self._numbers)}" style="{style}">', "</a>"))
                self._numbers.append(number)
            elif colour:
                tags.append((f'<span style="color: {colour}">', "</span>"))
            else:
                return text
            return _OPEN + text + _CLOSE

        plain = re.search(f"[{_OPEN}{_CLOSE}]", str(step))  # a state's name may hold anything
        return formula(str(step)) if plain else self._unmarked(formula(step.written(mark)), tags)

    def _unmarked(self, text: str, tags: list[tuple[str, str]]) -> str:
        text, waiting = text.replace(f"\u2060−\u2060{_OPEN}", f"{_OPEN}\u2060−\u2060"), iter(tags)
        return re.sub(f"{_OPEN}(.*?){_CLOSE}", lambda found: found[1].join(next(waiting)), text)

    def _table(self, rows: list[str]) -> str:
        table = f'<table width="100%" cellspacing="0" cellpadding="2" style="font-size: {self._small}px">'
        return f"{table}{''.join(rows)}</table>" * bool(rows)

    def _options(self, told: Explanation) -> str:
        """A long sum is written out once, above. Here its result is enough, unless no sum stands above."""
        theme, rows = self._theme, []
        losers = theme.soft if any(one.winner for one in told.options) else theme.ink
        spelled = next((one for one in told.options if one.winner and not any(it.result for it in told.steps)), None)
        for one in told.options:
            whole, long = str(one.step), one.step.result and len(one.working) > _LONGEST_OPTION and one is not spelled
            working = formula(whole.rpartition(" = ")[2]) if long else self._step(one.step)
            rows.append(
                f'<tr style="color: {theme.ink if one.winner else losers}"><td><b>{html.escape(one.action)}</b></td>'
                f"<td width='100%'>{working}{formula(one.working[len(whole) :])}</td>"
                f"<td><b>{'best' * one.winner}</b></td></tr>"
            )
        return self._table(rows)

    def _choice(self, choice: Choice) -> str:
        soft, rows = self._theme.soft, []
        for place, cells in enumerate([choice.head, *choice.rows], -1):
            taken = place == choice.taken
            numbers = "".join(f"<td align='right'>{html.escape(cell)}</td>" for cell in cells[1:])
            style = f"color: {self._theme.ink}; font-weight: 600" if taken else f"color: {soft}"
            name, mark = html.escape(cells[0]), "&nbsp;taken" * taken
            rows.append(f'<tr style="{style}"><td><b>{name}</b></td>{numbers}<td align="right">{mark}</td></tr>')
        lead = f"<b>{html.escape(choice.lead)}</b><br>{formula(choice.rule)}"
        return _block(lead, f"font-size: {self._small}px") + self._table(rows)

    def _beside(self, told: Explanation) -> str:
        """A name that would wrap in a column, and be read into the sum beside it, goes before that sum."""
        rows, run_on = [], any(len(name) > _LONGEST_NAME for name, _ in told.beside)
        for name, lines in told.beside:
            working = "<br>".join(html.escape(it) if isinstance(it, str) else self._step(it, True) for it in lines)
            title = f"<b>{html.escape(name)}</b>"
            cells = f"<td width='30%'>{title}</td><td width='70%'>{working}</td>"
            rows.append(f"<tr><td>{title}: &nbsp;{working}</td></tr>" if run_on else f"<tr>{cells}</tr>")
        lead = "The same move, by each rule:" if told.learned else "In the same sweep:"
        return (
            _block(lead, f"color: {self._theme.soft}; font-size: {self._small}px") + self._table(rows) if rows else ""
        )
