"""Every method of `spectral.fit` on the part-of-speech tags of the English Web Treebank."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import print_table
from permlearn_core import spectral


def rows(training: spectral.Sample, test: spectral.Sample, seed: int) -> Iterator[list[object]]:
    for order in range(2, 7):
        result = spectral.learn_ngram(training, order).evaluate(test)
        yield [f"{order}-gram, typical discounts", f"{result.perplexity:.3f}", 100 * result.error, "", ""]
    for method in spectral.METHODS:
        start = time.process_time()
        fit = spectral.fit(training, method, seed)
        seconds, result = time.process_time() - start, fit.model.evaluate(test)
        yield [method, f"{result.perplexity:.3f}", 100 * result.error, seconds, dict(fit.settings)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder that holds sequences/ewt_*.txt")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    folder = options.data / "sequences"
    training, test = (spectral.read_sequences(folder / f"ewt_{part}.txt") for part in ("train", "test"))
    header = ["Method", "Test perplexity", "Error, %", "CPU, s", "Chosen"]
    print_table("Part-of-speech tags", header, rows(training, test, options.seed))


if __name__ == "__main__":
    main()
