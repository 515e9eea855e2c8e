//! Proves the positions of the opening that ordinary players are likeliest to reach, and a second's search cannot settle.
//!
//! ```text
//! cargo run --release --example sidelines -- WORK MINUTES THREADS
//! ```
//!
//! It adds to the work directory WORK, whose `proved.txt` the `book` example reads. The positions come from games between
//! programs that count seeds a few plies ahead and sometimes slip. Those that settle most plies for their work come first.

use fastrand::Rng;
use kauri_analysis::{Book, Store, best_pits};
use kauri_prover::{Node, forecast};
use kauri_solver::{Limits, Position, Side, SolverOptions, Tables, Work};
use std::collections::HashMap;
use std::error::Error;
use std::time::{Duration, Instant};

const GAMES: usize = 60_000;
/// A position after more than `OPENING` plies counts for less, and the games end after `PLIES`.
const OPENING: usize = 10;
const PLIES: usize = 14;
const LATER_WEIGHT: f32 = 0.3;
/// How far the players of a game look ahead, drawn from this list, and how often they move at random instead.
const SIGHTS: [u8; 10] = [2, 3, 4, 4, 4, 4, 4, 4, 5, 6];
const SLIPS: f32 = 0.1;
/// About what a second's search proves.
const EASY_NODES: f32 = 1e6;
const FORECAST_NODES: f32 = 300.0;
/// The positions are put in order again after this long. One is given up for now after a quarter of it.
const BATCH: Duration = Duration::from_secs(20);

/// A position of the games.
struct Reached {
    position: Position,
    count: usize,
    /// A guess at who wins, and at the nodes of the proof.
    favourite: Side,
    nodes: f32,
    /// Its winner is proved, or a short search would prove it.
    is_settled: bool,
}

/// Each game is a list of places in `positions`.
#[derive(Default)]
struct Games {
    positions: Vec<Reached>,
    games: Vec<Vec<usize>>,
}

fn play(rng: &mut Rng) -> Vec<Position> {
    let sight = SIGHTS[rng.usize(..SIGHTS.len())];
    let mut game = vec![Position::START];
    while let Some(position) = game.last().filter(|last| game.len() <= PLIES && last.winner().is_none()) {
        let pits = if rng.f32() < SLIPS { vec![0, 1, 2, 3, 4, 5] } else { best_pits(&Node::new(position), sight) };
        let sowings = position.sowings().filter(|(played, _)| pits.contains(&(played.pit() as u8)));
        let next: Vec<Position> = sowings.map(|(_, sowing)| sowing.position).collect();
        game.extend(rng.choice(next));
    }
    game
}

impl Reached {
    fn new(position: Position) -> Reached {
        Reached { position, count: 0, favourite: Side::South, nodes: 0.0, is_settled: false }
    }

    fn guess(&mut self) {
        let node = Node::new(&self.position);
        let mover = self.position.to_move();
        let size = forecast(&node, 0, if self.count > 2 { FORECAST_NODES } else { 0.0 });
        self.favourite = if size.win < size.loss { mover } else { mover.opponent() };
        self.nodes = size.nodes();
        self.is_settled = self.nodes < EASY_NODES;
        self.settle(Book::built_in().deciding_entry(&node).map(|entry| entry.outcome.winner(mover)));
    }

    fn settle(&mut self, winner: Option<Side>) {
        self.favourite = winner.unwrap_or(self.favourite);
        self.is_settled |= winner.is_some();
    }

    fn seems_lost(&self) -> bool {
        self.favourite != self.position.to_move()
    }
}

impl Games {
    fn new() -> Games {
        let mut all = Games::default();
        let mut places = HashMap::new();
        let mut rng = Rng::with_seed(1);
        for _ in 0..GAMES {
            let mut game = Vec::new();
            for position in play(&mut rng) {
                let place = *places.entry(position).or_insert(all.positions.len());
                if place == all.positions.len() {
                    all.positions.push(Reached::new(position));
                }
                all.positions[place].count += 1;
                game.push(place);
            }
            all.games.push(game);
        }
        all.positions.iter_mut().for_each(Reached::guess);
        all
    }

    /// The plies of a game whose winner follows from that of the position at `ply`. A lost one settles its neighbours.
    fn implied(&self, game: &[usize], ply: usize) -> std::ops::Range<usize> {
        let reach = usize::from(self.positions[game[ply]].seems_lost());
        ply.saturating_sub(reach)..(ply + reach + 1).min(game.len())
    }

    /// The open positions, the best to prove first; and the share of the opening's moves that would be judged now.
    fn in_order(&self) -> (Vec<usize>, f64) {
        let mut gains = vec![0.0; self.positions.len()];
        let mut judged = 0;
        for game in &self.games {
            let mut is_known = vec![false; game.len()];
            for ply in (0..game.len()).filter(|&ply| self.positions[game[ply]].is_settled) {
                is_known[self.implied(game, ply)].fill(true);
            }
            judged += is_known.windows(2).take(OPENING).filter(|ends| ends[0] && ends[1]).count();
            for (ply, &place) in game.iter().enumerate() {
                let new = self.implied(game, ply).filter(|&ply| !is_known[ply]);
                gains[place] += new.map(|ply| if ply <= OPENING { 1.0 } else { LATER_WEIGHT }).sum::<f32>();
            }
        }
        // A position that came up once or twice says nothing of other games.
        let mut open: Vec<usize> =
            (0..gains.len()).filter(|&at| gains[at] > 0.0 && self.positions[at].count > 2).collect();
        let worth = |at: usize| gains[at] / (self.positions[at].nodes + EASY_NODES);
        open.sort_by(|&a, &b| worth(b).total_cmp(&worth(a)));
        (open, judged as f64 / (GAMES * OPENING) as f64)
    }
}

fn attempt(work: &mut Work, reached: &mut Reached) -> Result<(), Box<dyn Error>> {
    let limits = Limits::default().with_time(BATCH / 4).with_line(false);
    let analysis = work.solve(&reached.position, &limits, &mut |so_far| {
        reached.favourite = so_far.leans_to;
        // Work that has begun tends to grow.
        reached.nodes = 2.0 * so_far.estimated_nodes_left as f32;
    })?;
    reached.settle(analysis.winner());
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [dir, minutes, threads] = &args[..] else { return Err("usage: sidelines WORK MINUTES THREADS".into()) };
    let end = Instant::now() + Duration::from_mins(minutes.parse()?);
    let options = SolverOptions::default().with_threads(threads.parse()?);
    let mut work = Work::open(Tables::none().into(), &options, dir)?;
    let mut games = Games::new();
    while Instant::now() < end {
        games.positions.iter_mut().for_each(|reached| reached.settle(work.winner(&reached.position)));
        let (open, judged) = games.in_order();
        println!("a guess: {:.1}% of the first {OPENING} plies would be judged", 100.0 * judged);
        let started = Instant::now();
        for &place in open.iter().take_while(|_| started.elapsed() < BATCH) {
            attempt(&mut work, &mut games.positions[place])?;
        }
    }
    Ok(())
}
