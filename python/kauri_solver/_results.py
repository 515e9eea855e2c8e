"""What calls give back. Every field of a command's JSON object is an attribute, and all of them can be pickled."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeAlias

from ._native import Position

Side: TypeAlias = Literal["south", "north"]
Outcome: TypeAlias = Literal["win", "loss", "unknown"]
Verdict: TypeAlias = Literal["optimal", "sound", "inaccuracy", "blunder", "unknown"]

_POSITIONS = {"position", "start", "final"}
_TIEBREAKS = {"tiebreak", "tiebreak_before", "tiebreak_after"}


@dataclass(frozen=True, slots=True)
class Probe:
    """What the tables say of a position, for the player to move."""

    outcome: Literal["win", "loss"]
    """Given the stores."""
    net: int
    """The seeds the mover will still gain less those the opponent will, with best play to the last seed."""
    tiebreak: bool
    """Whether the mover wins the play with cowries alone that follows."""
    distance: int | None
    """The plies to the next capture; None if the tables have no distances."""

    def to_dict(self) -> dict[str, Any]:
        """The four fields as `kauri query --json` has them, with `tiebreak` as "win" or "loss"."""
        tiebreak = "win" if self.tiebreak else "loss"
        return {"outcome": self.outcome, "net": self.net, "tiebreak": tiebreak, "distance": self.distance}


class Fields:
    """A JSON object whose fields are attributes. Positions are a `Position`, and tie-breaks a bool."""

    _move_class: ClassVar["type[Fields] | None"] = None
    _optional: ClassVar[frozenset[str]] = frozenset()
    """Fields that the object leaves out where they are not known."""
    _json: str

    def __init__(self, text: str) -> None:
        self.__dict__["_json"] = text

    def to_dict(self) -> dict[str, Any]:
        """The object as the command writes it."""
        fields: dict[str, Any] = json.loads(self._json)
        return fields

    @cached_property
    def _fields(self) -> Mapping[str, Any]:
        fields = dict.fromkeys(self._optional) | json.loads(self._json)
        return {name: self._convert(name, value) for name, value in fields.items()}

    def _convert(self, name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._convert(name, each) for each in value]
        if isinstance(value, dict) and name != "tags":
            inner_class = self._move_class if name == "moves" else None
            return (inner_class or Fields)(json.dumps(value))
        if isinstance(value, str) and name in _POSITIONS:
            return Position(value, reduced=True)
        if isinstance(value, str) and name in _TIEBREAKS:
            return value == "win"
        return value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return self._fields[name]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} cannot be changed")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_fields"}

    def __dir__(self) -> Iterator[str]:
        return iter({*super().__dir__(), *self._fields})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fields) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._json}>"


class MoveAnalysis(Fields):
    """What is known of one move, for the player who makes it."""

    _optional = frozenset({"net_low", "net_high", "net_estimate", "cost_low", "cost_high", "cost_estimate"})
    move: str
    position: Position
    """Where it leads."""
    outcome: Outcome
    net: int | None
    """With this move's captures."""
    tiebreak: bool | None
    distance: int | None
    cost_low: int | None
    """With `margin`, proved bounds on the best move's net less this one's."""
    cost_high: int | None
    cost_estimate: float | None
    """A guess between them; None where they meet."""
    winning_replies: int | None
    """For a move that loses, where it is known."""

    def __repr__(self) -> str:
        return f"<MoveAnalysis {self.move}: {self.outcome}>"


class Analysis(Fields):
    """The object of `kauri query --json`, for the player to move. It serves wherever a position does."""

    _move_class = MoveAnalysis
    _optional = frozenset({"net_low", "net_high", "net_estimate"})
    position: Position
    outcome: Outcome
    """A "win" or a "loss" is a proof."""
    net: int | None
    """From a table, or from proved bounds that meet."""
    tiebreak: bool | None
    distance: int | None
    moves: list[MoveAnalysis]
    """Every legal move, best first."""
    line: list[str]
    """Best play until the game is decided; empty if it is decided already or unknown."""

    def __str__(self) -> str:
        return str(self.position)

    def __repr__(self) -> str:
        return f"<Analysis {self.position}: {self.outcome}>"

    def _repr_svg_(self) -> str:
        return self.position._repr_svg_()


class CheckedGame(Fields):
    """The object of `kauri check --json`: a game with every move graded."""

    winner: Side | None
    """None for an unfinished game."""
    moves: list[Fields]
    _annotated: str

    def __init__(self, text: str, annotated: str) -> None:
        super().__init__(text)
        self.__dict__["_annotated"] = annotated

    @property
    def verdicts(self) -> list[Verdict]:
        """One for each ply."""
        return [move.verdict for move in self.moves]

    def annotated(self) -> str:
        """The game as a record, with marks and comments on its mistakes."""
        return self._annotated

    def __repr__(self) -> str:
        return f"<CheckedGame of {len(self.moves)} plies>"


class Audit(Fields):
    """The object of `kauri audit --json`: how often one policy, or each of two, kept a proved win."""

    rows: list[Fields]
    _shares: str

    def __init__(self, text: str, shares: str) -> None:
        super().__init__(text)
        self.__dict__["_shares"] = shares

    def to_dict(self, rows: bool = False) -> dict[str, Any]:
        """The object as the command writes it. That of two policies always has its `rows`."""
        fields = super().to_dict()
        if not rows and "paired" not in fields:
            del fields["rows"]
        return fields

    def __repr__(self) -> str:
        return f"<Audit of {len(self.rows)} positions: {self._shares}>"
