"""Explaining updates from sampled moves: one move, n moves, a whole episode, or a trace."""

from itertools import pairwise

import numpy as np

from gridlab.engine import tape
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.learner import Learner
from gridlab.explain.arithmetic import Formula, Number, Omitted, Step, plus, times
from gridlab.explain.choosing import add_choice, count_behind
from gridlab.explain.explanation import Explanation, Node, Option, name, sign
from gridlab.explain.happenings import by_chance, collecting
from gridlab.explain.linear import error_of, rule_of, work_out_weights
from gridlab.mdp.dynamics import CUT, ENDED
from gridlab.mdp.model import MDP
from gridlab.runs.run import Run
from gridlab.wording import figure

_SHOWN = 5
"""Rewards that are written out before the '…'."""


def explain_sampled(run: Run, u: np.void) -> Explanation:
    mdp, state, action = run.task.mdp, int(u["state"]), int(u["action"])
    simulated = u["began"] < 0
    moves = tape.moves_between(run.process.tape, u["began"], u["began"] + (0 if simulated else u["depth"]))
    if len(moves) < u["depth"]:
        moves = moves[:0]
    when = f"Episode {u['iteration'] + 1:,}, " + (f"move {moves[0]['t'] + 1:,}" if len(moves) else "earlier")
    heading = f"Planning after move {u['step']:,}" if simulated else when
    explanation = Explanation(f"{heading} · {mdp.space.title(state)}", rule_of(run, u), state=state)
    explanation.action = action if action >= 0 else None
    explanation.read = [int(cell) for cell in (*moves["next"][-200:], u["next"]) if cell < mdp.states]

    terms = tape.terms_of(run.process.tape, u)
    for term in () if terms is None else terms:
        mean = u["look"] == tape.MEAN_ACTION
        ahead = int(term["state"])
        value = Step(name(mdp, ahead, term["action"], table_name(u)), Number(term["value"], "next value", ahead), None)
        wins, chance = bool(not mean and term["chance"] > 0), float(term["chance"]) if mean else None
        explanation.options.append(Option(sign(mdp, ahead, term["action"]), value, wins, chance))
    _remark(explanation, run, u, moves)
    _work_out(explanation, run, u, moves)
    explanation.diagram = _diagram(mdp, u, moves, explanation.options)
    return explanation


def target_of(run: Run, u: np.void) -> list[Step | str]:
    """A sampled update's target alone, and what an importance weight does to it."""
    moves = tape.moves_between(run.process.tape, u["began"], u["began"] + u["depth"])
    target = _return(run.task.mdp, u, moves[: len(moves) * (len(moves) == u["depth"])])
    if u["weighing"] == tape.ON_TARGET:
        target = times(Number(u["weight"], "weight"), plus(target, brackets="()"))
    on_step = int(u["weighing"]) in (tape.ON_STEP, tape.WEIGHTED_MEAN)
    weighs = [f"The importance weight, {figure(u['weight'])}, goes into its step size."] * on_step
    return [Step("", target, Number(u["target"], "result")), *weighs]


def explain_waiting(run: Run, move: np.void, earlier: bool) -> Explanation:
    """A move after which nothing was updated."""
    mdp, process = run.task.mdp, run.process
    assert isinstance(process, Learner)
    why = process.algorithm.waits.format(**run.settings)
    if process.overflowed:
        why = "The estimates have overflowed, so the run has stopped."
    elif process.waiting:
        why = "The update waits for your next action."
    heading = f"Episode {move['episode'] + 1:,}, move {move['t'] + 1:,} · {mdp.space.title(move['state'])}"
    explanation = Explanation(heading, rule_of(run), remarks=[describe_move(mdp, move)], earlier=earlier)
    add_choice(explanation, run, move["step"], move["state"])
    explanation.remarks.append(why)
    return explanation


