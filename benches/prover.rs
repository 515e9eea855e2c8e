//! The prover's reach and speed. Name parts to run only those: `cargo bench --bench prover -- suite`.
//!
//! - `suite`: `data/prover-suite.jsonl` against the baseline recorded in it.
//! - `threads`: one thread against two, on positions from engine games.
//! - `margin`: the exact nets of the suite within a second, and the error of the guesses.
//! - `speed`: nodes a second on the opening position.
//! - `published`: `kauri query` from a cold start, on a won position from each published game.

mod common;

use kauri_solver::{Analysis, Limits, Outcome, Position, Solver, SolverOptions, Tables};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

const BANDS: [RangeInclusive<u8>; 6] = [5..=6, 7..=9, 10..=14, 15..=24, 25..=39, 40..=60];

struct Attempt {
    outcome: Option<Outcome>,
    nodes: f64,
    seconds: f64,
}

/// One position from a cold start: no proofs are carried over.
fn attempt(position: &Position, threads: usize, seconds: f64) -> Attempt {
    let limits = Limits::default().with_time(Duration::from_secs_f64(seconds)).with_position_only(true);
    let started = Instant::now();
    let analysis = fresh(threads).analyse(position, &limits).unwrap();
    let nodes = analysis.search.map_or(1, |search| search.nodes);
    Attempt { outcome: analysis.outcome, nodes: nodes as f64, seconds: started.elapsed().as_secs_f64() }
}

fn fresh(threads: usize) -> Solver {
    let options = SolverOptions::default().with_book(false).with_threads(threads);
    Solver::new(Tables::open(common::tables()).unwrap().into(), &options)
}

fn suite_entries() -> impl Iterator<Item = (Position, serde_json::Value)> {
    include_str!("../data/prover-suite.jsonl").lines().map(|line| {
        let entry: serde_json::Value = serde_json::from_str(line).unwrap();
        (entry["position"].as_str().unwrap().parse().unwrap(), entry)
    })
}

fn band(position: &Position) -> usize {
    BANDS.iter().position(|band| band.contains(&position.seeds_on_board())).unwrap()
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = ratios.fold((0.0, 0.0), |(sum, count), ratio| (sum + ratio.ln(), count + 1.0));
    (sum / count).exp()
}

fn suite() {
    let (mut bands, mut ratios, mut quick) = ([[0; 3]; BANDS.len()], Vec::new(), 0);
    for (position, entry) in suite_entries() {
        let own = attempt(&position, 2, 10.0);
        let baseline = (entry["outcome"] != "unknown").then(|| entry["nodes"].as_f64().unwrap());
        assert!(
            baseline.and(own.outcome).is_none_or(|outcome| entry["outcome"] == outcome.name()),
            "wrong: {position}"
        );
        let band = &mut bands[band(&position)];
        *band = [band[0] + 1, band[1] + u32::from(own.outcome.is_some()), band[2] + u32::from(baseline.is_some())];
        quick += u32::from(own.outcome.is_some() && own.seconds <= 1.0);
        ratios.extend(
            baseline.filter(|&nodes| nodes > 100_000.0).map(|nodes| (nodes / own.nodes, own.outcome.is_some())),
        );
    }
    println!("suite: 2 threads, 10 s a position\n  seeds  positions  proved  baseline");
    for (band, [all, proved, baseline]) in BANDS.iter().zip(bands) {
        println!("  {:>2}-{:<2}  {all:9}  {proved:6}  {baseline:8}", band.start(), band.end());
    }
    let [all, proved, baseline] = [0, 1, 2].map(|column| bands.iter().map(|band| band[column]).sum::<u32>());
    println!("  all    {all:9}  {proved:6}  {baseline:8}\n  proved within 1 s: {quick}");
    println!(
        "  on the {} that the baseline proved with over 100,000 nodes ({} proved here), it takes {:.1} times the nodes",
        ratios.len(),
        ratios.iter().filter(|ratio| ratio.1).count(),
        geometric_mean(ratios.iter().map(|ratio| ratio.0))
    );
}

