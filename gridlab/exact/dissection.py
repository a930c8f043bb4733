"""An order of elimination that keeps a map's equations sparse: George's nested dissection.

A region is cut in two along a layer of a breadth-first search, and so on down to a few nodes. Each cut makes a *front*:
its own nodes, the *pivots*, and then the nodes of earlier cuts that border its region. Eliminating the fronts from the
last to the first links only nodes that share one.
"""

from typing import NamedTuple

import numpy as np

from gridlab.exact.choices import signed
from gridlab.exact.graph import Graph, reverse
from gridlab.exact.loops import Check
from gridlab.jit import inline, kernel

_LEAF = 8
"""A region of up to this many nodes is not cut again."""
_MOST_PASSES = 60
"""A map takes about log₂ of its size. Many more passes over the nodes mean that the cuts are lopsided."""
_UNCUT = -1


class Fronts(NamedTuple):
    """Front t has the nodes `members[first[t]:first[t + 1]]`."""

    owner: np.ndarray  # int32 [node]: the front whose pivot it is
    members: np.ndarray  # uint32
    first: np.ndarray  # int64 [front + 1]
    pivots: np.ndarray  # int32 [front]: how many
    parent: np.ndarray  # int32 [front]: the cut that made its region


class _Scratch(NamedTuple):
    order: np.ndarray  # uint32: the nodes of each region, side by side
    regions: np.ndarray  # int32 [waiting region, 3]: where it begins and ends in `order`, and its parent
    queue: np.ndarray  # uint32
    layers: np.ndarray  # uint32: where each layer of a search begins in `queue`
    seen: np.ndarray  # int32 [node]: the last search that met it
    depth: np.ndarray  # int32 [node]: its layer in that search


def dissect(links: Graph, widest: float, check: Check) -> Fronts | None:
    """The fronts of a graph without its node 0, or None if it does not divide into fronts of `widest` nodes."""
    size = len(links.first) - 1
    graph = Graph(np.zeros(size + 1, np.uint32), np.empty(2 * len(links.to) + 1, np.uint32))
    _both_ways(links, reverse(links), graph, np.zeros(size, np.uint32))
    # A hub, such as "back to a start", would bring all nodes within two layers, so the hubs are the first cut.
    is_hub = np.diff(graph.first) > max(40, 10 * int(graph.first[-1]) / size)
    is_hub[0] = True
    hubs = np.flatnonzero(is_hub).astype(np.uint32)
    counts = np.zeros((2, size + 1), np.int32)
    f = Fronts(np.where(is_hub, 0, _UNCUT).astype(np.int32), hubs, np.zeros(size + 2, np.int64), *counts)
    f.first[1] = f.pivots[0] = len(hubs)
    order, queue, layers = np.zeros((3, size + 2), np.uint32)
    queue[:size] = np.arange(size)
    s = _Scratch(order, np.empty((size, 3), np.int32), queue, layers, *np.zeros((2, size), np.int32))
    count, waiting = 1, -1
    for _ in range(_MOST_PASSES):
        check()
        if len(f.members) < f.first[count] + size:
            f = f._replace(members=np.concatenate([f.members, np.empty(len(f.members) + 4 * size, np.uint32)]))
        before, (count, waiting) = count, _dissect(graph, f, s, count, waiting)
        if np.diff(f.first[before - 1 : count + 1]).max() > widest:
            break
        if not waiting:
            members = f.members[: f.first[count]].copy()
            return Fronts(f.owner, members, f.first[: count + 1], f.pivots[:count], f.parent[:count])
    return None


@kernel
def _both_ways(links: Graph, back: Graph, graph: Graph, last: np.ndarray) -> None:
    edges = 0
    for i in range(1, len(last)):
        last[0] = last[i] = i
        for way in (links, back):
            for edge in range(way.first[i], way.first[i + 1]):
                graph.to[edges] = to = way.to[edge]
                edges += last[to] != i
                last[to] = i
        graph.first[i + 1] = edges


