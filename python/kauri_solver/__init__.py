"""Perfect play for Kauri, the mancala game. A "win" or a "loss" is always a proof.

Bad input raises `ValueError`, and a damaged or unreadable table `TableError`.
"""

from ._native import Opponent, Position, Solver, TableError, Tables, __version__, build, legal_moves, successors
from ._results import Analysis, Audit, CheckedGame, MoveAnalysis, Probe

__all__ = [
    "Analysis",
    "Audit",
    "CheckedGame",
    "MoveAnalysis",
    "Opponent",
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
