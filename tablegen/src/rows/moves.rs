//! Every move of a table, a row at a time, found by sowing forward.
//!
//! What a move does to the seeds depends on the pit, the cowries lifted and which of the opponent's pits hold a cowrie.
//! What it does to the cowries depends on the seeds lifted alone. So one sowing for each column serves many rows.
//! [`Moves::check_sample`] holds all this against the plain rules.

use kauri_rules::{Board, Outcome, Value};
use kauri_tablebase::{COLUMNS, ROWS, TableId, layouts};
use rayon::prelude::*;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

/// A move that takes no seed off the board, by the columns before and after.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Quiet {
    pub from: u32,
    pub to: u32,
}

/// A move that takes seeds off the board.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Capture {
    pub from: u32,
    /// The column after it, counting through the lower tables from 0 seeds upward.
    pub to: u32,
    /// The number of the move's value is this less that of the value it leads to.
    pub ceiling: u8,
}

/// What one pit's move does, in the columns where that pit has one number of seeds.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Steps {
    pub quiet: Vec<Quiet>,
    pub captures: Vec<Capture>,
}

pub struct Moves {
    id: TableId,
    /// By pit, cowries lifted and guarded pits, and then by seeds lifted. The last is the pass.
    steps: Vec<Vec<Arc<Steps>>>,
}

/// One of [`Moves::steps`].
#[derive(Clone, Copy)]
pub struct MoveKind {
    /// The pit, the cowries lifted and the guarded pits.
    cowries: u16,
    seeds: u8,
}

const KINDS: usize = 6 * 12 * 64;

impl MoveKind {
    /// The plies that it takes.
    pub fn plies(self) -> u16 {
        u16::from(usize::from(self.cowries) < KINDS)
    }
}

fn number(id: TableId, value: Value) -> u8 {
    (value.net + id.seeds() as i8) as u8 + u8::from(value.tiebreak == Outcome::Win)
}

/// The table of a board, and where its row begins among those of the lower tables.
fn lower(board: &Board) -> (TableId, usize) {
    let id = TableId::new(1, board.seed_count()).expect("moves add no seeds");
    (id, (0..id.seeds()).map(layouts).sum())
}

/// The value of a move for its player, from the number of the value it leads to.
fn worth(sown: &kauri_rules::Sown, next: u8) -> Value {
    let next = lower(&sown.board).0.value(next).reversed();
    Value { net: next.net + sown.won as i8 - sown.given as i8, ..next }
}

impl Moves {
    pub fn new(id: TableId) -> Moves {
        let columns: Vec<[u8; 12]> = (0..id.columns()).map(|column| COLUMNS.unrank(id.seeds(), column)).collect();
        let known = Mutex::new(HashSet::<Arc<Steps>>::new());
        let share = |mut steps: Steps| {
            steps.quiet.shrink_to_fit();
            steps.captures.shrink_to_fit();
            let steps = Arc::new(steps);
            let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
            known.get(&steps).cloned().unwrap_or_else(|| {
                known.insert(steps.clone());
                steps
            })
        };
        let of_kind = |kind: usize| {
            let pit = kind / 64 / 12;
            let lifted = (kind / 64 % 12 + 1) as u8;
            let cowries = std::array::from_fn(|at| if at == pit { lifted } else { ((kind % 64) << 6 >> at & 1) as u8 });
            let mut by_seeds: Vec<Steps> = (0..=id.seeds()).map(|_| Steps::default()).collect();
            for (seeds, from) in columns.iter().zip(0..).filter(|_| cowries.iter().sum::<u8>() <= id.cowries()) {
                let sown = Board::new(*seeds, cowries).sow(pit);
                let steps = &mut by_seeds[usize::from(seeds[pit])];
                let to = COLUMNS.rank(&sown.board.seeds());
                match sown.won + sown.given {
                    0 => steps.quiet.push(Quiet { from, to: to as u32 }),
                    _ => steps.captures.push(Capture {
                        from,
                        to: (lower(&sown.board).1 + to) as u32,
                        ceiling: number(id, worth(&sown, 0)),
                    }),
                }
            }
            by_seeds.into_iter().map(share).collect()
        };
        let mut steps: Vec<Vec<Arc<Steps>>> = (0..KINDS).into_par_iter().map(of_kind).collect();
        let turned = |seeds: &[u8; 12]| COLUMNS.rank(&Board::new(*seeds, [0; 12]).flipped().seeds()) as u32;
        let quiet = columns.iter().zip(0..).map(|(seeds, from)| Quiet { from, to: turned(seeds) }).collect();
        steps.push(vec![Arc::new(Steps { quiet, captures: Vec::new() })]);
        Moves { id, steps }
    }

