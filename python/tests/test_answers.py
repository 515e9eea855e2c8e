"""Python's answers are the program's, and the batch calls agree with single ones."""

import json
import pickle
import random
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import kauri_solver as kauri

DATA = Path(__file__).parents[2] / "data"


def test_a_position_is_a_value():
    position = kauri.Position("start").play("f")
    assert (position.moves(), position.to_move, position.winner) == (list("ABCDEF"), "north", None)
    assert {position, kauri.Position(str(position)), pickle.loads(pickle.dumps(position))} == {position}
    assert kauri.Position.from_board(position.board(), position.stores, "north") == position != kauri.Position()
    assert eval(repr(position), {"Position": kauri.Position}) == position
    assert len(ElementTree.fromstring(position._repr_svg_()).findall("{*}ellipse")) == 12
    with pytest.raises(AttributeError):
        position.to_move = "south"


@pytest.mark.parametrize("unpacked", [False, True])
def test_the_reference_answers(tables, program, unpacked):
    text = (DATA / "table-answers.jsonl").read_text()
    expected, tables = [json.loads(line) for line in text.splitlines()], pickle.loads(pickle.dumps(tables))
    if unpacked:
        tables.unpack()
    solver = kauri.Solver(tables)
    assert [solver.analyse(each["position"], time=0).to_dict() for each in expected] == program(
        "query", "-", "--time", "0", stdin=text
    )
    boards = np.array([kauri.Position(each["position"]).board() for each in expected])
    for each, net, tiebreak, covered in zip(expected, *tables.values(boards), strict=True):
        probe = tables.probe(each["position"])
        assert covered == (probe is not None) == (each["seeds"] <= tables.largest())
        if covered:
            assert probe.to_dict() == {field: each[field] for field in ("outcome", "net", "tiebreak", "distance")}
            assert (net, tiebreak) == (each["net"], each["tiebreak"] == "win") == (probe.net, probe.tiebreak)
    for each, distance, covered, pit, has_pit in zip(
        expected, *tables.distances(boards), *tables.best_moves(boards), strict=True
    ):
        position, best = kauri.Position(each["position"]), tables.best_move(each["position"])
        assert covered == (each["seeds"] <= tables.largest()) and has_pit == (covered and bool(each["moves"]))
        assert distance == (each["distance"] if covered else 0) and has_pit == (best is not None)
        if has_pit:
            [move] = [move for move in each["moves"] if move["move"] == best]
            assert all(move[field] == each[field] for field in ("net", "tiebreak", "distance"))
            assert position.play(pit) == position.play(best)


def test_the_boards_after_illegal_moves_are_not_covered(tables, solver):
    boards = np.array([each.position.board() for each in solver.sample(50, seeds=(0, 1))])
    after, *_, legal = kauri.successors(boards)
    assert np.array_equal(tables.values(after.reshape(-1, 12, 2))[2], legal.ravel()) and not legal.all()
    assert not kauri.successors(after.reshape(-1, 12, 2))[4][~legal.ravel()].any()


def assert_attributes(result, fields):
    for name, value in fields.items():
        attribute = getattr(result, name)
        assert name in dir(result)
        if name.startswith("tiebreak") and value is not None:
            assert attribute is (value == "win")
        elif name in ("position", "start", "final"):
            assert attribute == kauri.Position(value)
        elif isinstance(value, dict) and name != "tags":
            assert_attributes(attribute, value)
        elif value and isinstance(value, list) and isinstance(value[0], dict):
            for inner, inner_fields in zip(attribute, value, strict=True):
                assert_attributes(inner, inner_fields)
        else:
            assert attribute == value


def test_every_field_is_an_attribute(solver):
    [position] = solver.sample(1, seeds=(1, 1))
    record = f'[South "Ada"][Position "{position}"] {position.line[0]}'
    for result in [position, solver.analyse("start", nodes=10), *solver.check(record), solver.audit(first_pit, 3)]:
        assert_attributes(result, result.to_dict())
    assert position.net_low is None and not hasattr(position, "nett")
    with pytest.raises(AttributeError):
        position.net = 3


def test_the_net_is_an_exact_margin_too():
    solver = kauri.Solver(kauri.Tables.none(), hash_bytes=16 << 20)
    analysis = solver.analyse("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:3,0:2,0:2,0:2,0:2 29-29 s", nodes=10**6, margin=True)
    assert analysis.net == analysis.net_low == analysis.net_high == 2


