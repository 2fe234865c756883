"""The clock, and the way that its readings are printed."""

import math
import time
from collections.abc import Callable, Iterable

Action = Callable[[], object]
Row = dict[str, str]
LEAST_ROUNDS = 3
LONG_RUN = 1.0  # seconds: warming up and repeating would change little


def best_times(actions: Iterable[Action], seconds: float) -> list[float]:
    """The least time of each action over about `seconds`, and a single round if that is 0.

    The actions take turns, so that a busy spell of the machine falls on all of them.
    """
    actions, start, rounds = list(actions), time.perf_counter(), 0
    best = [math.inf] * len(actions)
    while True:
        best = [min(least, _time(action)) for least, action in zip(best, actions, strict=True)]
        rounds += 1
        spent = time.perf_counter() - start
        if not seconds or (spent > seconds and (rounds >= LEAST_ROUNDS or spent > LEAST_ROUNDS * LONG_RUN)):
            return best


def _time(action: Action) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def milliseconds(seconds: float) -> str:
    value = 1000 * seconds
    return f"{value:,.0f} ms" if value >= 100 else f"{value:.3g} ms"


def times(ratio: float) -> str:
    return f"{ratio:.0f}x" if ratio >= 20 else f"{ratio:.{1 if ratio >= 2 else 2}f}x"


def markdown(rows: list[Row]) -> str:
    """A table whose first column names each row."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([row.get(name, "") for name in names] for row in rows)]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    padded = [[label.ljust(first), *map(str.rjust, cells, others)] for label, *cells in lines]
    padded.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in others)])
    return "\n".join(f"| {' | '.join(line)} |" for line in padded)