def describe_move(mdp: MDP, move: np.void) -> str:
    """Like 'Chose right, slipped up, reached (0, 2) and got −0.04.'"""
    action, state, outcome = mdp.action_name(move["state"], move["action"]), move["state"], move["outcome"]
    verbs = {tape.BY_HAND: "You chose"} | (
        {tape.BY_CHANCE: "Explored: chose"} if mdp.available[state].sum() > 1 else {}
    )
    words = [f"{verbs.get(move['chooser'], 'Chose')} {action}"]
    if mdp.directions and outcome >= 0:
        words += by_chance(mdp, state, action, outcome)
        if mdp.landing is not None and mdp.landed(state, outcome) != move["next"] != mdp.end:
            words.append("fell off the cliff")
    words += (story for story, _ in collecting(mdp, int(state), int(outcome), int(move["next"])))
    where = "left the grid" if move["next"] == mdp.end and mdp.directions else "finished"
    if move["next"] != mdp.end:
        where = f"{'ended up again in' if move['next'] == state else 'reached'} {mdp.label(move['next'])}"
    return f"{', '.join([*words, where])} and got {figure(move['reward'])}."


def _finished(mdp: MDP, u: np.void) -> bool:
    """Whether the target ends on a terminal, and not on a cell that has been painted as one since."""
    return mdp.dynamics.status[u["next"]] == ENDED and u["next_value"] == 0


def table_name(u: np.void, other: bool = False) -> str:
    return ("Q₁", "Q₂")[bool(u["table"] == 2) != other] if u["look"] == tape.OTHER_TABLE else "Q"


def _work_out(explanation: Explanation, run: Run, u: np.void, moves: np.ndarray) -> None:
    mdp, state, returns = run.task.mdp, int(u["state"]), run.process.algorithm.returns
    left, old, new = (
        name(mdp, state, u["action"], table_name(u)),
        Number(u["old"], "estimate", state),
        Number(u["new"], "result", state),
    )
    target, alpha, weight = _return(mdp, u, moves), Number(u["alpha"], "step size"), Number(u["weight"], "weight")
    delta = error_of(u)
    error = figure(delta)
    if u["form"] == tape.TRACED:
        step = times(alpha, Number(delta, "error"), Number(u["weight"], "trace"))
        explanation.steps = [
            Step("δ", plus(target, less=Number(u["target"] - u["error"], "estimate")), Number(delta, "result")),
            Step(left, plus(old, step), new, assigns=True),
        ]
        explanation.facts = [("target", figure(u["target"])), ("TD error", error), ("trace", figure(u["weight"]))]
        return
    on_target = u["weighing"] == tape.ON_TARGET
    if u["depth"] > 1 or returns:
        hidden = on_target and not u["weight"]  # a weight of 0 hides the return that it multiplied
        G = 0.0 if hidden else u["target"] / u["weight"] if on_target else u["target"]
        explanation.steps.append(Step("G", target, None if hidden else Number(G, "result")))
        target = Omitted("G") if hidden else Number(G, "target")
    if on_target:
        target = times(weight, plus(target, brackets="()"))
    size: list[Formula] = [alpha]
    if u["weighing"] == tape.ON_STEP:
        size = [Number(u["alpha"] / u["weight"], "step size") if u["weight"] else Omitted("α"), weight]
    if isinstance(run.process, LinearLearner):
        work_out_weights(explanation, run.process, u, plus(target, less=old), size)
    else:
        explanation.steps.append(Step(left, plus(old, times(*size, plus(target, less=old))), new, assigns=True))
    explanation.facts = [("target", figure(u["target"])), ("error" if returns else "TD error", error)]
    if u["weighing"]:
        explanation.facts.append(("importance weight", figure(u["weight"])))


def _return(mdp: MDP, u: np.void, moves: np.ndarray) -> Formula:
    """The discounted rewards and the tail."""
    depth, gamma = int(u["depth"]), u["gamma"]

    def discounted(power: int, number: Number) -> Formula:
        plain = power == 0 or (gamma == 1 and depth > 1)
        return number if plain else times(Number(gamma, "discount", power=power), number)

    paid = moves[["reward", "next"]].tolist() if len(moves) else [(u["reward"], u["next"])]
    rewards = [
        Number(reward, "reward", int(state)) for reward, state in (*paid[: _SHOWN + (depth == _SHOWN + 1)], paid[-1])
    ]
    parts = [discounted(power, reward) for power, reward in enumerate(rewards[:-1])]
    if len(parts) < depth:
        parts.append(Omitted(f"…{depth - len(parts) - bool(len(moves)):,} more…"))
        parts += [discounted(depth - 1, rewards[-1])] * bool(len(moves))
    if u["bonus"]:
        parts.append(Number(u["bonus"], "bonus"))
    if depth == 1 or not _finished(mdp, u):
        parts.append(discounted(depth, Number(u["next_value"], "next value", int(u["next"]))))
    return plus(*parts)


