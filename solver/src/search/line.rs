//! Reading a line of play out of a proof.

use super::node::{Node, Proof};
use super::team::Team;
use crate::{Move, Outcome, Position, TableError};

/// The effort allowed past the limits to prove again what the hash table has dropped.
const OVERTIME: u64 = 50_000;
const LONGEST: usize = 2000;

/// Play from `position` that starts with the move of `proof`, in which the loser holds out longest; and that proof, its bound widened
/// to hold for this line too. The line stops early only where distances are missing or the budget is spent.
pub fn follow(team: &mut Team, position: &Position, mut proof: Proof) -> Result<(Vec<Move>, Proof), TableError> {
    let shared = team.main.shared;
    let (mut position, mut line, mut step) = (*position, Vec::new(), Some(proof));
    let mut overtime = OVERTIME;
    while let Some(here) = step.filter(|here| here.within > 0 && line.len() < LONGEST) {
        let node = Node::new(&position);
        let resistance = |pit: &usize| shared.known(&node.play(*pit).node).map(|proof| proof.length());
        let longest = || node.board.playable().max_by_key(resistance);
        let Some(pit) =
            (if here.outcome == Outcome::Win || line.is_empty() { Some(here.pit.into()) } else { longest() })
        else {
            break;
        };
        let played = Move::of(position.to_move(), pit);
        let Ok(sowing) = position.try_play(played) else { break };
        line.push(played);
        position = sowing.position;
        let next = Node::new(&position);
        step = if position.winner().is_some() {
            None
        } else {
            team.prove(&next, 1 << 12).or_else(|| team.prove(&next, 1 << 22))
        };
        if step.is_none() && position.winner().is_none() {
            let start = team.main.effort;
            team.main.overtime = true;
            team.main.allow(overtime);
            step = team.main.prove(&next);
            team.main.overtime = false;
            overtime = overtime.saturating_sub(team.main.effort - start);
        }
    }
    proof.within = proof.within.max(line.len() as u16);
    if position.winner().is_none() && shared.covers(&Node::new(&position)) {
        proof.via_tables = true;
        line.extend(shared.tables.best_line(&position)?);
    }
    Ok((line, proof))
}
