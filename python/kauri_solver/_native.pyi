from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self

__all__ = [
    "Analysis",
    "Audit",
    "CheckedGame",
    "MoveAnalysis",
    "Position",
    "Probe",
    "Solver",
    "TableError",
    "Tables",
    "__version__",
    "build",
    "legal_moves",
    "successors",
]
__version__: str

_Side: TypeAlias = Literal["south", "north"]
_Proved: TypeAlias = Literal["win", "loss"]
_Outcome: TypeAlias = Literal["win", "loss", "unknown"]
_Given: TypeAlias = Position | Analysis | str
_Policy: TypeAlias = Callable[[Position], str | SupportsIndex]
_Bytes: TypeAlias = NDArray[np.uint8]
_Flags: TypeAlias = NDArray[np.bool_]

class TableError(OSError): ...

@final
class Position:
    def __new__(cls, text: _Given = "start", reduced: bool = False) -> Self: ...
    @staticmethod
    def from_board(board: ArrayLike, stores: tuple[int, int], to_move: _Side = "south") -> Position: ...
    def play(self, moves: str) -> Position: ...
    def moves(self) -> list[str]: ...
    def board(self, side: _Side | None = None) -> _Bytes: ...
    @property
    def to_move(self) -> _Side: ...
    @property
    def winner(self) -> _Side | None: ...
    @property
    def stores(self) -> tuple[int, int]: ...
    @property
    def lead(self) -> int: ...
    @property
    def seeds(self) -> int: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def _repr_svg_(self) -> str: ...

@final
class Probe:
    @property
    def outcome(self) -> _Proved: ...
    @property
    def net(self) -> int: ...
    @property
    def tiebreak(self) -> _Proved: ...
    @property
    def distance(self) -> int | None: ...
    def to_dict(self) -> dict[str, Any]: ...

@final
class MoveAnalysis:
    @property
    def move(self) -> str: ...
    @property
    def position(self) -> Position: ...
    @property
    def outcome(self) -> _Outcome: ...
    @property
    def net(self) -> int | None: ...

@final
class Analysis:
    @property
    def position(self) -> Position: ...
    @property
    def outcome(self) -> _Outcome: ...
    @property
    def net(self) -> int | None: ...
    @property
    def moves(self) -> list[MoveAnalysis]: ...
    @property
    def line(self) -> list[str]: ...
    def to_dict(self) -> dict[str, Any]: ...

@final
class CheckedGame:
    @property
    def winner(self) -> _Side | None: ...
    @property
    def verdicts(self) -> list[Literal["optimal", "sound", "inaccuracy", "blunder", "unknown"]]: ...
    def annotated(self) -> str: ...
    def to_dict(self) -> dict[str, Any]: ...

@final
class Audit:
    def to_dict(self, rows: bool = False) -> dict[str, Any]: ...

@final
class Tables:
    @staticmethod
    def none() -> Tables: ...
    def __new__(cls, directory: str | PathLike[str] | None = None) -> Self: ...
    @property
    def directory(self) -> Path: ...
    def largest(self, cowries: int = 12) -> int | None: ...
    def probe(self, position: _Given) -> Probe | None: ...
    def values(self, boards: ArrayLike, *, threads: int | None = None) -> tuple[NDArray[np.int8], _Flags, _Flags]: ...
    def unpack(self, seeds: int | None = None, cowries: int = 12) -> None: ...

@final
class Solver:
    def __new__(
        cls, tables: Tables | None = None, *, threads: int | None = None, hash_bytes: int = ..., book: bool = True
    ) -> Self: ...
    def analyse(
        self,
        position: _Given,
        time: float | None = 1.0,
        nodes: int | None = None,
        *,
        position_only: bool = False,
        margin: bool = False,
    ) -> Analysis: ...
    def check(
        self, record: str | bytes, time: float | None = 1.0, nodes: int | None = None, *, reduced: bool = False
    ) -> list[CheckedGame]: ...
    def sample(
        self,
        count: int = 10,
        seed: int = 1,
        *,
        source: Literal["table", "games"] | None = None,
        seeds: tuple[int, int] | None = None,
        outcome: _Proved | None = None,
        only_move: bool = False,
        zugzwang: bool = False,
        lines: bool = True,
    ) -> list[Analysis]: ...
    def audit(
        self,
        policy: _Policy,
        count: int = 100,
        seed: int = 1,
        *,
        against: _Policy | None = None,
        sample: Literal["both", "table", "midgame", "hard"] = "both",
        positions: Iterable[_Given] | None = None,
        time: float = 1.0,
        nodes: int | None = None,
    ) -> Audit: ...

def build(
    seeds: int = 3,
    tables: str | PathLike[str] | None = None,
    *,
    cowries: int = 12,
    memory: int | None = None,
    threads: int | None = None,
) -> Tables: ...
def legal_moves(boards: ArrayLike, *, threads: int | None = None) -> _Flags: ...
def successors(boards: ArrayLike, *, threads: int | None = None) -> tuple[_Bytes, _Bytes, _Bytes, _Flags, _Flags]: ...
