//! The prover's reach and speed. Name parts to run only those: `cargo bench --bench prover -- suite`.
//!
//! - `suite`: `data/prover-suite.jsonl` against the baseline recorded in it.
//! - `searches`: proof-number search on one and two threads, and alpha-beta, on positions from engine games.
//! - `margin`: bounds on the net with tables to 1 seed in sight, against the hidden larger ones.
//! - `speed`: nodes a second on the opening position.
//! - `published`: `kauri query` from a cold start, on a won position from each published game.

mod common;

use kauri_prover::{Clock, Endgames, HashTable, Node};
use kauri_solver::{Limits, Outcome, Position, Solver, SolverOptions, Tables};
use kauri_tablebase::{Lookup, Tablebase};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

const BANDS: [RangeInclusive<u8>; 6] = [5..=6, 7..=9, 10..=14, 15..=24, 25..=39, 40..=60];

struct Attempt {
    outcome: Option<Outcome>,
    nodes: f64,
    seconds: f64,
}

#[derive(Clone, Copy)]
enum Search {
    ProofNumbers { threads: usize },
    AlphaBeta,
}

/// Tables and a deadline, for alpha-beta alone, which the solver does not offer.
struct Host(Tablebase, Instant);

impl Endgames for Host {
    fn covers(&self, cowries: u8, seeds: u8) -> bool {
        self.0.covers(cowries, seeds)
    }

    fn outcome(&self, node: &Node) -> Option<Outcome> {
        Some(self.0.board_value(node.board()).unwrap()?.outcome(node.lead()))
    }
}

impl Clock for Host {
    fn is_up(&self, _: u64) -> bool {
        Instant::now() >= self.1
    }
}

/// One position from a cold start: no proofs are carried over.
fn attempt(position: &Position, search: Search, seconds: f64) -> Attempt {
    let dir = common::tables();
    let started = Instant::now();
    let tables = Tables::open(dir).unwrap();
    let mut options = SolverOptions::default();
    options.book = false;
    options.threads = if let Search::ProofNumbers { threads } = search { threads } else { 1 };
    let mut solver = Solver::new(Arc::new(tables), &options);
    let mut limits = Limits::default().with_time(Duration::from_secs_f64(seconds));
    limits.position_only = true;
    let (outcome, nodes) = if let Search::AlphaBeta = search {
        let host = Host(Tablebase::open(dir).unwrap(), started + Duration::from_secs_f64(seconds));
        let mut hash = HashTable::new(options.hash_bytes);
        let mut search = kauri_prover::Search::new(&Node::new(position), &mut hash, &host, &host, 1);
        (search.alpha_beta(), search.nodes())
    } else {
        let analysis = solver.analyse(position, &limits).unwrap();
        (analysis.outcome, analysis.search.map_or(1, |search| search.nodes))
    };
    Attempt { outcome, nodes: nodes as f64, seconds: started.elapsed().as_secs_f64() }
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = ratios.fold((0.0, 0.0), |(sum, count), ratio| (sum + ratio.ln(), count + 1.0));
    (sum / count).exp()
}

fn suite() {
    let (mut bands, mut ratios, mut quick) = ([[0; 3]; BANDS.len()], Vec::new(), 0);
    for line in include_str!("../data/prover-suite.jsonl").lines() {
        let entry: serde_json::Value = serde_json::from_str(line).unwrap();
        let position: Position = entry["position"].as_str().unwrap().parse().unwrap();
        let own = attempt(&position, Search::ProofNumbers { threads: 2 }, 10.0);
        let baseline = (entry["outcome"] != "unknown").then(|| entry["nodes"].as_f64().unwrap());
        assert!(baseline.and(own.outcome).is_none_or(|outcome| entry["outcome"] == outcome.name()), "wrong: {line}");
        let band = &mut bands[BANDS.iter().position(|band| band.contains(&position.seeds_on_board())).unwrap()];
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

fn searches() {
    let positions = engine_positions(50);
    let all = |search| positions.iter().map(|position| attempt(position, search, 1.0)).collect::<Vec<_>>();
    let one = all(Search::ProofNumbers { threads: 1 });
    println!("searches: {} positions from engine games, 1 s each", positions.len());
    println!("  proof numbers, 1 thread: {} proved", one.iter().filter(|own| own.outcome.is_some()).count());
    for (name, search) in
        [("proof numbers, 2 threads", Search::ProofNumbers { threads: 2 }), ("alpha-beta, 1 thread", Search::AlphaBeta)]
    {
        let other = all(search);
        let both = || one.iter().zip(&other).filter(|(one, other)| one.outcome.and(other.outcome).is_some());
        assert!(both().all(|(one, other)| one.outcome == other.outcome), "the searches disagree");
        let long = || both().filter(|(one, _)| one.seconds > 0.2);
        println!(
            "  {name}: {} proved; {:.2} times the nodes on the {} both proved",
            other.iter().filter(|own| own.outcome.is_some()).count(),
            geometric_mean(both().map(|(one, other)| other.nodes / one.nodes)),
            both().count(),
        );
        if long().count() > 0 {
            let speed = geometric_mean(long().map(|(one, other)| one.seconds / other.seconds));
            println!("    {speed:.2} times the speed on the {} of those over 0.2 s", long().count());
        }
    }
}

fn margin() {
    let dir = tempfile::tempdir().unwrap();
    let truth = Tables::open(common::tables()).unwrap();
    common::measure(common::kauri().args(["build", "--seeds", "1", "--tables"]).arg(dir.path()));
    let seen = Arc::new(Tables::open(dir.path()).unwrap());
    let limits = Limits::default().with_time(Duration::from_millis(200)).with_margin(true);
    for seeds in 2..=4 {
        let exact = (0..60).map(|number| common::position(number, seeds)).filter(|position| {
            let (low, high) = Solver::new(seen.clone(), &SolverOptions::default())
                .analyse(position, &limits)
                .unwrap()
                .net_bounds
                .unwrap();
            assert!((low..=high).contains(&truth.value(position).unwrap().unwrap().net), "wrong: {position}");
            low == high
        });
        println!("margin: {seeds} seeds, exact for {} of 60 in 0.2 s", exact.count());
    }
}

fn speed() {
    for threads in [1, 2] {
        let Attempt { nodes, seconds, .. } = attempt(&Position::START, Search::ProofNumbers { threads }, 3.0);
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
        ("searches", searches),
        ("margin", margin),
        ("suite", suite),
    ]);
}
