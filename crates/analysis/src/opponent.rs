//! Opponents that can be beaten. They count seeds a few plies ahead, and know no table, book or network.

use fastrand::Rng;
use kauri_prover::{Edge, Node};
use kauri_rules::{Move, Outcome, Position};
use std::cmp::Reverse;
use std::ops::RangeInclusive;

/// The plies that each level looks ahead. Like a person, it sees further on some moves than on others.
const PLIES: [RangeInclusive<u8>; 6] = [1..=1, 1..=3, 2..=4, 3..=5, 4..=7, 6..=9];
/// Above every lead.
const WON: i32 = 1000;

/// How well an [`Opponent`] plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(u8);

impl Level {
    /// The numbers of the levels, weakest first.
    pub const NUMBERS: RangeInclusive<u8> = 1..=PLIES.len() as u8;

    /// The level with this number, if there is one.
    pub fn new(number: u8) -> Option<Level> {
        Level::NUMBERS.contains(&number).then_some(Level(number))
    }

    /// Its number.
    pub fn number(self) -> u8 {
        self.0
    }
}

impl std::str::FromStr for Level {
    type Err = String;

    fn from_str(text: &str) -> Result<Level, String> {
        let wrong = || format!("expected a level from 1 to {}", Level::NUMBERS.end());
        text.trim().parse().ok().and_then(Level::new).ok_or_else(wrong)
    }
}

/// A player of a [`Level`]. The same seed and the same positions, in the same order, give the same moves.
///
/// ```
/// use kauri_solver::{Level, Opponent, Position};
///
/// let [mut one, mut twin] = [7, 7].map(|seed| Opponent::new(Level::new(3).unwrap(), seed));
/// assert_eq!(one.choose(&Position::START), twin.choose(&Position::START));
/// ```
#[derive(Clone, Debug)]
pub struct Opponent {
    level: Level,
    rng: Rng,
}

/// The lead after `plies` for the player who makes a move; exact between `alpha` and `beta`, else a bound.
fn score_move(edge: &Edge, plies: u8, alpha: i32, beta: i32) -> i32 {
    if edge.again { score(&edge.node, plies - 1, alpha, beta) } else { -score(&edge.node, plies - 1, -beta, -alpha) }
}

fn score(node: &Node, plies: u8, mut alpha: i32, beta: i32) -> i32 {
    if let Some(outcome) = node.decided() {
        // A win is better the sooner it comes.
        let won = WON + i32::from(plies);
        return if outcome == Outcome::Win { won } else { -won };
    } else if plies == 0 {
        return node.lead().into();
    }
    let mut edges: Vec<Edge> = node.edges().collect();
    edges.sort_by_key(|edge| Reverse(edge.lead()));
    for edge in &edges {
        alpha = alpha.max(score_move(edge, plies, alpha, beta));
        if alpha >= beta {
            break;
        }
    }
    alpha
}

/// The pits that do best within `plies`, which must not be 0.
pub fn best_pits(node: &Node, plies: u8) -> Vec<u8> {
    let scores: Vec<i32> = node.edges().map(|edge| score_move(&edge, plies, -2 * WON, 2 * WON)).collect();
    let best = scores.iter().max();
    node.edges().zip(&scores).filter(|&(_, score)| Some(score) == best).map(|(edge, _)| edge.pit).collect()
}

impl Opponent {
    /// The seed decides how far it looks each time, and among moves that seem equal.
    pub fn new(level: Level, seed: u64) -> Opponent {
        Opponent { level, rng: Rng::with_seed(seed) }
    }

    /// Its level.
    pub fn level(&self) -> Level {
        self.level
    }

    /// Its move; `None` if there is no legal one.
    pub fn choose(&mut self, position: &Position) -> Option<Move> {
        let plies = self.rng.u8(PLIES[usize::from(self.level.0 - 1)].clone());
        let pits = best_pits(&Node::new(position), plies);
        let chosen = self.rng.u8(..pits.len().max(1) as u8);
        Move::new(position.to_move(), (*pits.get(usize::from(chosen))?).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minimax(edge: &Edge, plies: u8) -> i32 {
        let next = match edge.node.decided() {
            None if plies > 1 => edge.node.edges().map(|edge| minimax(&edge, plies - 1)).max().unwrap(),
            _ => score(&edge.node, plies - 1, 0, 0),
        };
        if edge.again { next } else { -next }
    }

    #[test]
    fn the_pruned_search_finds_the_moves_of_plain_minimax() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..30 {
            let mut node = Node::new(&Position::START);
            while node.decided().is_none() {
                let plies = rng.u8(1..=5);
                let best = node.edges().map(|edge| minimax(&edge, plies)).max().unwrap();
                let pits: Vec<u8> =
                    node.edges().filter(|edge| minimax(edge, plies) == best).map(|edge| edge.pit).collect();
                assert_eq!(best_pits(&node, plies), pits, "{node:?}");
                node = rng.choice(node.edges().collect::<Vec<_>>()).unwrap().node;
            }
        }
    }
}
