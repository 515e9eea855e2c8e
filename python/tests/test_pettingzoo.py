"""The environment, and the example."""

import subprocess
import sys
from pathlib import Path

import pytest
from pettingzoo.test import api_test, seed_test

from kauri_solver.pettingzoo import env


def play(moves, position="start", **options):
    game, movers = env(**options), []
    game.reset(options={"position": position})
    for move in moves:
        movers.append(game.agent_selection)
        game.step("abcdef".index(move.lower()))
    return game, movers


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_own_tests():
    api_test(env(), num_cycles=1000)
    api_test(env(max_plies=7), num_cycles=100)
    seed_test(env, num_cycles=500)


def test_a_pass_gives_the_same_agent_another_turn():
    moves = "bDcCdEeCfBaFcDbBfAaEcFcAfAbBbFabfAcAfBeDbCd"
    game, movers = play(moves)
    assert movers == ["south" if move.islower() else "north" for move in moves]
    assert game.rewards == {"south": 1, "north": -1} and all(game.terminations.values())
    assert game.observe("north")["observation"][12].tolist() == [6, 33]


def test_the_tie_break_decides_level_stores():
    game, _ = play("bCcDeFbEcFd", "0:6,0:1,0:0,0:0,0:1,0:0/0:0,0:0,0:1,0:0,0:0,0:3 30-30 s")
    assert game.rewards == {"south": 1, "north": -1}


@pytest.mark.parametrize(("moves", "south"), [("fDeF", 0), ("fDeFb", 1)])
def test_an_endless_game_is_truncated_and_the_stores_stand(moves, south):
    game, _ = play(moves, max_plies=len(moves))
    assert game.rewards == {"south": south, "north": -south}
    assert all(game.truncations.values()) and not any(game.terminations.values())


def test_the_example_runs(tables, tmp_path):
    example = Path(__file__).parents[1] / "examples/train_and_audit.py"
    flags = ["--tables", tables.directory, "--seeds", "1", "--train", "30", "--audit", "10"]
    run = subprocess.run([sys.executable, example, *flags], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "The difference is" in run.stdout and "<svg" in (tmp_path / "wins-kept.svg").read_text()
