"""What the benchmarks share: side-by-side timing and Markdown tables."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence


def timed(work: Callable[[], object]) -> tuple[object, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def best_seconds(rivals: Mapping[str, Callable[[], object]], repeats: int = 3) -> dict[str, float]:
    """Each rival's best processor time. They take turns, so that a busy spell hits them alike."""
    best = dict.fromkeys(rivals, float("inf"))
    for _ in range(repeats):
        for name, rival in rivals.items():
            start = time.process_time()
            rival()
            best[name] = min(best[name], time.process_time() - start)
    return best


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{float(f'{cell:.3g}'):,g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
