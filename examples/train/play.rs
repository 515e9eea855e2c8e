//! Self-play: which games are played, from where, and at what lead.

use crate::model::{Sample, Target};
use crate::net_games::Valued;
use fastrand::Rng;
use kauri_prover::Node;
use kauri_prover::network::{Features, Input, Network};
use kauri_rules::Position;
use kauri_tablebase::{TableError, Tablebase};

/// The largest table that games may have in sight.
pub const TABLE_SEEDS: u8 = 4;
/// How far the rest of a game replaces the network's guess of the move played.
pub const LAMBDA: f32 = 0.6;
pub const LONGEST_GAME: usize = 200;

/// For each game that teaches the net, so many teach the size of a proof: from the opening with its own stores, from
/// the opening at a made-up lead, and from a position of that game at a made-up lead.
const REAL_GAMES: usize = 3;
const OPENINGS: usize = 2;
const MIDDLE_GAMES: usize = 6;
/// The most random plies before a game.
const RANDOM_PLIES: u8 = 6;
/// A made-up lead is at most this far from the one that would level the game, in shares of the seeds.
const SPREAD: f32 = 0.2;

pub struct Player<'a> {
    pub network: &'a Network,
    pub tables: &'a Tablebase,
    /// The game in hand sees tables for every count of seeds below this.
    pub uncovered: u8,
    pub rng: Rng,
    samples: Vec<Sample>,
}

impl Player<'_> {
    pub fn record(&mut self, input: Input, target: Target) {
        self.samples.extend(Features::of(input).map(|features| Sample { features, target }));
    }

    /// Draws a place in a list of at most six odds.
    pub fn draw(&mut self, odds: impl Iterator<Item = f32>) -> usize {
        let mut sums = [f32::INFINITY; 6];
        let mut all = 0.0;
        for (sum, odds) in sums.iter_mut().zip(odds) {
            all += odds;
            *sum = all;
        }
        let point = self.rng.f32() * all;
        sums.iter().position(|&sum| point <= sum).unwrap_or(0)
    }

    /// The start, after a few random plies. It is seldom the start itself, which would come up in every game.
    fn opening(&mut self) -> Node {
        let plies = self.rng.u8(..=RANDOM_PLIES).max(self.rng.u8(..=2));
        (0..plies).fold(Node::new(&Position::START), |node, _| {
            let edges: Vec<_> = node.edges().collect();
            edges[self.rng.usize(..edges.len())].node
        })
    }

    /// The position at a lead that leaves the game close. Most such leads rule out a tie, as those of a margin's proof do.
    fn close_game(&mut self, Valued { node, net }: Valued) -> Node {
        let seeds = f32::from(node.seeds());
        let offset = (self.rng.f32() - self.rng.f32()) * (2.0 + SPREAD * seeds);
        let near = node.with_lead((offset - net).clamp(-seeds, seeds).round() as i8);
        let is_tie_ruled_out = near.can_tie() && self.rng.bool();
        let step = if self.rng.bool() { 1 } else { -1 };
        if is_tie_ruled_out { near.with_lead(near.lead() + step) } else { near }
    }

    /// Half of the games have tables in sight, mostly the largest.
    fn play_with_some_tables(&mut self, node: Node) -> Result<(), TableError> {
        self.uncovered = if self.rng.bool() { self.rng.u8(1..=2 * TABLE_SEEDS).min(TABLE_SEEDS + 1) } else { 0 };
        self.play_for_proof(node)
    }

    fn play_set(&mut self) -> Result<(), TableError> {
        let opening = self.opening();
        let positions = self.play_for_net(opening)?;
        for _ in 0..MIDDLE_GAMES {
            let position = positions[self.rng.usize(..positions.len())];
            let node = self.close_game(position);
            self.play_with_some_tables(node)?;
        }
        for _ in 0..OPENINGS {
            let node = self.opening();
            let node = self.close_game(Valued { node, net: self.network.net(&node) });
            self.play_with_some_tables(node)?;
        }
        for _ in 0..REAL_GAMES {
            let node = self.opening();
            self.play_with_some_tables(node)?;
        }
        Ok(())
    }
}

/// `count` positions with their targets.
pub fn samples(network: &Network, tables: &Tablebase, seed: u64, count: usize) -> Result<Vec<Sample>, TableError> {
    let samples = Vec::with_capacity(count + 2000);
    let mut player = Player { network, tables, uncovered: 0, rng: Rng::with_seed(seed), samples };
    while player.samples.len() < count {
        player.play_set()?;
    }
    player.samples.truncate(count);
    Ok(player.samples)
}
