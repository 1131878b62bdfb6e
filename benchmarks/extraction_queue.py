"""What the queue of waiting turns costs a turn, a message and an idle process.

python -m benchmarks.extraction_queue
"""

import random
import time
from contextlib import closing

from benchmarks.server import scratch_home, serving
from benchmarks.timing import milliseconds, print_table, timed
from webui.host.model import ModelReply, ModelRequest, Route
from webui.store.home import Home
from webui.tools.memory import Memory

_IDLE_SECONDS = 125


class Silent:
    def complete(self, request: ModelRequest) -> ModelReply:
        return ModelReply('{"changes": []}')

    def default_route(self) -> Route | None:
        return None

    def routes(self) -> list[Route]:
        return []


def measure(turns: int) -> tuple[object, ...]:
    chance = random.Random(turns)
    vocabulary = ["".join(chance.choices("bcdfglmnprstaeiou", k=7)) for _ in range(5000)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]

    def prose(sentences: int) -> str:
        return " ".join(" ".join(chance.choices(vocabulary, weights, k=12)) + "." for _ in range(sentences))

    with scratch_home() as home:
        home.configure(autoConsolidateDailyMax=1, autoConsolidateCooldownMinutes=0)
        visit = {"cwd": home.project("shop"), "provider": "p"}
        said = [(prose(10), prose(31)) for _ in range(turns)]
        with serving(home) as server:

            def hand_in(at: int) -> None:
                messages = [{"role": "user", "text": said[at][0]}, {"role": "assistant", "text": said[at][1]}]
                server.post("turn", session=str(at), messages=messages, **visit)

            intake = timed(hand_in, range(turns))
            asked = [chance.choice(said)[0][:60] + "?" if at % 2 else prose(2) for at in range(200)]
            message = timed(lambda text: server.post("context", message=text, session="new", **visit), asked)
            time.sleep(5)
            before = sum(server.process.cpu_times()[:2])
            time.sleep(_IDLE_SECONDS)
            idle = (sum(server.process.cpu_times()[:2]) - before) / _IDLE_SECONDS
        with closing(Memory(Home.at(home.dsh, home.user), model=Silent())) as memory:
            batch = milliseconds(memory.learning.background.round)
            rest = timed(lambda _: memory.learning.background.round(), range(20))
    return f"{turns:,}", intake, message, f"{batch:.0f}", rest, f"{idle:.2%}"


if __name__ == "__main__":
    header = (
        "Waiting turns",
        "Taking a turn",
        "A message's note",
        "A batch, less the model",
        "A quiet round",
        "Idle CPU",
    )
    print_table(header, map(measure, (20, 2000)))
