"""Where the map's projects and topics go. The same memory always gives the same picture, and nothing overlaps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

from webui.core.text import one_line
from webui.learn.insight.topics import Atlas, Project, Topic
from webui.store.entry import hashed_id

_LONGEST_LABEL = 150
_GAP = 12
_LANE = 160


@dataclass(frozen=True, slots=True)
class Box:
    """`x` and `y` are its centre."""

    x: int
    y: int
    width: int
    height: int

    def touches(self, other: "Box") -> bool:
        across, down = (self.width + other.width) / 2 + _GAP, (self.height + other.height) / 2 + _GAP
        return abs(self.x - other.x) < across and abs(self.y - other.y) < down


@dataclass(frozen=True, slots=True)
class Node:
    """A project, or with `uses` a topic and what each project has on it. `label` is `name` cut to fit."""

    id: str
    name: str
    label: str
    box: Box
    project: Project | None = None
    uses: Sequence[tuple[Project, Topic]] = ()


@dataclass(frozen=True, slots=True)
class Edge:
    first: Node
    second: Node
    label: str = ""

    @property
    def bend(self) -> tuple[int, int]:
        """The curve's control point. One that crosses the map goes round the project in the middle."""
        a, b = self.first.box, self.second.box
        detour = math.copysign(90, a.y + b.y) if a.x * b.x < 0 else 0
        return (a.x + b.x * 2) // 3, (a.y * 2 + b.y) // 3 + int(detour)


@dataclass(frozen=True, slots=True)
class Drawing:
    nodes: Sequence[Node]
    edges: Sequence[Edge]


def draw(atlas: Atlas, unnamed: str) -> Drawing:
    boxes: list[Box] = []
    hubs, anchors = [], _anchors(atlas)
    for at, project in enumerate(atlas.projects):
        shelf = project.workspace.shelf.name
        name = unnamed if shelf == "default" else project.workspace.name
        label, width = _fitted(name)
        box = _place(boxes, *anchors[at], round(width * 1.15) + 52, 38)
        hubs.append(Node(f"p-{hashed_id(shelf)}", name, label, box, project))
    edges = [Edge(hubs[link.first], hubs[link.second], link.label) for link in atlas.links]
    owners: dict[str, dict[int, Topic]] = {}
    for at, project in enumerate(atlas.projects):
        for topic in project.topics:
            owners.setdefault(topic.label.casefold(), {}).setdefault(at, topic)
    topics = {}
    for key, uses in sorted(owners.items(), key=lambda item: -len(item[1])):
        at, topic = next(iter(uses.items()))
        if len(uses) > 1:
            x, y = (sum(getattr(hubs[each].box, axis) for each in uses) / len(uses) for axis in "xy")
            # Shared topics stand in the lanes between the middle and the columns.
            x = math.copysign(_LANE, x)
        else:
            own = [name for name, found in owners.items() if found.keys() == {at}]
            x, y = _around(hubs[at].box, own.index(key), len(own))
        label, width = _fitted(topic.label)
        box = _place(boxes, x, y, width + 26, 28)
        used = [(atlas.projects[each], topic) for each, topic in uses.items()]
        topics[key] = Node(f"t-{hashed_id(key)}", topic.label, label, box, uses=used)
        edges += [Edge(hubs[each], topics[key]) for each in uses]
    # In reading order: each project, then the topics that it is the first to have.
    nodes = [n for at, hub in enumerate(hubs) for n in (hub, *(topics[k] for k in owners if min(owners[k]) == at))]
    return Drawing(nodes, edges)


def _anchors(atlas: Atlas) -> dict[int, tuple[float, float]]:
    """The first project is in the middle. The others stand in a column on each side, linked ones together."""
    others = sorted(range(1, len(atlas.projects)), key=lambda at: atlas.projects[at].workspace.path)

    def crossings(split: int) -> int:
        left = others[:split]
        return sum((link.first in left) != (link.second in left) for link in atlas.links if link.first and link.second)

    split = min(len(others) // 2, (len(others) + 1) // 2, key=crossings)
    return {0: (0.0, 0.0)} | {
        at: (side * 325, (row - (len(column) - 1) / 2) * 184)
        for side, column in ((-1, others[:split]), (1, others[split:]))
        for row, at in enumerate(column)
    }


def _around(hub: Box, at: int, count: int) -> tuple[float, float]:
    """Half of a project's topics go above it and half below, which leaves its sides to the shared ones."""
    row, side = (count + 1 - at % 2) // 2, 1 if at % 2 else -1
    offset = at // 2 - (row - 1) / 2
    return hub.x + offset * 118, hub.y + side * (56 if hub.x else 140 - abs(offset) * 44)


def _place(boxes: list[Box], x: float, y: float, width: int, height: int) -> Box:
    candidates = (Box(round(x + right), round(y + down), width, height) for right, down in _spiral())
    boxes.append(next(box for box in candidates if not any(map(box.touches, boxes))))
    return boxes[-1]


def _spiral() -> Iterator[tuple[float, float]]:
    step = 0
    while True:
        reach = 11 * math.sqrt(step)
        yield 1.6 * reach * math.cos(step * 2.4), reach * math.sin(step * 2.4)
        step += 1


def _fitted(name: str) -> tuple[str, int]:
    """The label and about how wide it is, in pixels at 13 px."""
    label, width = "", 0.0
    for character in one_line(name):
        if width > _LONGEST_LABEL:
            return f"{label.rstrip()}…", round(width) + 12
        is_wide = east_asian_width(character) in "WF"
        width += 13 if is_wide else 10 if character.isupper() or character in "mw" else 6.6
        label += character
    return label, round(width)
