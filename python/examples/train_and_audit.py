"""Labels positions, trains a small model on them, audits it against a random mover, and plots the wins kept.

pip install './python[example]'
python python/examples/train_and_audit.py --plot wins-kept.svg
"""

import argparse
import random
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier

import kauri_solver as kauri


def features(position: kauri.Position) -> NDArray[np.float64]:
    """The pits, the seeds that no cowrie guards, the lead, and the most that the mover can take at once."""
    seeds, cowries = position.board().T.astype(np.float64)
    mover = 0 if position.to_move == "south" else 1
    take = max((position.play(move).stores[mover] - position.stores[mover] for move in position.moves()), default=0)
    left = position.seeds + 1
    counts = [position.lead / left, take / left, position.seeds / 30, position.lead / 10, cowries[:6].sum() / 6]
    return np.concatenate([seeds / 5, cowries / 2, seeds * (cowries == 0) / left, counts])


def train(solver: kauri.Solver, count: int) -> Callable[[kauri.Position], str]:
    """A policy that picks the move after which a model gives it the best chance."""
    # The audit's sample has another seed and another source, so it is no part of these.
    sample = solver.sample(count, seed=100, source="games", lines=False) + solver.sample(count, seed=101, lines=False)
    labelled = [
        (move.position, (move.outcome == "win") == (move.position.to_move == analysis.position.to_move))
        for analysis in sample
        for move in analysis.moves
        if move.outcome != "unknown"
    ]
    print(f"{len(labelled)} positions are labelled with their proved winner")
    model = MLPClassifier((64, 32), early_stopping=True, random_state=1)
    model.fit([features(position) for position, _ in labelled], [mover_wins for _, mover_wins in labelled])

    def trained(position: kauri.Position) -> str:
        after = [position.play(move) for move in position.moves()]
        chances = model.predict_proba([features(each) for each in after])[:, 1]
        own = np.where([each.to_move == position.to_move for each in after], chances, 1 - chances)
        return position.moves()[int(own.argmax())]

    return trained


def plot(audit: dict[str, Any], path: str) -> None:
    figure = Figure(figsize=(7.5, 3.8), layout="constrained")
    axes = figure.subplots()
    for shift, engine in zip((-0.08, 0.08), audit["engines"], strict=True):
        groups = [group for group in reversed(engine["by_seeds"]) if group["share"] is not None]
        shares = 100 * np.array([group["share"] for group in groups])
        errors = abs(100 * np.array([group["interval"] for group in groups]).T - shares)
        axes.errorbar(np.arange(len(groups)) + shift, shares, errors, fmt="o", capsize=3, label=engine["engine"])
    names = ["–".join(map(str, sorted({group["min_seeds"], group["max_seeds"]}))) for group in groups]
    axes.set_xticks(range(len(groups)), names)
    axes.set(xlabel="Seeds on the board, from the opening to the end", ylabel="Wins kept (%)", ylim=(0, 100))
    axes.grid(axis="y", alpha=0.3)
    axes.legend(title="95% intervals", loc="lower left")
    figure.savefig(path, metadata={"Date": None} if path.endswith(".svg") else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tables", help="the directory of the tables")
    parser.add_argument("--seeds", type=int, default=3, help="the tables are built up to this many seeds")
    parser.add_argument("--train", type=int, default=2000, help="positions from games, and as many from the tables")
    parser.add_argument("--audit", type=int, default=1000, help="positions of the audit")
    parser.add_argument("--plot", default="wins-kept.svg")
    args = parser.parse_args()

    solver = kauri.Solver(kauri.build(args.seeds, args.tables))
    chooser = random.Random(1)

    def random_mover(position: kauri.Position) -> str:
        return chooser.choice(position.moves())

    audit = solver.audit(train(solver, args.train), args.audit, against=random_mover, nodes=100_000).to_dict()
    for engine in audit["engines"]:
        print(f"{engine['engine']} keeps {engine['share']:.1%} of its wins")
    low, high = audit["paired"]["interval"]
    print(f"The difference is {audit['paired']['difference']:+.1%} ({low:+.1%} to {high:+.1%})")
    plot(audit, args.plot)


if __name__ == "__main__":
    main()
