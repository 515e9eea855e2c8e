//! Trains the network that steers the prover, by self-play.
//!
//! ```text
//! cargo run --release --example train -- WEIGHTS MILLIONS RATE [TABLES]
//! ```
//!
//! It goes on from the file WEIGHTS if that exists, and writes it back. The targets are the recurrences of proof
//! size: a win costs the cheapest winning move, and a loss costs all moves together.

use kauri_prover::net::{self, Guess, HOPELESS, NARROW, Net, OUTPUT_SCALE, ROWS, UNIT, WEIGHT_UNIT, WIDE};
use kauri_prover::{Edge, Node};
use kauri_rules::{Outcome, Position};
use kauri_tablebase::{TableError, Tablebase};
use std::error::Error;

/// Positions played out between two updates of the playing network.
const BATCH: usize = 50_000;
/// How far the rest of a game replaces the network's guess of the move played.
const LAMBDA: f32 = 0.7;
/// The logarithm of what a table probe costs, in nodes.
const PROBE: f32 = 4.0;
const LONGEST_GAME: usize = 200;

struct Sample {
    node: Node,
    uncovered: u8,
    target: Guess,
}

/// The network in floating point.
struct Model {
    rows: Vec<[f32; WIDE]>,
    /// By unit of the first layer.
    middle: [[f32; NARROW]; WIDE],
    bias: [f32; NARROW],
    heads: [[f32; NARROW]; 3],
}