@kernel
def _dissect(graph: Graph, f: Fronts, s: _Scratch, t: int, waiting: int) -> tuple[int, int]:
    """Make fronts from t on, for a while. Return the numbers of fronts and of waiting regions, which is −1 at first."""
    size = len(f.owner)
    if waiting < 0:
        return t, _split(graph, f, s, waiting + 1, size, t - 1, t - 1)
    work = 0
    while waiting and work < size and f.first[t] + size <= len(f.members):
        waiting -= 1
        low, high, f.parent[t] = s.regions[waiting, 0], s.regions[waiting, 1], s.regions[waiting, 2]
        layers, border = _search(graph, f, s, s.order[high - 1], t)
        count = signed(high - low)
        layer = _thinnest(s.layers, layers) if count > _LEAF else 0
        end = f.first[t]
        for place in range(s.layers[layer], s.layers[layer + 1] if layer else np.uint32(count)):
            node = s.queue[place]
            if not layer or _leads_on(graph, f, s, node):
                f.members[end], f.owner[node] = node, t
                end += 1
        f.pivots[t], f.first[t + 1] = end - f.first[t], end + border
        for place in range(border):
            f.members[end + place] = s.queue[size - place]
        if layer:
            waiting = _split(graph, f, s, waiting, count, signed(low), t)
        work += count
        t += 1
    return t, waiting


@inline
def _search(graph: Graph, f: Fronts, s: _Scratch, root: int, t: int) -> tuple[int, int]:
    """Queue a region layer by layer, and its border from the queue's far end. Count the layers and the border."""
    head, tail, layers, border = 0, 1, 0, 0
    s.queue[0], s.seen[root], s.depth[root] = root, t, 0
    while head < tail:
        layers += 1
        s.layers[layers] = end = tail
        for place in range(np.uint32(head), np.uint32(end)):
            node = s.queue[place]
            for edge in range(graph.first[node], graph.first[node + 1]):
                to = graph.to[edge]
                if s.seen[to] != t:
                    s.seen[to], s.depth[to] = t, layers
                    if f.owner[to] == _UNCUT:
                        s.queue[np.uint32(tail)] = to
                        tail += 1
                    else:
                        s.queue[len(f.owner) - border] = to
                        border += 1
        head = end
    return layers, border


@inline
def _thinnest(begins: np.ndarray, layers: int) -> int:
    """The inner layer with the fewest nodes for the pairs of nodes that it parts, or 0 if there is none."""
    best, least = 0, np.inf
    for layer in range(1, layers - 1):
        before, after = float(begins[layer]), float(begins[layers] - begins[layer + 1])
        cost = (begins[layer + 1] - before) / (before * after)
        if cost < least:
            best, least = layer, cost
    return best


@inline
def _leads_on(graph: Graph, f: Fronts, s: _Scratch, node: int) -> bool:
    found = False
    for edge in range(graph.first[node], graph.first[node + 1]):
        found |= (s.depth[graph.to[edge]] > s.depth[node]) & (f.owner[graph.to[edge]] == _UNCUT)
    return found


@inline
def _split(graph: Graph, f: Fronts, s: _Scratch, waiting: int, count: int, low: int, t: int) -> int:
    """Make regions of the `count` queued nodes that front t has left. Each ends with a node far from its first."""
    head = tail = low
    for place in range(count):
        root = s.queue[place]
        if f.owner[root] == _UNCUT and s.seen[root] != -1 - t:
            s.order[tail], s.seen[root], s.regions[waiting, 0] = root, -1 - t, tail
            tail += 1
            while head < tail:
                node = s.order[np.uint32(head)]
                head += 1
                for edge in range(graph.first[node], graph.first[node + 1]):
                    to = graph.to[edge]
                    if s.seen[to] != -1 - t and f.owner[to] == _UNCUT:
                        s.order[np.uint32(tail)], s.seen[to] = to, -1 - t
                        tail += 1
            s.regions[waiting, 1], s.regions[waiting, 2] = tail, t
            waiting += 1
    return waiting
