"""Results cross processes, and lists survive pandas."""

import io
import multiprocessing
import operator
import os
import pickle
import subprocess

import pandas as pd
import pytest

import kauri_solver as kauri

PROGRAM = os.environ.get("KAURI_PROGRAM", "kauri")


def first_pit(position):
    return position.moves()[0]


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_result_can_be_pickled(tables, solver, protocol):
    [analysis] = solver.sample(1, seeds=(1, 1))
    [game] = solver.check("1. f D", time=0)
    audit = solver.audit(first_pit, 2, sample="table")
    for result in [analysis, analysis.moves[0], tables.probe(analysis), game, audit]:
        again = pickle.loads(pickle.dumps(result, protocol))
        assert (again, again.to_dict(), repr(again)) == (result, result.to_dict(), repr(result))
    assert pickle.loads(pickle.dumps(game, protocol)).annotated() == game.annotated()
    for book, source in [(True, "book"), (False, "none")]:
        again = pickle.loads(pickle.dumps(kauri.Solver(tables, book=book, hash_bytes=1 << 20), protocol))
        assert (again.analyse("start", time=0).source, again.analyse(analysis, time=0).source) == (source, "table")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_pool_takes_solvers_and_gives_results(tables, solver, method):
    positions = solver.sample(6, seeds=(0, 1))
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(operator.methodcaller("analyse", positions[0], time=0), [solver]) == positions[:1]
        assert pool.map(solver.analyse, positions) == [solver.analyse(position) for position in positions]
        assert pool.map(tables.probe, positions) == [tables.probe(position) for position in positions]


@pytest.mark.parametrize(
    "save",
    [
        lambda frame: frame.to_csv(),
        lambda frame: frame.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
        lambda frame: frame.iloc[:, ::-1].to_csv(sep="\t"),
        lambda frame: frame.rename(columns=str.upper).to_csv(quoting=1),
        lambda frame: frame.to_json(orient="records", lines=True),
    ],
)
def test_a_sample_saved_again_by_pandas_is_answered_with_its_ids(tables, program, save):
    command = [PROGRAM, "sample", "--csv", "--count", "9", "--tables", tables.directory]
    frame = pd.read_csv(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    frame = frame.assign(id=[f"p{number}" for number in frame.index], note='Zoë said:\n"why, #1?"')
    answers = pd.DataFrame(program("query", "-", "--time", "0", stdin=save(frame)))
    assert answers[["id", "position", "outcome"]].equals(frame[["id", "position", "outcome"]])
