//! Self-play, and the targets that it gives.
//!
//! The targets follow the recurrences of a proof's size: a win costs the cheapest winning move, and a loss costs all
//! moves together. Games go where a proof goes: the winner plays cheap wins, and the loser anything, the dear more often.

use crate::model::Sample;
use fastrand::Rng;
use kauri_prover::net::{Features, Guess, HOPELESS, Net, OUTPUT_SCALE, Tactic};
use kauri_prover::{Edge, Node};
use kauri_rules::{Outcome, Position};
use kauri_tablebase::{Lookup, TableError, Tablebase};
use libm::{expf, logf};

/// The largest table that games may have in sight.
pub const TABLE_SEEDS: u8 = 4;
/// How far the rest of a game replaces the network's guess of the move played.
const LAMBDA: f32 = 0.6;
/// The share of moves that are chosen at random.
const EXPLORE: f32 = 0.05;
/// The logarithm of what a table probe costs, in nodes.
const PROBE: f32 = 4.0;
const LONGEST_GAME: usize = 200;

/// A move, and what follows from it for the player who makes it.
#[derive(Clone, Copy)]
struct Choice {
    edge: Edge,
    guess: Guess,
    /// The guess is known to be right, so the game ends there.
    exact: bool,
}

impl Choice {
    fn merit(&self) -> f32 {
        self.guess.loss - self.guess.win
    }
}

fn certain(outcome: Outcome, work: f32, margin: i8) -> Guess {
    let (win, loss) = if outcome == Outcome::Win { (work, HOPELESS) } else { (HOPELESS, work) };
    Guess { win, loss, margin: margin.into() }
}

/// Turns a guess about the next position into one for the player who makes the move, and back.
fn turned(edge: &Edge, next: Guess) -> Guess {
    if edge.again { next } else { Guess { win: next.loss, loss: next.win, margin: -next.margin } }
}

/// The guess for a position that follows from the guesses for its moves.
fn backed_up(moves: &[Choice]) -> Guess {
    let guesses = || moves.iter().map(|choice| choice.guess);
    let work = |rest: f32| logf(rest + moves.len() as f32).min(HOPELESS);
    Guess {
        win: work(expf(guesses().map(|guess| guess.win).fold(HOPELESS, f32::min))),
        loss: work(guesses().map(|guess| expf(guess.loss)).sum()),
        margin: guesses().map(|guess| guess.margin).fold(f32::MIN, f32::max),
    }
}

struct Player<'a> {
    net: &'a Net,
    tables: &'a Tablebase,
    /// Tables cover every count of seeds below this.
    uncovered: u8,
    rng: Rng,
    samples: Vec<Sample>,
}

