"""Bad input, damaged tables, Ctrl-C, threads and forks."""

import _thread
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import kauri_solver as kauri

BOARD = kauri.Position().board()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s, t: kauri.Position("5:1"), "side to move"),
        (lambda s, t: kauri.Position("\ud800"), "not a position"),
        (lambda s, t: kauri.Position(3), "not int"),
        (lambda s, t: kauri.Position().play("A"), "North's pit"),
        (lambda s, t: kauri.Position.from_board(BOARD, (1, 0)), "61 seeds"),
        (lambda s, t: t.values(BOARD), r"not \(12, 2\)"),
        (lambda s, t: t.values(None), "shape"),
        (lambda s, t: t.values(BOARD[None] / 2), "whole numbers"),
        (lambda s, t: t.values(BOARD[None].astype(int) + 256), "from 0 to 60"),
        (lambda s, t: t.values([BOARD, np.full((12, 2), 255, np.uint8)]), "board 1 has 3060 seeds"),
        (lambda s, t: kauri.successors(BOARD[None] * [1, 0]), "0 cowries"),
        (lambda s, t: kauri.Position().play(6), "from 0 to 5"),
        (lambda s, t: kauri.Position().play(1.0), "from 0 to 5"),
        (lambda s, t: kauri.Position().play("fD").play(5), "holds no cowrie"),
        (lambda s, t: t.values(np.broadcast_to(BOARD, (10**11, 12, 2))), "at most"),
        (lambda s, t: kauri.build(seeds=11), "seeds must be"),
        (lambda s, t: kauri.Solver(t, threads=0), "threads must be"),
        (lambda s, t: s.analyse("start", time=float("nan")), "time must be"),
        (lambda s, t: s.analyse("start", nodes=-1), "nodes must be"),
        (lambda s, t: s.check("1. f D 2. f"), "line 1, ply 3"),
        (lambda s, t: s.sample(only_move=True, zugzwang=True), "no position can meet"),
        (lambda s, t: s.sample(outcome="draw"), "outcome must be"),
        (lambda s, t: s.audit(lambda position: None, 1), "the policy gave None"),
        (lambda s, t: s.audit(lambda position: position.moves()[0].swapcase(), 1), "illegal"),
        (lambda s, t: s.audit("f"), "must be a function"),
    ],
)
def test_bad_input_is_a_value_error(solver, tables, call, message):
    with pytest.raises(ValueError, match=message):
        call(solver, tables)


def test_a_policys_exception_comes_through(solver):
    with pytest.raises(ZeroDivisionError):
        solver.audit(lambda position: 1 / 0, 1)


def test_an_empty_batch_and_an_empty_directory(tables, tmp_path):
    assert [part.shape for part in tables.values(np.zeros((0, 12, 2), np.uint8))] == [(0,)] * 3
    assert kauri.Tables(tmp_path).largest() is None and not kauri.Tables(tmp_path).values([BOARD])[2].any()


def test_a_damaged_table_is_an_error_and_never_a_value(solver, tables, tmp_path):
    [position] = solver.sample(1, seeds=(0, 0))
    damaged = shutil.copy(tables.directory / "c12-s00.values", tmp_path)
    os.truncate(damaged, 10_000)
    for call in (lambda t: t.probe(position), lambda t: t.values([position.position.board()])):
        with pytest.raises(kauri.TableError, match="c12-s00.values"):
            call(kauri.Tables(tmp_path))
    assert issubclass(kauri.TableError, OSError)


@pytest.mark.parametrize(
    "call",
    [
        lambda solver, path: solver.analyse("start", time=None),
        lambda solver, path: solver.check("1. a B", time=None),
        lambda solver, path: solver.sample(10**6, source="games"),
        lambda solver, path: solver.audit(print, positions=["start"], time=10**6),
        lambda solver, path: kauri.build(3, path),
    ],
)
def test_ctrl_c_ends_a_long_call(tables, tmp_path, call):
    # The timer is Python code, so it fires only if the call has released the GIL.
    solver = kauri.Solver(tables, book=False, hash_bytes=16 << 20)
    # A shell starts a background job with Ctrl-C ignored, and Python leaves it so.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        call(solver, tmp_path)
    assert solver.analyse("start", nodes=100).outcome == "unknown"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_batch_calls_work_after_a_fork(tables):
    boards = np.repeat(BOARD[None], 1000, axis=0)
    tables.values(boards)
    child = os.fork()
    if child == 0:
        os._exit(7 + int(tables.values(boards)[2].sum()))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def test_a_named_directory_must_exist_but_the_default_need_not(tmp_path, monkeypatch):
    with pytest.raises(kauri.TableError, match="mistyped"):
        kauri.Tables(tmp_path / "mistyped")
    monkeypatch.setenv("KAURI_TABLES", str(tmp_path / "mistyped"))
    with pytest.raises(kauri.TableError, match="mistyped"):
        kauri.Solver()
    monkeypatch.delenv("KAURI_TABLES")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    for empty in [kauri.Tables(), kauri.Tables.none()]:
        again = pickle.loads(pickle.dumps(empty))
        assert again.largest() is None and again.directory == empty.directory


def test_a_daemon_thread_may_be_in_a_call_at_exit():
    script = """
import threading, time, kauri_solver as kauri

class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)

slow = Slow()
solver = kauri.Solver(kauri.Tables.none(), book=False, hash_bytes=16 << 20)
threading.Thread(target=solver.analyse, args=("start", None), daemon=True).start()
time.sleep(0.2)
"""
    ended = subprocess.run([sys.executable, "-c", script], check=False, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, "")