def test_every_move_has_a_cost():
    solver = kauri.Solver(kauri.Tables.none(), book=False, hash_bytes=16 << 20)
    worst = solver.analyse("start", time=0, margin=True).moves[-1]
    assert worst.cost_low == 0 < worst.cost_estimate < worst.cost_high
    assert solver.analyse("start", time=0).moves[0].cost_low is None
    (game,) = solver.check("1. f", time=0)
    assert game.moves[0].cost_estimate == game.costs.south.mean_estimated > 4


def test_an_opponent_is_a_seeded_policy():
    one, twin = kauri.Opponent(2, seed=5), pickle.loads(pickle.dumps(kauri.Opponent(2, seed=5)))
    assert [one("start") for _ in range(9)] == [twin("start") for _ in range(9)]
    solver = kauri.Solver(kauri.Tables.none(), hash_bytes=16 << 20)
    audit = solver.audit(kauri.Opponent(6), count=10, against=kauri.Opponent(1), nodes=5000)
    assert audit.engines[0].kept > audit.engines[1].kept
    with pytest.raises(ValueError, match="level must be from 1 to 6"):
        kauri.Opponent(7)


def test_nodes_lift_the_default_time_but_not_a_given_one():
    solver = kauri.Solver(kauri.Tables.none(), book=False, threads=1, hash_bytes=64 << 20)
    assert solver.analyse("start", nodes=6_000_000).search.nodes >= 6_000_000
    assert solver.analyse("start", time=0.01, nodes=10**12).search.nodes < 10**12


def test_successors_are_those_of_single_moves():
    chooser, positions = random.Random(1), [kauri.Position()]
    while len(positions) < 3000:
        last = positions[-1]
        positions.append(kauri.Position() if last.winner else last.play(chooser.choice(last.moves())))
    boards = np.array([position.board() for position in positions])
    after, won, given, again, legal = kauri.successors(boards[::-1].astype(np.int64)[::-1])
    assert np.array_equal(legal, kauri.legal_moves(boards)) and again.any() and not after[~legal].any()
    for at, position in enumerate(positions):
        for pit, move in zip(np.flatnonzero(legal[at]), position.moves(), strict=True):
            following = position.play(move)
            gains = np.subtract(following.stores, position.stores)[:: 1 if position.to_move == "south" else -1]
            assert np.array_equal(after[at, pit], following.board())
            assert (won[at, pit], given[at, pit], again[at, pit]) == (*gains, following.to_move == position.to_move)


def test_games_and_samples_are_the_programs(solver, program):
    record = (DATA / "games/published.txt").read_text()
    games = solver.check(record, time=0)
    assert [game.to_dict() | {"file": "stdin"} for game in games] == program("check", "-", "--time", "0", stdin=record)
    assert "??" in games[1].annotated() and solver.check(record.encode("utf-16"), time=0)[0].winner == "north"
    sample = solver.sample(count=20, seed=3, seeds=(0, 1), only_move=True)
    flags = ["--count", "20", "--seed", "3", "--seeds", "0..1", "--only-move"]
    assert [each.to_dict() for each in sample] == program("sample", *flags)
    assert solver.analyse(sample[0]).position == sample[0].position


def first_pit(position):
    return position.moves()[0]


def test_an_audit_is_the_programs(solver, program, tmp_path):
    engine = tmp_path / "engine.py"
    engine.write_text("""import sys, kauri_solver
for words in map(str.split, sys.stdin):
    if words[0] == "position": move = kauri_solver.Position(" ".join(words[2:])).moves()[0]
    answer = {"ugi": "id name first_pit\\nugiok", "isready": "readyok"}.get(words[0], "")
    print(f"bestmove {move}" if words[0] == "go" else answer, flush=True)
""")
    flags = ["--count", "12", "--judge-nodes", "20000", "--hash", "16MiB", "--rows"]
    [expected] = program("audit", "--engine", shlex.join([sys.executable, str(engine)]), *flags)
    assert solver.audit(first_pit, count=12, nodes=20_000).to_dict(rows=True) == expected


def test_two_policies_are_compared_on_the_same_positions(solver):
    def perfect(position):
        return solver.analyse(position).moves[0].move

    audit = solver.audit(perfect, 60, against=lambda position: np.argmax(position.board()[:, 1] > 0), sample="table")
    result = audit.to_dict()
    first, second = result["engines"]
    assert (first["share"], first["random_share"], len(result["rows"])) == (1, second["random_share"], 60)
    assert result["paired"]["only_first"] == second["thrown"] > 0 < result["paired"]["interval"][0]
    assert solver.audit(first_pit, positions=["start", result["rows"][0]["position"]]).to_dict()["not_won"] == 1
