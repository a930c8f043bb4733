"""The rules of a grid in plain Python, written from the manual. It shares no code with GridLab's."""

import itertools
from collections import defaultdict

STEPS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1), "up-right": (-1, 1), "down-right": (1, 1),
         "down-left": (1, -1), "up-left": (-1, -1), "stay": (0, 0)}  # fmt: skip


def sign(number):
    return (number > 0) - (number < 0)


class Walker:
    """`grid` maps each cell to a dict of its keys, or to None for a wall. A state is a cell and a set of things."""

    def __init__(
        self, grid, thin_walls=(), slip=0, step_reward=0, bump_reward=None, pay="enter", actions=(), gamma=0.9
    ):
        self.grid, self.slip, self.step, self.bump, self.actions = grid, slip, step_reward, bump_reward, actions
        self.leave, self.gamma = pay == "leave", gamma
        self.fences = {frozenset([(r, c), (r + STEPS[side][0], c + STEPS[side][1])]) for r, c, side in thin_walls}
        tiles = [(cell, tile) for cell, tile in grid.items() if tile is not None and not tile.get("terminal")]
        self.things = {tile["key"] for _, tile in tiles if "key" in tile} | {
            cell for cell, tile in tiles if "once" in tile
        }
        self.starts = [cell for cell, tile in tiles if tile.get("start")]
        self.starts = self.starts or [cell for cell, tile in tiles if not {"restart", "door"} & tile.keys()]

    def open(self, cell, held):
        return self.grid[cell] is not None and ("door" not in self.grid[cell] or self.grid[cell]["door"] in held)

    def passable(self, one, other):
        corners = [(one[0], other[1]), (other[0], one[1])]
        return any(not {frozenset([one, via]), frozenset([via, other])} & self.fences for via in corners)

    def walk(self, cell, held, down, right):
        rows, columns = max(self.grid)
        goal = min(max(cell[0] + down, 0), rows), min(max(cell[1] + right, 0), columns)
        while cell != goal:
            ahead = cell[0] + sign(goal[0] - cell[0]), cell[1] + sign(goal[1] - cell[1])
            if not (self.open(ahead, held) and self.passable(cell, ahead)):
                break
            cell = ahead
        return cell

    def took(self, held, cell, coin):
        return frozenset(held | ({self.grid[cell].get("key"), cell if coin else None} & self.things))

    def pays(self, cell, held):
        return self.step if cell in held else self.grid[cell].get("reward", self.step)

    def outcomes(self, cell, before, action):
        """(chance, next state or None, reward)"""
        tile, held = self.grid[cell], self.took(before, cell, True)
        if tile.get("terminal"):
            return [(1, None, self.pays(cell, before))]
        if "jump" in tile:
            return [(1, (tile["jump"], self.took(held, tile["jump"], not self.leave)), self.pays(cell, before))]
        slip = tile.get("slip", self.slip)
        slip = defaultdict(float, slip if isinstance(slip, dict) else {"left": slip / 2, "right": slip / 2})
        (y, x), (wind_y, wind_x), gust = STEPS[action], tile.get("wind", (0, 0)), tile.get("gust", 0)
        moves = [(1 - sum(slip.values()), y, x), (slip["left"], -x, y), (slip["right"], x, -y)]
        moves += [(slip["back"], -y, -x), (slip["stay"], 0, 0)]
        found = []
        for (p, y, x), (q, more) in itertools.product(moves, [(1 - gust, 0), (gust / 2, 1), (gust / 2, -1)]):
            ahead = self.walk(cell, held, y + wind_y + more * sign(wind_y), x + wind_x + more * sign(wind_x))
            there = self.grid[ahead]
            if there.get("restart"):
                chance = p * q / len(self.starts)
                found += [
                    (chance, (to, self.took(held, to, not self.leave)), self.pays(ahead, held)) for to in self.starts
                ]
                continue
            if self.bump is not None and ahead == cell and (y or x):
                reward = self.bump
            elif self.leave:
                reward = self.pays(cell, before)
            else:
                reward = self.step if "jump" in there and not there.get("terminal") else self.pays(ahead, held)
            over = there.get("terminal") and not self.leave
            found.append((p * q, None if over else (ahead, self.took(held, ahead, not self.leave)), reward))
        return [one for one in found if one[0] > 1e-12]

    def optimum(self):
        things = list(self.things)
        sets = [frozenset(some) for size in range(len(things) + 1) for some in itertools.combinations(things, size)]
        states = [(cell, held) for held in sets for cell in self.grid if self.open(cell, held)]
        states = [(cell, held) for cell, held in states if not self.grid[cell].get("restart")]
        moving = [state for state in states if self.leave or not self.grid[state[0]].get("terminal")]
        model = {state: [self.outcomes(*state, action) for action in self.actions] for state in moving}
        values = dict.fromkeys([None, *states], 0.0)
        for _ in range(45):
            for state, actions in model.items():
                values[state] = max(sum(p * (r + self.gamma * values[to]) for p, to, r in one) for one in actions)
        del values[None]
        return values