    /// The moves of a table take no more memory than this.
    pub fn most_bytes(id: TableId) -> usize {
        let seeds = usize::from(id.seeds());
        (seeds + 1) * (KINDS * size_of::<Arc<Steps>>() + 150_000 + 500 * id.columns())
    }

    #[inline]
    pub fn steps(&self, kind: MoveKind) -> &Steps {
        &self.steps[usize::from(kind.cowries)][usize::from(kind.seeds)]
    }

    /// Calls `each` with the kind of every move from a row, or of its pass, and the row that it leads to.
    pub fn of_row(&self, row: usize, mut each: impl FnMut(MoveKind, usize)) {
        let cowries = ROWS.unrank(self.id.cowries(), row);
        let guarded = cowries[6..].iter().rfold(0, |bits, &held| bits << 1 | usize::from(held > 0));
        let bare = Board::new([0; 12], cowries);
        if !bare.can_move() && self.id.seeds() > 0 {
            each(MoveKind { cowries: KINDS as u16, seeds: 0 }, ROWS.rank(&bare.flipped().cowries()));
        }
        for (pit, lifted) in bare.playable().flat_map(|pit| (0..=self.id.seeds()).map(move |lifted| (pit, lifted))) {
            let sown = Board::new(std::array::from_fn(|at| if at == pit { lifted } else { 0 }), cowries).sow(pit);
            let kind = (12 * pit + usize::from(cowries[pit]) - 1) * 64 + guarded;
            each(MoveKind { cowries: kind as u16, seeds: lifted }, ROWS.rank(&sown.board.cowries()));
        }
    }

    /// The first of so many random boards whose moves here are not those of sowing piece by piece.
    pub fn check_sample(&self, boards: usize, random: &mut fastrand::Rng) -> Option<Board> {
        (0..boards).find_map(|_| {
            let row = random.usize(..self.id.rows());
            let column = random.usize(..self.id.columns()) as u32;
            let board = self.id.board(row, column as usize);
            let mut found = Vec::new();
            self.of_row(row, |kind, row| {
                let Steps { quiet, captures } = self.steps(kind);
                let quiet =
                    quiet.binary_search_by_key(&column, |step| step.from).map(|at| (row, quiet[at].to as usize, None));
                let capture = captures.binary_search_by_key(&column, |step| step.from).map(|at| captures[at]);
                found.extend(
                    quiet
                        .into_iter()
                        .chain(capture.map(|step| (row, step.to as usize, Some([step.ceiling, step.ceiling - 1])))),
                );
            });
            let pass = board.must_pass().then(|| kauri_rules::Sown { board: board.flipped(), won: 0, given: 0 });
            let plain = pass.into_iter().chain(board.playable().map(|pit| board.sow_plain(pit))).map(|sown| {
                let (row, column) = kauri_tablebase::locate(&sown.board);
                match sown.won + sown.given {
                    0 => (row, column, None),
                    _ => (
                        row,
                        lower(&sown.board).1 + column,
                        Some([0, 1].map(|next| number(self.id, worth(&sown, next)))),
                    ),
                }
            });
            (!plain.eq(found)).then_some(board)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_memory_is_within_its_bound() {
        for seeds in 0..=3 {
            let id = TableId::new(12, seeds).unwrap();
            let bytes = |steps: &Arc<Steps>| {
                let shared = size_of::<Steps>() + size_of_val(&steps.quiet[..]) + size_of_val(&steps.captures[..]);
                size_of::<Arc<Steps>>() + shared / Arc::strong_count(steps)
            };
            let taken: usize = Moves::new(id).steps.iter().flatten().map(bytes).sum();
            assert!(taken <= Moves::most_bytes(id), "{id} takes {taken}");
        }
    }

    #[test]
    fn the_sample_finds_a_wrong_step_and_no_right_one() {
        let random = &mut fastrand::Rng::with_seed(1);
        assert_eq!(Moves::new(TableId::new(12, 3).unwrap()).check_sample(20_000, random), None);
        let mut moves = Moves::new(TableId::new(2, 1).unwrap());
        moves.steps.swap(0, 12 * 64);
        assert!(moves.check_sample(20_000, random).is_some());
    }
}