fn add<const N: usize>(sum: &mut [f32; N], factor: f32, terms: &[f32; N]) {
    sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

fn dot(a: &[f32; NARROW], b: &[f32; NARROW]) -> f32 {
    let lanes: [f32; 8] = std::array::from_fn(|lane| (0..NARROW / 8).map(|i| a[8 * i + lane] * b[8 * i + lane]).sum());
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

impl Model {
    fn random(rng: &mut fastrand::Rng) -> Model {
        let mut noise = |size: f32| (2.0 * rng.f32() - 1.0) * size;
        Model {
            rows: (0..ROWS).map(|_| std::array::from_fn(|_| noise(0.05))).collect(),
            middle: std::array::from_fn(|_| std::array::from_fn(|_| noise(0.25))),
            bias: [0.1; NARROW],
            heads: std::array::from_fn(|_| std::array::from_fn(|_| noise(0.3))),
        }
    }

    /// Visits every weight in file order, with the number that stands for 1.0 there.
    fn each_weight(&mut self, mut visit: impl FnMut(&mut f32, f32)) {
        self.rows.iter_mut().flatten().for_each(|weight| visit(weight, UNIT));
        for pair in self.middle.chunks_exact_mut(2) {
            (0..2 * NARROW).for_each(|place| visit(&mut pair[place % 2][place / 2], WEIGHT_UNIT));
        }
        self.bias.iter_mut().for_each(|weight| visit(weight, UNIT));
        self.heads.iter_mut().flatten().for_each(|weight| visit(weight, WEIGHT_UNIT));
    }

    fn bytes(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.each_weight(|weight, unit| {
            bytes.extend(((*weight * unit + 0.5f32.copysign(*weight)) as i16).to_le_bytes())
        });
        bytes
    }

    /// One step of gradient descent. Returns the squared error before it.
    fn learn(&mut self, sample: &Sample, rate: f32) -> f32 {
        let (mut rows, mut count, mut first) = ([0; 32], 0, [0.0; WIDE]);
        net::features(&sample.node, sample.uncovered, |row| {
            rows[count] = row;
            count += 1;
        });
        rows[..count].iter().for_each(|&row| add(&mut first, 1.0, &self.rows[row]));
        let (mut active, mut actives) = ([0; WIDE], 0);
        for (unit, &sum) in first.iter().enumerate() {
            active[actives] = unit;
            actives += usize::from(sum > 0.0);
        }
        let mut second = self.bias;
        active[..actives].iter().for_each(|&unit| add(&mut second, first[unit], &self.middle[unit]));
        second = second.map(|sum| sum.max(0.0));

        let Guess { win, loss, margin } = sample.target;
        let targets = [win - HOPELESS / 2.0, loss - HOPELESS / 2.0, margin - f32::from(sample.node.lead())];
        let (mut second_step, mut squared) = ([0.0; NARROW], 0.0);
        for (index, (head, target)) in self.heads.iter_mut().zip(targets).enumerate() {
            let output = dot(head, &second);
            let error = target / OUTPUT_SCALE - output;
            squared += error * error;
            // Cheap proofs are the ones the search follows, so errors there count for more.
            let weight = if index == 2 { 1.0 } else { (1.0 - 0.45 * output).clamp(0.25, 2.0) };
            let step = rate * weight * error.clamp(-2.0, 2.0);
            add(&mut second_step, step, head);
            add(head, 0.1 * step, &second);
        }
        second_step = std::array::from_fn(|unit| if second[unit] > 0.0 { second_step[unit] } else { 0.0 });
        add(&mut self.bias, 0.1, &second_step);
        let mut first_step = [0.0; WIDE];
        for &unit in &active[..actives] {
            first_step[unit] = dot(&self.middle[unit], &second_step);
            add(&mut self.middle[unit], 0.25 * first[unit], &second_step);
        }
        rows[..count].iter().for_each(|&row| add(&mut self.rows[row], 1.0, &first_step));
        squared
    }
}

fn certain(outcome: Outcome, work: f32, margin: i8) -> Guess {
    let (win, loss) = if outcome == Outcome::Win { (work, HOPELESS) } else { (HOPELESS, work) };
    Guess { win, loss, margin: margin.into() }
}

/// A guess about the next position, for the player who makes the move.
fn turned(edge: &Edge, next: Guess) -> Guess {
    if edge.again { next } else { Guess { win: next.loss, loss: next.win, margin: -next.margin } }
}

/// The guess for a position that follows from the guesses for its moves.
fn backed_up(moves: &[(Edge, Guess)]) -> Guess {
    let guesses = || moves.iter().map(|(_, guess)| guess);
    let work = |rest: f32| (rest + moves.len() as f32).ln().min(HOPELESS);
    Guess {
        win: work(guesses().map(|guess| guess.win).fold(HOPELESS, f32::min).exp()),
        loss: work(guesses().map(|guess| guess.loss.exp()).sum()),
        margin: guesses().map(|guess| guess.margin).fold(f32::MIN, f32::max),
    }
}

/// Plays one game with tables below `uncovered` seeds, and adds its positions to `samples`.
///
/// Returns the position where it ended.
fn play(
    mut node: Node,
    net: &Net,
    tables: &Tablebase,
    uncovered: u8,
    rng: &mut fastrand::Rng,
    samples: &mut Vec<Sample>,
) -> Result<Node, TableError> {
    let exact = |node: &Node| -> Result<Option<Guess>, TableError> {
        if let Some(outcome) = node.decided() {
            return Ok(Some(certain(outcome, 0.0, node.lead())));
        }
        let value = if node.seeds() < uncovered { tables.board_value(node.board())? } else { None };
        Ok(value.map(|value| certain(value.outcome(node.lead()), PROBE, node.lead() + value.net)))
    };
    // A proof holds every move of the loser, so the side that is behind often plays at random.
    let (opening, wild) = (rng.usize(..=usize::from(node.seeds() / 8)), [0.02, 0.05, 0.2, 0.5][rng.usize(..4)]);
    let (mut all_moves, mut game) = (Vec::with_capacity(400), Vec::new());
    while game.len() < LONGEST_GAME && node.decided().is_none() {
        if let Some(target) = exact(&node)? {
            samples.push(Sample { node, uncovered, target });
            break;
        }
        let start = all_moves.len();
        for edge in node.edges() {
            let next = exact(&edge.node)?.unwrap_or_else(|| net.guess(&edge.node, uncovered));
            all_moves.push((edge, turned(&edge, next)));
        }
        let merit = |&index: &usize| all_moves[index].1.loss - all_moves[index].1.win;
        let best = (start..all_moves.len()).max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(start);
        let chance = if merit(&best) < 0.0 { wild } else { 0.08 };
        let chosen = if game.len() < opening || rng.f32() < chance { rng.usize(start..all_moves.len()) } else { best };
        game.push((node, start..all_moves.len(), chosen));
        node = all_moves[chosen].0.node;
    }
    let mut later = None;
    for (node, moves, chosen) in game.into_iter().rev() {
        if let Some(later) = later {
            let (edge, guess) = &mut all_moves[chosen];
            let (later, mix) = (turned(edge, later), |old: f32, new: f32| old + LAMBDA * (new - old));
            *guess = Guess {
                win: mix(guess.win, later.win),
                loss: mix(guess.loss, later.loss),
                margin: mix(guess.margin, later.margin),
            };
        }
        let target = backed_up(&all_moves[moves]);
        samples.push(Sample { node, uncovered, target });
        later = Some(target);
    }
    Ok(node)
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [path, millions, rate, rest @ ..] = &args[..] else {
        return Err("usage: train WEIGHTS MILLIONS RATE [TABLES]".into());
    };
    let (batches, rate) = (millions.parse::<usize>()? * 1_000_000 / BATCH, rate.parse::<f32>()?);
    let tables = rest.first().map_or(Ok(Tablebase::none()), Tablebase::open_strict)?;
    let covered = (0..5).take_while(|&seeds| tables.covers(12, seeds)).count() as u8;
    if covered > 0 {
        tables.unpack(12, covered - 1)?;
    }
    let saved = if std::fs::exists(path)? { std::fs::read(path)? } else { Vec::new() };
    let mut rng = fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64(&saved));
    let mut model = Model::random(&mut rng);
    if !saved.is_empty() && saved.len() != model.bytes().len() {
        return Err(format!("{path} does not hold the weights of this network").into());
    }
    let mut numbers = saved.chunks_exact(2).map(|pair| f32::from(i16::from_le_bytes([pair[0], pair[1]])));
    model.each_weight(|weight, unit| *weight = numbers.next().map_or(*weight, |number| number / unit));

    let mut samples = Vec::new();
    for batch in 1..=batches {
        let net = Net::from_bytes(&model.bytes());
        samples.clear();
        while samples.len() < BATCH {
            let uncovered = if rng.bool() { covered } else { rng.u8(..=covered) / rng.u8(1..=2) };
            let mut end = play(Node::new(&Position::START), &net, &tables, uncovered, &mut rng, &mut samples)?;
            // Few games stay close to the end, so many go on with the stores evened out.
            while end.seeds() > uncovered.max(3) && rng.f32() < 0.6 {
                let seeds = end.seeds() as i8;
                let even = end.with_lead(seeds % 2 + 2 * rng.i8(-1 - seeds / 8..=seeds / 8));
                end = play(even, &net, &tables, uncovered, &mut rng, &mut samples)?;
            }
        }
        rng.shuffle(&mut samples);
        let squared: f32 = samples.iter().map(|sample| model.learn(sample, rate)).sum();
        if batch % 100 == 0 || batch == batches {
            let error = (squared / samples.len() as f32 / 3.0).sqrt() * OUTPUT_SCALE;
            println!("{} million positions: error {error:.3}", batch * BATCH / 1_000_000);
        }
    }
    Ok(std::fs::write(path, model.bytes())?)
}
