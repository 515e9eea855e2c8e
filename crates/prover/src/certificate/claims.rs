//! Writing strategies as claims, in the very order in which a checker walks them.

use super::strategy::Strategy;
use crate::handicap::Handicap;
use crate::tactics;
use foldhash::HashSet;
use kauri_rules::{Position, Side};
use std::io::{self, Write};

/// The most positions in one claim, decided ones included.
pub const MAX_CLAIM: usize = 10_000_000;

pub struct Claims<W> {
    out: W,
    game: Handicap,
    winner: Side,
    max_claim: usize,
    /// The positions of the claims so far, by the side to move.
    claimed: [HashSet<u128>; 2],
    finished: [HashSet<u128>; 2],
    letters: Vec<u8>,
    visited: usize,
    /// The undecided positions of all claims so far.
    pub positions: u64,
}

impl<W: Write> Claims<W> {
    pub fn new(out: W, game: Handicap, winner: Side, max_claim: usize) -> Claims<W> {
        Claims {
            out,
            game,
            winner,
            max_claim,
            claimed: Default::default(),
            finished: Default::default(),
            letters: Vec::new(),
            visited: 0,
            positions: 0,
        }
    }

    /// Collects the winner's moves. If the claim gets too large, the error lists the finished parts beside the path.
    fn walk(&mut self, position: &Position, strategy: &Strategy) -> Result<(), Vec<Position>> {
        let node = self.game.node(position);
        let side = position.to_move() as usize;
        let number = node.number();
        if node.decided().is_none() && (self.claimed[side].contains(&number) || !self.finished[side].insert(number)) {
            return Ok(());
        }
        self.visited += 1;
        if self.visited > self.max_claim {
            return Err(Vec::new());
        } else if node.decided().is_some() {
            return Ok(());
        } else if position.to_move() == self.winner {
            let pit = strategy.get(&number).copied().or_else(|| tactics::short(&node)?.winning_pit());
            let played =
                position.moves().find(|played| Some(played.pit() as u8) == pit).expect("the strategy is whole");
            self.letters.push(played.letter() as u8);
            return self.walk(&position.try_play(played).expect("the move is legal").position, strategy);
        }
        for (done, (_, sowing)) in position.sowings().enumerate() {
            self.walk(&sowing.position, strategy).map_err(|later| {
                position.sowings().take(done).map(|(_, sowing)| sowing.position).chain(later).collect::<Vec<_>>()
            })?;
        }
        Ok(())
    }

    /// Writes the claim of a position, after claims of its parts if it is too large for one.
    pub fn write(&mut self, position: &Position, strategy: &Strategy) -> io::Result<()> {
        loop {
            // A set that has grown large is slow to clear for each small claim.
            self.finished = Default::default();
            self.visited = 0;
            self.letters.clear();
            let Err(parts) = self.walk(position, strategy) else { break };
            for part in parts {
                if self.game.node(&part).decided().is_none()
                    && !self.claimed[part.to_move() as usize].contains(&self.game.node(&part).number())
                {
                    self.write(&part, strategy)?;
                }
            }
        }
        self.claimed[position.to_move() as usize].insert(self.game.node(position).number());
        self.positions += self.finished.iter().map(|set| set.len() as u64).sum::<u64>();
        write!(self.out, "{position} {} ", self.winner.name())?;
        if let Some(margin) = self.game.margin_of(self.winner) {
            write!(self.out, "{margin:+} ")?;
        }
        self.out.write_all(if self.letters.is_empty() { b"-" } else { &self.letters })?;
        writeln!(self.out)
    }
}
