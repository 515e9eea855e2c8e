//! Playing the best move out to the end of the game.

use crate::facts::Facts;
use crate::gather::References;
use crate::rank;
use crate::sources::forced::{self, QUICK};
use kauri_rules::{Move, Outcome, Position, Side};
use kauri_tablebase::TableError;

/// Best play from a proved position, as far as it has been followed.
#[derive(Clone, Debug)]
pub struct Line {
    winner: Side,
    moves: Vec<Move>,
    /// The position before each move, and the one after the last.
    positions: Vec<Position>,
}

impl Line {
    /// The line of a position that is proved and not yet decided. `proof` is the pits of a search's line, if there is one.
    pub fn of(facts: &Facts, references: References, proof: &[u8]) -> Result<Option<Line>, TableError> {
        let Some(outcome) = facts.outcome().filter(|_| !facts.known.is_decided()) else { return Ok(None) };
        let winner = outcome.winner(facts.position.to_move());
        let mut line = Line { winner, moves: Vec::new(), positions: vec![facts.position] };
        let Some(first) = rank::best(facts).filter(|first| first.known.outcome() == Some(outcome)) else {
            return Ok(Some(line));
        };
        if let Some(end) = first.known.forced() {
            line.push(first.played);
            line.play_out(end.plies() - 1);
        } else if facts.known.table().is_none_or(|probe| probe.distance.is_some()) {
            line.push(first.played);
            line.follow(references, proof.strip_prefix(&[first.played.pit() as u8]).unwrap_or_default())?;
        }
        Ok(Some(line))
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    pub fn end(&self) -> Position {
        self.positions[self.moves.len()]
    }

    pub fn is_cut_short(&self) -> bool {
        self.end().winner().is_none()
    }

    fn push(&mut self, played: Move) {
        self.positions.push(self.end().try_play(played).expect("a line's moves are legal").position);
        self.moves.push(played);
    }

    fn pop(&mut self) {
        self.positions.pop();
        self.moves.pop();
    }

    fn play_out(&mut self, plies: u8) {
        forced::play_out(self.end(), self.winner, plies).into_iter().for_each(|played| self.push(played));
    }

    /// Goes on by the stores, the pits of `proof` and the tables, until the winner can force a quick end.
    pub fn follow(&mut self, references: References, proof: &[u8]) -> Result<(), TableError> {
        while proof.is_empty()
            && let Some(played) = self.stored_move(references)
        {
            self.push(played);
        }
        let mut proof = proof.iter();
        while self.is_cut_short() {
            let end = self.end();
            // With no seed left, the tables' distance is to the end of the game already.
            let is_exact = end.seeds_on_board() == 0 && references.tables.value(&end)?.is_some();
            if !is_exact && let Some(plies) = self.quick_end() {
                if !self.defend_longer(references, plies)? {
                    self.play_out(plies);
                }
                proof = [].iter();
                continue;
            }
            let next = match proof.next() {
                Some(&pit) => Move::new(end.to_move(), pit.into()),
                None => references.tables.best_move(&end)?,
            };
            let Some(played) = next else { break };
            self.push(played);
        }
        Ok(())
    }

    /// The winning move that a store names, or the defence that takes most of its proof.
    fn stored_move(&self, references: References) -> Option<Move> {
        let facts = references.stored_facts(&self.end());
        facts.known.stored().filter(|_| !facts.known.is_decided())?;
        let best = rank::best(&facts).filter(|best| !self.positions.contains(&best.sowing.position))?;
        let stored = best.known.stored()?;
        let is_known = if stored.outcome() == Outcome::Win { stored.is_named() } else { stored.effort() > 0 };
        is_known.then_some(best.played)
    }

    /// The plies in which the winner can force the end, if they are few. Only a move of the loser can bring that about.
    fn quick_end(&self) -> Option<u8> {
        let end = self.end();
        let is_after_defence = self.moves.last().is_some_and(|last| last.side() != self.winner);
        (is_after_defence || end.to_move() == self.winner).then(|| forced::plies(&end, self.winner, QUICK))?
    }

    /// Replaces the last move, if that is a defence in the tables which lasts `plies` and another lasts longer.
    fn defend_longer(&mut self, references: References, plies: u8) -> Result<bool, TableError> {
        let [_, .., before, _] = self.positions[..] else { return Ok(false) };
        let lasts_longer = |next: &Position| forced::holds_out(next, self.winner) > plies;
        if before.to_move() == self.winner
            || references.tables.value(&before)?.is_none()
            || !before.sowings().any(|(_, sowing)| lasts_longer(&sowing.position))
        {
            return Ok(false);
        }
        let facts = references.facts(&before)?;
        // A winner whom the net does not favour waits, so a loser who keeps dodging would never let the line end.
        let winner_hurries = |value: kauri_rules::Value| !value.is_favourable();
        let best =
            rank::best(&facts).filter(|best| best.known.table().is_some_and(|probe| winner_hurries(probe.value)));
        let Some(best) = best.filter(|best| lasts_longer(&best.sowing.position)) else { return Ok(false) };
        self.pop();
        self.push(best.played);
        Ok(true)
    }
}