impl Player<'_> {
    /// A guess, and whether it is exact.
    fn judge(&self, node: &Node) -> Result<(Guess, bool), TableError> {
        if let Some(outcome) = node.decided() {
            return Ok((certain(outcome, 0.0, node.lead()), true));
        }
        // A tactic takes about the seeds that the winner needs, which leaves that lead.
        let decisive = node.seeds().max(1) as i8;
        Ok(match self.net.guess(node, self.uncovered) {
            Err(Tactic::Loses) => (certain(Outcome::Loss, 0.0, -decisive), true),
            Err(Tactic::Wins(_)) => (certain(Outcome::Win, 0.0, decisive), true),
            Ok(guess) if node.seeds() >= self.uncovered => (guess, false),
            Ok(guess) => match self.tables.board_value(node.board())? {
                Some(value) => (certain(value.outcome(node.lead()), PROBE, node.lead() + value.net), true),
                None => (guess, false),
            },
        })
    }

    fn record(&mut self, node: &Node, Guess { win, loss, margin }: Guess) {
        let targets = [win - HOPELESS / 2.0, loss - HOPELESS / 2.0, margin - f32::from(node.lead())]
            .map(|target| target / OUTPUT_SCALE);
        self.samples.extend(Features::of(node, self.uncovered).map(|features| Sample { features, targets }));
    }

    /// Draws a move. The greater the sharpness, the likelier the best; the side that is ahead has 1.
    fn choose(&mut self, moves: &[Choice], at_random: bool, loser_sharpness: f32) -> usize {
        let best = moves.iter().map(Choice::merit).fold(f32::MIN, f32::max);
        let sharpness = if at_random {
            0.0
        } else if best < 0.0 {
            loser_sharpness
        } else {
            1.0
        };
        let mut odds = [0.0; 6];
        for (odds, choice) in odds.iter_mut().zip(moves) {
            // Giving up at once would teach nothing.
            *odds = expf(sharpness * (choice.merit() - best)) * if choice.exact && best < 0.0 { 1e-3 } else { 1.0 };
        }
        let mut point = self.rng.f32() * odds.iter().sum::<f32>();
        let reached = odds.iter().position(|odds| {
            point -= odds;
            point < 0.0
        });
        reached.unwrap_or(0)
    }

    /// Plays one game and records its positions. Returns the one where it ended.
    fn play(&mut self, mut node: Node) -> Result<Node, TableError> {
        let random_plies = self.rng.u8(..=node.seeds() / 12).into();
        let loser_sharpness = [0.075, 0.15, 0.3, 0.6][usize::from(self.rng.u8(..4))];
        let mut choices = Vec::with_capacity(400);
        let mut game = Vec::with_capacity(100);
        let (mut guess, mut exact) = self.judge(&node)?;
        while game.len() < LONGEST_GAME && !exact {
            let start = choices.len();
            for edge in node.edges() {
                let (next, exact) = self.judge(&edge.node)?;
                choices.push(Choice { edge, guess: turned(&edge, next), exact });
            }
            let at_random = game.len() < random_plies || self.rng.f32() < EXPLORE;
            let chosen = start + self.choose(&choices[start..], at_random, loser_sharpness);
            game.push((node, start..choices.len(), chosen));
            let choice = &choices[chosen];
            node = choice.edge.node;
            guess = turned(&choice.edge, choice.guess);
            exact = choice.exact;
        }
        if exact && node.decided().is_none() {
            self.record(&node, guess);
        }
        let mut later = None;
        for (ply, (node, moves, chosen)) in game.into_iter().enumerate().rev() {
            if let Some(later) = later {
                let Choice { edge, guess, .. } = &mut choices[chosen];
                let later = turned(edge, later);
                let mix = |old: f32, new: f32| old + LAMBDA * (new - old);
                *guess = Guess {
                    win: mix(guess.win, later.win),
                    loss: mix(guess.loss, later.loss),
                    margin: mix(guess.margin, later.margin),
                };
            }
            let target = backed_up(&choices[moves]);
            // The first few positions come up in every game, so most of their copies are left out.
            if ply >= 4 || node.seeds() < 60 || self.rng.u32(..16) < 1 << ply {
                self.record(&node, target);
            }
            later = Some(target);
        }
        Ok(node)
    }
}

/// `count` positions with their targets, from games that begin at the start. One game in six has tables in sight.
pub fn samples(net: &Net, tables: &Tablebase, seed: u64, count: usize) -> Result<Vec<Sample>, TableError> {
    let mut player =
        Player { net, tables, uncovered: 0, rng: Rng::with_seed(seed), samples: Vec::with_capacity(count + 1000) };
    while player.samples.len() < count {
        let seen = player.rng.u8(..6) == 0;
        player.uncovered = if seen { player.rng.u8(1..=2 * TABLE_SEEDS).min(TABLE_SEEDS + 1) } else { 0 };
        let mut end = player.play(Node::new(&Position::START))?;
        // Few games stay close to the end, so some go on with the stores evened out.
        while end.seeds() > player.uncovered.max(3) && player.rng.f32() < if seen { 0.7 } else { 0.2 } {
            let seeds = end.seeds() as i8;
            let lead = seeds % 2 + 2 * player.rng.i8(-1 - seeds / 8..=seeds / 8);
            end = player.play(end.with_lead(lead))?;
        }
    }
    player.samples.truncate(count);
    Ok(player.samples)
}
