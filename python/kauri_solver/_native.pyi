from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Literal, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self

from ._results import Analysis, Audit, CheckedGame, Probe

__all__ = [
    "Opponent",
    "Position",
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
    def play(self, moves: str | SupportsIndex) -> Position: ...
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
class Opponent:
    def __new__(cls, level: int, seed: int = 1) -> Self: ...
    @property
    def level(self) -> int: ...
    def __call__(self, position: _Given) -> str: ...
    def __getnewargs__(self) -> tuple[int, int]: ...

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
    def best_move(self, position: _Given) -> str | None: ...
    def distances(self, boards: ArrayLike, *, threads: int | None = None) -> tuple[NDArray[np.int16], _Flags]: ...
    def best_moves(self, boards: ArrayLike, *, threads: int | None = None) -> tuple[NDArray[np.int8], _Flags]: ...
    def unpack(self, seeds: int | None = None, cowries: int = 12) -> None: ...

@final
class Solver:
    def __new__(
        cls, tables: Tables | None = None, *, threads: int | None = None, hash_bytes: int = ..., book: bool = True
    ) -> Self: ...
    def analyse(
        self,
        position: _Given,
        time: float | None = ...,
        nodes: int | None = None,
        *,
        position_only: bool = False,
        margin: bool = False,
    ) -> Analysis: ...
    def check(
        self, record: str | bytes, time: float | None = ..., nodes: int | None = None, *, reduced: bool = False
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
