//! The generator against a plain forward solver with its own rules and numbering.

use kauri_rules::{Board, Outcome, Position, Side};
use kauri_tablebase::{Lookup, TableId, Tablebase};
use kauri_tablegen::{Alone, BuildOptions, build};
use std::collections::HashMap;

type Pits = [u8; 12];
/// Net, and whether the tie-break is won.
type Worth = (i8, bool);

fn layouts(pieces: u8) -> Vec<Pits> {
    let mut all = vec![[0; 12]];
    for _ in 0..pieces {
        let add = |pits: Pits| (0..12).map(move |pit| std::array::from_fn(|at| pits[at] + u8::from(at == pit)));
        all = all.into_iter().flat_map(add).collect();
        all.sort_unstable();
        all.dedup();
    }
    all
}

fn numbers(layouts: &[Pits]) -> HashMap<Pits, usize> {
    layouts.iter().copied().zip(0..).collect()
}

/// Returns the mover's gain. The board is left as the opponent sees it.
fn sow(seeds: &mut Pits, cowries: &mut Pits, pit: usize) -> i8 {
    let hand = [vec![false; seeds[pit].into()], vec![true; cowries[pit].into()]].concat();
    seeds[pit] = 0;
    cowries[pit] = 0;
    let mut gain = 0;
    for (is_cowrie, at) in hand.into_iter().zip((0..12).cycle().skip(pit + 1)) {
        match (is_cowrie, at >= 6, cowries[at] > 0) {
            (true, true, false) => (gain, seeds[at], cowries[at]) = (gain + seeds[at] as i8, 0, 1),
            (true, ..) => cowries[at] += 1,
            (false, true, true) if seeds[at] == 0 => gain -= 1,
            (false, ..) => seeds[at] += 1,
        }
    }
    seeds.rotate_left(6);
    cowries.rotate_left(6);
    gain
}

#[derive(Clone, Copy)]
enum Choice {
    /// Leaves the table with this worth, in this many plies.
    Exit(Worth, u8),
    /// Leads to this board, in this many plies: a pass takes none.
    Stay(u32, u8),
}

struct Solved {
    seeds: Vec<Pits>,
    columns: HashMap<Pits, usize>,
    worths: Vec<Worth>,
    distances: Vec<u16>,
}

fn reversed((net, tiebreak): Worth) -> Worth {
    (-net, !tiebreak)
}

fn solve(cowries: &[Pits], lower: &[Solved]) -> Solved {
    let rows = numbers(cowries);
    let seeds = layouts(lower.len() as u8);
    let columns = numbers(&seeds);
    let choices = |mut row: Pits, mut column: Pits| -> Vec<Choice> {
        let moves = (0..6).filter(|&pit| row[pit] > 0).map(|pit| {
            let mut row = row;
            let mut column = column;
            let gain = sow(&mut column, &mut row, pit);
            let Some(table) = lower.get(usize::from(column.iter().sum::<u8>())) else {
                return Choice::Stay((rows[&row] * seeds.len() + columns[&column]) as u32, 1);
            };
            let (net, tiebreak) = reversed(table.worths[rows[&row] * table.seeds.len() + table.columns[&column]]);
            Choice::Exit((net + gain, tiebreak), 1)
        });
        match moves.collect::<Vec<_>>() {
            moves if !moves.is_empty() => moves,
            _ if lower.is_empty() => vec![Choice::Exit((0, false), 0)],
            _ => {
                row.rotate_left(6);
                column.rotate_left(6);
                vec![Choice::Stay((rows[&row] * seeds.len() + columns[&column]) as u32, 0)]
            }
        }
    };
    let boards: Vec<Vec<Choice>> =
        cowries.iter().flat_map(|&row| seeds.iter().map(move |&column| choices(row, column))).collect();

    // Look ever further ahead, scoring unfinished play as 0, until nothing changes.
    let score = |(net, tiebreak): Worth| 4 * net + if tiebreak { 1 } else { -1 };
    let (mut scores, mut changed) = (vec![0i8; boards.len()], true);
    while std::mem::take(&mut changed) {
        for (board, choices) in boards.iter().enumerate() {
            let ahead = choices.iter().map(|choice| match *choice {
                Choice::Exit(worth, _) => score(worth),
                Choice::Stay(next, _) => -scores[next as usize],
            });
            let best = ahead.max().unwrap();
            changed |= std::mem::replace(&mut scores[board], best) != best;
        }
    }
    assert!(!scores.contains(&0), "some boards are endless");
    let worths: Vec<Worth> = scores.into_iter().map(|score| ((score + 1) >> 2, score & 2 == 0)).collect();

    // Lower every distance from "never" until none changes.
    let (mut distances, mut changed) = (vec![u16::MAX; boards.len()], true);
    while std::mem::take(&mut changed) {
        for (board, choices) in boards.iter().enumerate() {
            let keeping = choices.iter().filter_map(|choice| match *choice {
                Choice::Exit(worth, plies) => (worth == worths[board]).then_some(plies.into()),
                Choice::Stay(next, plies) => (reversed(worths[next as usize]) == worths[board])
                    .then(|| distances[next as usize].saturating_add(plies.into())),
            });
            let distance = if worths[board] >= (0, true) { keeping.min() } else { keeping.max() }.unwrap();
            changed |= std::mem::replace(&mut distances[board], distance) != distance;
        }
    }
    Solved { seeds, columns, worths, distances }
}

fn compare(cowries: u8, top: u8) {
    let dir = tempfile::tempdir().unwrap();
    let options = BuildOptions::new(dir.path(), TableId::new(cowries, top).unwrap());
    build(&options, &rayon::ThreadPoolBuilder::new().build().unwrap(), &Alone, &mut |_| {}).unwrap();
    let tables = Tablebase::open(dir.path()).unwrap();
    let unpacked = Tablebase::open(dir.path()).unwrap();
    unpacked.unpack_with_distances(cowries, top).unwrap();
    let rows = layouts(cowries);
    let mut solved = Vec::new();
    for stats in kauri_tablebase::TableStats::read_all(dir.path()).unwrap() {
        let table = solve(&rows, &solved);
        let boards = rows.iter().flat_map(|&row| table.seeds.iter().map(move |&column| Board::new(column, row)));
        let mut histogram = vec![0; stats.distances.len()];
        for (board, (&worth, &distance)) in boards.zip(table.worths.iter().zip(&table.distances)) {
            let value = tables.board_value(&board).unwrap().unwrap();
            assert_eq!((value.net, value.tiebreak == Outcome::Win), worth, "{board:?}");
            assert_eq!(unpacked.board_value(&board).unwrap(), Some(value));
            let position = Position::from_board(board, [0, 0], Side::South);
            assert_eq!(tables.probe(&position).unwrap().unwrap().distance, Some(distance), "{position}");
            assert_eq!(unpacked.probe(&position).unwrap().unwrap().distance, Some(distance), "{position}");
            histogram[usize::from(distance)] += 1;
        }
        assert_eq!(histogram, stats.distances);
        solved.push(table);
    }
    assert_eq!(solved.len(), usize::from(top) + 1);
}

#[test]
fn reduced_games_with_passes_and_long_sowings() {
    for (cowries, seeds) in [(1, 8), (2, 5), (4, 3), (6, 1)] {
        compare(cowries, seeds);
    }
}

#[test]
fn the_real_tie_break_with_its_laps() {
    compare(12, 0);
}

/// The smallest table in which a cowrie can lap round onto a seed of the same move.
#[test]
#[ignore = "takes minutes and 3 GB"]
fn slow_the_real_game_with_one_seed() {
    compare(12, 1);
}