def _remark(explanation: Explanation, run: Run, u: np.void, moves: np.ndarray) -> None:
    mdp, say = run.task.mdp, explanation.remarks.append
    ahead = mdp.label(u["next"])
    if u["began"] < 0:
        action = mdp.action_name(u["state"], u["action"])
        say(f"Simulated from the model: {action} led to {ahead} and paid {figure(u['reward'])}.")
    elif len(moves):
        say(describe_move(mdp, moves[0]))
        add_choice(explanation, run, moves[0]["step"], u["state"])
    if u["form"] == tape.TRACED and u["table"]:
        say("That move was made elsewhere. This estimate shares its error through its trace.")
    if n := count_behind(run, u):
        say(f"This is its update number {n:,}, so α = 1/{n}^{run.settings['alpha_power']:g} = {figure(u['alpha'])}.")
    if u["depth"] > 1:
        say(f"The target covers {u['depth']:,} moves.")
    if moves[-1]["end"] == CUT if len(moves) else run.process.algorithm.returns and not _finished(mdp, u):
        say(f"The episode was cut, not finished, so the current estimate of {ahead} completes the target.")
    elif _finished(mdp, u):
        say("The episode ended, so nothing follows the last reward.")
    elif u["look"] == tape.ACTION_VALUE:
        say(f"The next action is {mdp.action_name(u['next'], u['next_action'])}, in {ahead}.")
    elif u["look"] == tape.OTHER_TABLE:
        value = f"{name(mdp, u['next'], u['next_action'], table_name(u, other=True))} = {figure(u['next_value'])}"
        say(f"{table_name(u)} picks the action, and {value} gives its worth. The grid shows the mean of both tables.")
    if u["weighing"] and not u["weight"]:
        these = "all of these moves" if u["depth"] > 1 else "this move"
        say(f"The target policy would not have made {these}, so the weight is 0.")
    elif u["weighing"] and run.process.algorithm.predicts and len(moves) == 1 and u["action"] < 0:
        policies = run.task.chosen(run.settings["policy"]), run.task.chosen("behaviour")
        target, behaviour = (policy[u["state"], moves[0]["action"]] for policy in policies)
        if behaviour and target / behaviour == u["weight"]:  # unless the arrows have been painted over since
            say(f"The weight is π / b = {figure(target)} / {figure(behaviour)}.")


def _diagram(mdp: MDP, u: np.void, moves: np.ndarray, options: list[Option]) -> Node:
    """A chain of states and actions, as deep as the target looks."""
    steps = [(move["state"], move["action"], move["reward"]) for move in moves[: _SHOWN - 2]]
    steps = steps or [(u["state"], u["action"], u["reward"])]
    chain: list[Node] = []
    edge = ""
    for state, action, reward in steps:
        chain += [
            Node("state", mdp.label(state), edge),
            Node("action", sign(mdp, state, action) if action >= 0 else ""),
        ]
        edge = figure(reward)
    if len(steps) < u["depth"]:
        chain.append(Node("gap", f"{u['depth'] - len(steps):,} more", edge))
        edge = figure(moves[-1]["reward"]) if len(moves) else ""
    chain.append(Node("end" if _finished(mdp, u) else "state", mdp.label(u["next"]), edge))
    if options:
        chain[-1].maximum = u["look"] != tape.MEAN_ACTION
        chain[-1].children = [Node("action", one.action, chosen=one.winner or not chain[-1].maximum) for one in options]
    elif u["look"] == tape.ACTION_VALUE:
        chain.append(Node("action", sign(mdp, u["next"], u["next_action"])))
    if u["action"] >= 0:
        chain[1].label = f"{chain[0].label} {chain[1].label}"
        del chain[0]
    for node, child in pairwise(chain):
        node.children = [child]
    return chain[0]
