"""Times `Tables.values` on 1,000,000 random 3-seed boards and two threads: `python values.py [DIR]`."""

import sys
import time

import numpy as np
from numpy.typing import NDArray

import kauri_solver as kauri

BOARDS = 1_000_000


def layouts(random: np.random.Generator, pieces: int) -> NDArray[np.uint8]:
    """Every layout of the pieces is as likely as any other, so that the boards are spread over the whole table."""
    return random.multinomial(pieces, random.dirichlet(np.ones(12), BOARDS)).astype(np.uint8)


def main() -> None:
    tables = kauri.build(seeds=3, tables=sys.argv[1] if len(sys.argv) > 1 else None)
    random = np.random.default_rng(1)
    boards = np.stack([layouts(random, 3), layouts(random, 12)], axis=2)
    for state in ("compressed", "unpacked"):
        seconds = []
        for _ in range(5):
            started = time.perf_counter()
            covered = tables.values(boards, threads=2)[2]
            seconds.append(time.perf_counter() - started)
            assert covered.all()
        print(f"{state:>10}: {BOARDS / np.median(seconds):12,.0f} boards a second (median of 5)")
        tables.unpack(3)


if __name__ == "__main__":
    main()
