//! Reading a line of play out of a proof.

use super::Means;
use super::hash::HashTable;
use super::node::{Node, Proof};
use super::team::Team;
use super::worker::Shared;
use crate::{Move, Outcome, Position, TableError};

/// The effort allowed past the limits to prove again what the hash table has dropped.
const OVERTIME: u64 = 50_000;
const SPARE_HASH_BYTES: usize = 2 << 20;

/// A line being played out.
struct Walk {
    position: Position,
    /// Each move with the position before it.
    steps: Vec<(Position, Move)>,
    overtime: u64,
}

impl Walk {
    fn prove(&mut self, team: &mut Team) -> Option<Proof> {
        let node = Node::new(&self.position);
        team.prove(&node, 1 << 12).or_else(|| team.prove(&node, 1 << 22)).or_else(|| {
            let start = team.main.effort;
            team.main.overtime = true;
            team.main.allow(self.overtime);
            let proof = team.main.prove(&node);
            team.main.overtime = false;
            self.overtime = self.overtime.saturating_sub(team.main.effort - start);
            proof
        })
    }

    /// Plays `first`, if given, and then follows the proofs. If they lead in a circle, goes back to where it began
    /// and returns false.
    fn advance(&mut self, team: &mut Team, mut first: Option<u8>) -> bool {
        loop {
            let (node, shared) = (Node::new(&self.position), team.main.shared);
            let pit = first.take().or_else(|| {
                let proof = self.prove(team).filter(|proof| proof.within > 0)?;
                if proof.outcome == Outcome::Win {
                    return Some(proof.pit);
                }
                node.edges().max_by_key(|edge| shared.known(&edge.node).map(Proof::length)).map(|edge| edge.pit)
            });
            let Some((played, sowing)) = self.position.sowings().find(|(m, _)| Some(m.pit() as u8) == pit) else {
                return true;
            };
            self.steps.push((self.position, played));
            self.position = sowing.position;
            if let Some(earlier) = self.steps.iter().skip(1).position(|&(before, _)| before == self.position) {
                self.steps.truncate(earlier + 1);
                return false;
            }
        }
    }
}

/// Play from `position` that starts with the move of `proof`, in which the loser holds out longest; and that proof,
/// its bound widened to hold for this line too. The line stops early only where distances are missing or the budget
/// is spent.
pub fn follow(team: &mut Team, position: &Position, mut proof: Proof) -> Result<(Vec<Move>, Proof), TableError> {
    let &Shared { tables, limits, started, .. } = team.main.shared;
    let mut walk = Walk { position: *position, steps: Vec::new(), overtime: OVERTIME };
    if !walk.advance(team, Some(proof.pit)) {
        // A position that was dropped from the hash table can be proved again from one that leads to it. Both proofs
        // are true, but they no longer show the way out; an empty table does.
        let hash = HashTable::new(SPARE_HASH_BYTES);
        let shared = Shared::new(&Means { hash: &hash, tables, limits, threads: 1, started }, &Node::new(position));
        // The new proofs may lead through the line so far. Each such loop is cut out, and the walk is nearer its end.
        let mut fresh = Team::new(&shared);
        let _ = (0..=walk.steps.len()).any(|_| walk.advance(&mut fresh, None));
        drop(fresh);
        team.main.visit(shared.nodes());
        shared.error.into_inner().map_or(Ok(()), Err)?;
    }
    let mut line: Vec<Move> = walk.steps.iter().map(|&(_, played)| played).collect();
    proof.within = proof.within.max(line.len() as u16);
    if walk.position.winner().is_none() && team.main.shared.covers(&Node::new(&walk.position)) {
        proof.via_tables = true;
        line.extend(tables.best_line(&walk.position)?);
    }
    Ok((line, proof))
}
