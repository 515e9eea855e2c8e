//! Games to the last seed, which teach the net.

use crate::model::Target;
use crate::play::{LAMBDA, LONGEST_GAME, Player, TABLE_SEEDS};
use kauri_prover::network::Input;
use kauri_prover::{Edge, Node};
use kauri_tablebase::{Lookup, TableError};
use libm::expf;

/// The share of moves that are chosen at random.
const EXPLORE: f32 = 0.06;
/// How much likelier a move is for each seed that it is better, as a power of e.
const SHARPNESS: f32 = 2.0;
/// The chance that a game goes on for another ply in the tables.
const GO_ON_IN_TABLES: f32 = 0.8;

/// A position of a game.
struct Ply {
    node: Node,
    edge: Edge,
    /// The guessed net of the move that was played, and of the best other one.
    played_net: f32,
    other_net: f32,
}

/// A position, and a guess at its net.
#[derive(Clone, Copy)]
pub struct Valued {
    pub node: Node,
    pub net: f32,
}

/// The net of a move from that of the next position.
fn net_of_move(node: &Node, edge: &Edge, next_net: f32) -> f32 {
    let margin = f32::from(edge.node.lead()) + next_net;
    (if edge.again { margin } else { -margin }) - f32::from(node.lead())
}

impl Player<'_> {
    fn table_net(&self, node: &Node) -> Result<Option<f32>, TableError> {
        let value = if node.seeds() <= TABLE_SEEDS { self.tables.board_value(node.board())? } else { None };
        Ok(value.map(|value| value.net.into()))
    }

    fn play_ply(&mut self, node: Node) -> Result<Ply, TableError> {
        let edges: Vec<Edge> = node.edges().collect();
        let mut nets = Vec::with_capacity(edges.len());
        for edge in &edges {
            let next_net = self.table_net(&edge.node)?.unwrap_or_else(|| self.network.net(&edge.node));
            nets.push(net_of_move(&node, edge, next_net));
        }
        let best = nets.iter().copied().fold(f32::MIN, f32::max);
        let sharpness = if self.rng.f32() < EXPLORE { 0.0 } else { SHARPNESS };
        let chosen = self.draw(nets.iter().map(|net| expf(sharpness * (net - best))));
        let played_net = nets.swap_remove(chosen);
        Ok(Ply { node, edge: edges[chosen], played_net, other_net: nets.into_iter().fold(f32::MIN, f32::max) })
    }

    /// Plays one game, and records and returns its positions.
    pub fn play_for_net(&mut self, mut node: Node) -> Result<Vec<Valued>, TableError> {
        let mut game = Vec::new();
        while game.len() < LONGEST_GAME && node.seeds() > 0 {
            let ply = self.play_ply(node)?;
            node = ply.edge.node;
            game.push(ply);
            if node.seeds() <= TABLE_SEEDS && self.rng.f32() > GO_ON_IN_TABLES {
                break;
            }
        }
        let mut positions: Vec<Valued> = Vec::new();
        for Ply { node, edge, mut played_net, other_net } in game.into_iter().rev() {
            if let Some(later) = positions.last() {
                played_net += LAMBDA * (net_of_move(&node, &edge, later.net) - played_net);
            }
            let net = played_net.max(other_net);
            self.record(Input::Net(&node), Target::Net(net));
            positions.push(Valued { node, net });
        }
        Ok(positions)
    }
}