/// One position from each of some engine games, which the engine's own short search could not prove.
fn engine_positions(count: usize) -> Vec<Position> {
    let mut options = SolverOptions::default();
    let mut limits = Limits::default();
    let mut rng = fastrand::Rng::with_seed(1);
    options.threads = 1;
    options.hash_bytes = 4 << 20;
    limits.nodes = Some(20_000);
    limits.position_only = true;
    let mut solver = Solver::new(Arc::new(Tables::none()), &options.with_book(false));
    let game = || {
        let mut position = Position::START;
        let mut open = Vec::new();
        for ply in 0..200 {
            let analysis = solver.analyse(&position, &limits).unwrap();
            if analysis.outcome.is_some() {
                break;
            }
            open.extend((ply >= 8 && position.seeds_on_board() >= 5).then_some(position));
            let chosen = if ply < 4 || rng.f32() < 0.1 { rng.usize(..analysis.moves.len()) } else { 0 };
            position = analysis.moves[chosen].sowing.position;
        }
        rng.choice(open)
    };
    std::iter::repeat_with(game).flatten().take(count).collect()
}

fn threads() {
    let positions = engine_positions(50);
    let [one, two] = [1, 2].map(|threads| positions.iter().map(|at| attempt(at, threads, 1.0)).collect::<Vec<_>>());
    let both = || one.iter().zip(&two).filter(|(one, two)| one.outcome.and(two.outcome).is_some());
    assert!(both().all(|(one, two)| one.outcome == two.outcome), "the searches disagree");
    let proved = |attempts: &[Attempt]| attempts.iter().filter(|own| own.outcome.is_some()).count();
    let speed = geometric_mean(both().filter(|(one, _)| one.seconds > 0.2).map(|(one, two)| one.seconds / two.seconds));
    println!("threads: of {} positions, one proves {} in 1 s, and two {}", positions.len(), proved(&one), proved(&two));
    println!("  two have {speed:.2} times the speed on those that take one over 0.2 s");
}

/// The mean and the ninth decile of the sizes of some errors.
fn spread(mut errors: Vec<f64>) -> String {
    errors.sort_by(f64::total_cmp);
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    format!("{mean:.2} on average, nine in ten within {:.1} ({} cases)", errors[errors.len() * 9 / 10], errors.len())
}

fn margin() {
    let limits = Limits::default().with_time(Duration::from_secs(1)).with_margin(true);
    let mut exact = [0; BANDS.len()];
    let mut proved = Vec::new();
    for (position, _) in suite_entries() {
        let analysis = fresh(2).analyse(&position, &limits).unwrap();
        exact[band(&position)] += u32::from(analysis.net_estimate.is_none());
        proved.push(analysis);
    }
    println!("margin: exact in 1 s for {} of {}; by band {exact:?}", exact.iter().sum::<u32>(), proved.len());
    for nodes in [0, 20_000] {
        guesses(&proved, nodes);
    }
}

/// The error of the guesses that a search of `nodes` leaves, where `proved` has the truth.
fn guesses(proved: &[Analysis], nodes: u64) {
    let mut net_errors = Vec::new();
    let mut cost_errors = Vec::new();
    for truth in proved {
        let guessed =
            fresh(1).analyse(&truth.position, &Limits::default().with_nodes(nodes).with_margin(true)).unwrap();
        if let (Some(guess), None, Some((net, _))) = (guessed.net_estimate, truth.net_estimate, truth.net_bounds) {
            net_errors.push((f64::from(guess) / 100.0 - f64::from(net)).abs());
        }
        for m in &guessed.moves {
            let cost = truth.moves.iter().find(|own| own.played == m.played).and_then(|own| own.cost?.exact());
            let guess = m.cost.and_then(|cost| cost.estimate());
            cost_errors.extend(guess.zip(cost).map(|(guess, cost)| (guess - f64::from(cost)).abs()));
        }
    }
    println!("  after {nodes} nodes, guessed nets err by {}, and costs by {}", spread(net_errors), spread(cost_errors));
}

fn speed() {
    for threads in [1, 2] {
        let Attempt { nodes, seconds, .. } = attempt(&Position::START, threads, 3.0);
        println!(
            "speed: threads {threads}, {:.1} million nodes a second, {seconds:.3} s of 3 s",
            nodes / seconds / 1e6
        );
    }
}

fn published() {
    for moves in ["fDeFb", "dBeFfBbDaAcBdAcC"] {
        for flags in ["--position-only", "--time 1"] {
            let run = common::measure(
                common::kauri()
                    .args(["query", "start", "--json", "--no-book", "--moves", moves])
                    .args(flags.split(' ')),
            );
            let answer = run.json().remove(0);
            println!(
                "published: {moves} {flags}: {} for {} in {:.3} s",
                answer["outcome"], answer["to_move"], run.seconds
            );
        }
    }
}

fn main() {
    common::run_parts(&[
        ("speed", speed),
        ("published", published),
        ("threads", threads),
        ("margin", margin),
        ("suite", suite),
    ]);
}
