//! The prover against tables it cannot see, and its limits.

mod common;
#[path = "common/small_game.rs"]
mod small;

use common::{data, json_lines, kauri, run, tables};
use kauri_solver::{Analysis, Limits, Outcome, Position, Side, Solver, SolverOptions, Source, TableError, Tables};
use small::{SMALL_COWRIES, SMALL_SEEDS, in_sight, random_position, small_game};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

/// The nodes for each of many positions. Only a search that spends them all may cut its line short.
const BUDGET: u64 = 50_000;

fn solver(tables: Tables, threads: usize, hash_bytes: usize) -> Solver {
    Solver::new(
        Arc::new(tables),
        &SolverOptions::default().with_threads(threads).with_hash_bytes(hash_bytes).with_book(false),
    )
}

/// One thread, no tables and no memory of earlier searches.
fn fresh() -> Solver {
    solver(Tables::none(), 1, 1 << 20)
}

fn nodes(most: u64, position_only: bool) -> Limits {
    Limits::default().with_nodes(most).with_position_only(position_only)
}

fn winner(position: &Position, outcome: Outcome) -> Side {
    if outcome == Outcome::Win { position.to_move() } else { position.to_move().opponent() }
}

fn true_winner(truth: &Tables, position: &Position) -> Side {
    winner(position, truth.value(position).unwrap().unwrap().outcome(position.lead()))
}

/// Checks what any answer promises.
fn check_shape(analysis: &Analysis) {
    let position = &analysis.position;
    assert_eq!(analysis.moves.len(), position.moves().count());
    assert_eq!(analysis.moves[0].outcome, analysis.outcome, "{analysis:?}");
    assert_eq!(
        analysis.estimate.map(|estimate| estimate.suggested),
        analysis.outcome.is_none().then(|| analysis.moves[0].played)
    );
    let Some(outcome) = analysis.outcome else {
        return assert!(analysis.line.is_empty() && analysis.within.is_none() && analysis.source == Source::None);
    };
    let end = analysis.line.iter().fold(*position, |position, &m| position.try_play(m).unwrap().position);
    assert_eq!(analysis.line[0], analysis.moves[0].played);
    let out_of_budget = analysis.search.unwrap().nodes >= BUDGET;
    assert!(end.winner().map_or(out_of_budget, |side| side == winner(position, outcome)), "{analysis:?}");
    assert!(analysis.via_tables || analysis.line.len() as u32 <= analysis.within.unwrap(), "{analysis:?}");
}

/// Checks every proof of these positions and their moves, and returns how many positions were proved.
fn check_proofs(
    solver: &mut Solver,
    truth: &Tables,
    positions: impl Iterator<Item = Position>,
    limits: &Limits,
) -> usize {
    let check = |position: &Position| {
        let analysis = solver.analyse(position, limits).unwrap();
        check_shape(&analysis);
        let moves = analysis.moves.iter().map(|m| (m.outcome, m.sowing.position));
        for (outcome, about) in moves.chain([(analysis.outcome, *position)]) {
            assert!(
                outcome.is_none_or(|outcome| winner(position, outcome) == true_winner(truth, &about)),
                "{analysis:?}"
            );
        }
        analysis.outcome.is_some()
    };
    positions.filter(check).count()
}

#[test]
fn proofs_without_tables_match_the_tables_of_the_full_game() {
    let truth = Tables::open(tables()).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let positions = (0..150).map(|_| random_position(&mut rng, 12, 0..=1));
    assert!(check_proofs(&mut fresh(), &truth, positions, &nodes(BUDGET, false)) > 40);
}

#[test]
fn proofs_hold_with_many_threads_in_a_tiny_hash_table() {
    let mut rng = fastrand::Rng::with_seed(2);
    let positions = (0..1500).map(|_| random_position(&mut rng, SMALL_COWRIES, 0..=SMALL_SEEDS));
    assert!(check_proofs(&mut solver(Tables::none(), 4, 0), small_game(), positions, &nodes(BUDGET, false)) > 1400);
}

#[test]
fn a_line_that_a_later_search_finishes_is_no_longer_than_within() {
    let positions = [
        "0:0,1:2,0:1,0:0,0:0,1:0/0:0,0:1,1:0,0:0,0:0,0:0 29-28 s",
        "0:1,1:0,0:1,0:0,1:0,0:0/0:0,0:1,0:0,1:0,0:0,0:1 30-27 s",
        "0:1,0:1,0:0,0:0,0:0,1:0/0:1,0:0,0:0,0:1,1:0,1:0 27-30 s",
    ];
    let limits = nodes(BUDGET, false).with_margin(true);
    for text in positions {
        let (position, _) = Position::read(text, true).unwrap();
        let analysis = solver(Tables::none(), 1, 0).analyse(&position, &limits).unwrap();
        check_shape(&analysis);
        assert!(analysis.line.len() as u32 <= analysis.moves[0].within.unwrap(), "{analysis:?}");
    }
}

#[test]
fn proofs_through_small_tables_match_the_hidden_larger_ones() {
    for (seen, threads, hash_bytes) in [(0, 1, 1 << 20), (1, 16, 0), (2, 1, 0), (3, 16, 0)] {
        let dir = in_sight(seen);
        let mut rng = fastrand::Rng::with_seed(seen.into());
        let mut solver = solver(Tables::open(dir.path()).unwrap(), threads, hash_bytes);
        let positions: Vec<_> =
            (0..400).map(|_| random_position(&mut rng, SMALL_COWRIES, seen + 1..=SMALL_SEEDS)).collect();
        assert!(check_proofs(&mut solver, small_game(), positions.iter().copied(), &nodes(BUDGET, false)) > 380);
        let through_tables =
            positions.iter().filter(|position| solver.analyse(position, &nodes(BUDGET, true)).unwrap().via_tables);
        assert!(through_tables.count() > 10, "with tables to {seen} seeds");
    }
}

/// Small games are proved before a second thread starts, so this one takes the full game, and one thread's word.
#[test]
fn many_threads_in_a_tiny_hash_table_agree_with_one_thread_and_no_tables() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut crowd = solver(Tables::open(tables()).unwrap(), 16, 0);
    let mut agreed = 0;
    while agreed < 25 {
        let position = random_position(&mut rng, 12, 2..=8);
        let alone = fresh().analyse(&position, &nodes(100_000, true)).unwrap();
        if alone.outcome.is_some() && alone.search.unwrap().nodes > 10_000 {
            let outcome = crowd.analyse(&position, &nodes(1_000_000, true)).unwrap().outcome;
            assert!(outcome.is_none_or(|outcome| Some(outcome) == alone.outcome), "{position}");
            agreed += usize::from(outcome.is_some());
        }
    }
}

#[test]
fn a_search_that_meets_a_damaged_block_gives_an_error_and_keeps_no_wrong_proof() {
    let dir = in_sight(2);
    let mut rng = fastrand::Rng::with_seed(8);
    let mut errors = 0;
    let path = dir.path().join(format!("c{SMALL_COWRIES:02}-s02.values"));
    let mut bytes = std::fs::read(&path).unwrap();
    let late_block = bytes.len() * 9 / 10;
    bytes[late_block] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    let tables = Arc::new(Tables::open(dir.path()).unwrap());
    let mut solver = Solver::new(tables.clone(), &SolverOptions::default().with_threads(2).with_hash_bytes(1 << 20));
    for position in (0..1000).map(|_| random_position(&mut rng, SMALL_COWRIES, 3..=SMALL_SEEDS)) {
        match solver.analyse(&position, &nodes(BUDGET, false)) {
            Ok(analysis) => assert!(analysis.winner().is_none_or(|side| side == true_winner(small_game(), &position))),
            Err(error) => {
                assert!(matches!(&error, TableError::Damaged { reason, .. } if reason.starts_with("block")), "{error}");
                errors += usize::from(tables.analyse(&position).is_ok());
            }
        }
    }
    assert!((10..900).contains(&errors), "{errors} searches met the block");
}

/// Proofs that are dropped and found again can lead in circles. One thread makes that happen the same way each time.
#[test]
fn lines_reach_the_end_when_the_hash_table_drops_proofs() {
    let mut rng = fastrand::Rng::with_seed(6);
    let positions = (0..1500).map(|_| random_position(&mut rng, SMALL_COWRIES, 0..=SMALL_SEEDS));
    assert!(check_proofs(&mut solver(Tables::none(), 1, 0), small_game(), positions, &nodes(BUDGET, false)) > 1400);
}

#[test]
#[ignore = "needs the tables to 3 or 4 seeds in KAURI_TABLES"]
fn full_proofs_match_hidden_tables() {
    let truth = Tables::open(std::env::var_os("KAURI_TABLES").expect("KAURI_TABLES is not set")).unwrap();
    let most = if truth.covers(12, 4) { 4 } else { 3 };
    let mut rng = fastrand::Rng::with_seed(3);
    let positions = (0..3000).map(|_| random_position(&mut rng, 12, 2..=most));
    let proved = check_proofs(
        &mut solver(Tables::open(tables()).unwrap(), 2, 16 << 20),
        &truth,
        positions,
        &nodes(BUDGET, false),
    );
    println!("{proved} of 3000 positions of 2 to {most} seeds proved");
    assert!(proved > 2000);
}

/// Plain search for whether `side` can force a position that `goal` accepts. `goal` gives `None` to play on.
struct Forcing<'a> {
    side: Side,
    goal: &'a dyn Fn(&Position) -> Option<bool>,
    known: HashMap<(Position, u32), bool>,
}

impl Forcing<'_> {
    fn within(&mut self, position: &Position, plies: u32) -> bool {
        if let Some(known) =
            (self.goal)(position).or((plies == 0).then_some(false)).or(self.known.get(&(*position, plies)).copied())
        {
            return known;
        }
        let own = position.to_move() == self.side;
        let forced = position.sowings().any(|(_, sowing)| self.within(&sowing.position, plies - 1) == own) == own;
        self.known.insert((*position, plies), forced);
        forced
    }
}

#[test]
fn the_bound_holds_and_the_advice_lowers_the_measure_of_progress() {
    let truth = small_game();
    let mut rng = fastrand::Rng::with_seed(4);
    let mut quiet_advice = 0;
    for _ in 0..600 {
        let position = random_position(&mut rng, SMALL_COWRIES, 0..=SMALL_SEEDS);
        let analysis = fresh().analyse(&position, &nodes(300_000, false)).unwrap();
        let side = true_winner(truth, &position);
        let decided = |end: &Position| end.winner().map(|winner| winner == side);
        let mut decision = Forcing { side, goal: &decided, known: HashMap::new() };
        assert!(analysis.within.is_none_or(|within| within > 25 || decision.within(&position, within)), "{analysis:?}");
        let next = analysis.moves[0].sowing.position;
        if !analysis.progress || next.seeds_on_board() < position.seeds_on_board() {
            continue;
        }
        let captured = |end: &Position| {
            decided(end).or((end.seeds_on_board() < position.seeds_on_board()).then(|| true_winner(truth, end) == side))
        };
        let mut capture = Forcing { side, goal: &captured, known: HashMap::new() };
        let mut measure = |of: &Position| match (0..=13).find(|&plies| decision.within(of, plies)) {
            Some(plies) => (0, plies),
            None => (1, (0..300).find(|&plies| capture.within(of, plies)).unwrap()),
        };
        assert!(measure(&next) < measure(&position), "{analysis:?}");
        quiet_advice += 1;
    }
    assert!(quiet_advice > 100, "{quiet_advice}");
}

#[test]
fn advice_from_separate_runs_ends_the_game_against_a_defender_who_seeks_repetition() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut converted = 0;
    for (cowries, seeds) in [(SMALL_COWRIES, 0..=SMALL_SEEDS), (12, 5..=20)].into_iter().cycle().take(60) {
        let mut position = random_position(&mut rng, cowries, seeds);
        let Some(outcome) = fresh().analyse(&position, &nodes(5_000, true)).unwrap().outcome else { continue };
        let side = winner(&position, outcome);
        let mut seen = Vec::new();
        while position.winner().is_none() {
            assert!(!seen.contains(&position), "{position} came back");
            seen.push(position);
            let analysis = fresh().analyse(&position, &nodes(100_000, false)).unwrap();
            assert_eq!(analysis.outcome.map(|outcome| winner(&position, outcome)), Some(side));
            let mut next = analysis.moves.iter().map(|m| m.sowing.position);
            let back = next.find(|next| position.to_move() != side && seen.contains(next));
            position = back.unwrap_or(analysis.moves[0].sowing.position);
        }
        assert_eq!(position.winner(), Some(side));
        converted += 1;
    }
    assert!(converted > 25, "{converted}");
}

/// The plies from `position` to the end, if the winner follows `advise` and the loser plays at random.
fn follow(mut position: Position, rng: &mut fastrand::Rng, mut advise: impl FnMut(&Position) -> Analysis) -> u32 {
    let side = position.to_move();
    let mut plies = 0;
    while position.winner().is_none() {
        let next: Vec<Position> = position.sowings().map(|(_, sowing)| sowing.position).collect();
        position = if position.to_move() == side {
            advise(&position).moves[0].sowing.position
        } else {
            next[rng.usize(..next.len())]
        };
        plies += 1;
    }
    assert_eq!(position.winner(), Some(side));
    plies
}

#[test]
fn following_the_advice_takes_no_longer_than_was_promised() {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut followed = [0, 0];
    let limits = nodes(20_000, false);
    let with_tables = || solver(Tables::open(tables()).unwrap(), 1, 4 << 20);
    for round in 0..120 {
        let position = random_position(&mut rng, 12, [2..=5, 5..=20][round % 2].clone());
        let mut kept = fresh();
        let analysis = kept.analyse(&position, &limits).unwrap();
        let Some(within) = analysis.within.filter(|_| analysis.outcome == Some(Outcome::Win)) else { continue };
        assert!(follow(position, &mut rng, |at| kept.analyse(at, &limits).unwrap()) <= within, "{position}");
        followed[usize::from(analysis.quickest)] += 1;
        if analysis.quickest && !with_tables().analyse(&position, &limits).unwrap().via_tables {
            assert!(
                follow(position, &mut rng, |at| with_tables().analyse(at, &limits).unwrap()) <= within,
                "{position}"
            );
        }
    }
    assert!(followed.iter().all(|&count| count > 5), "{followed:?}");
}

#[test]
fn no_proof_disagrees_with_the_baseline() {
    let mut solver = solver(Tables::open(tables()).unwrap(), 2, 16 << 20);
    let mut agreed = 0;
    for entry in json_lines(&data("prover-suite.jsonl")).iter().filter(|entry| entry["outcome"] != "unknown") {
        let analysis =
            solver.analyse(&entry["position"].as_str().unwrap().parse().unwrap(), &nodes(BUDGET, true)).unwrap();
        check_shape(&analysis);
        if let Some(outcome) = analysis.outcome {
            assert_eq!(outcome.name(), entry["outcome"], "{entry}");
            agreed += 1;
        }
    }
    assert!(agreed > 170, "{agreed}");
}

#[test]
fn the_published_games_are_won_early() {
    for (moves, mover, seeds) in [("fDeFb", "North", 59), ("dBeFfBbDaAcBdAcC", "South", 55)] {
        let args =
            ["query", "start", "--time", "600", "--nodes", "200000", "--threads", "1", "--no-book", "--moves", moves];
        let text = run(kauri().args(args), "").exits(0).stdout;
        for part in
            [format!("{mover} to move, {seeds} seeds"), format!("{mover} wins with"), "(proved by search)".into()]
        {
            assert!(text.contains(&part), "{text}");
        }
    }
}

#[test]
fn cheap_moves_are_reported_while_the_position_is_unproved() {
    let analysis = solver(Tables::none(), 1, 32 << 20).analyse(&Position::START, &nodes(4_000_000, false)).unwrap();
    let last = &analysis.moves[5];
    assert_eq!((analysis.outcome, last.played.letter(), last.outcome), (None, 'f', Some(Outcome::Loss)));
}

#[test]
fn proofs_are_kept_between_calls() {
    let position = Position::START.play_line("dBeFfBbDaAcBdAcC").unwrap();
    let mut solver = fresh();
    let mut visited = || solver.analyse(&position, &nodes(1_000_000, true)).unwrap().search.unwrap().nodes;
    let first = visited();
    let second = visited();
    assert!(10 * second < first, "{first} then {second}");
}

#[test]
fn each_limit_stops_the_search_with_an_estimate() {
    let mut by_depth = Limits::default();
    by_depth.depth = Some(5);
    let mut stopped = Limits::default();
    stopped.stop = Some(Arc::new(true.into()));
    let [by_nodes, by_depth, by_time, stopped] =
        [nodes(20_000, false), by_depth, Limits::default().with_time(Duration::from_millis(30)), stopped].map(
            |limits| {
                let analysis = solver(Tables::none(), 2, 1 << 20).analyse(&Position::START, &limits).unwrap();
                check_shape(&analysis);
                assert!(analysis.estimate.is_some());
                analysis.search.unwrap()
            },
        );
    assert!((20_000..21_000).contains(&by_nodes.nodes), "{by_nodes:?}");
    assert_eq!(by_depth.depth, 5);
    assert!(by_time.elapsed >= Duration::from_millis(30));
    assert!(stopped.nodes < 10);
}

#[test]
fn progress_is_reported_while_the_search_runs() {
    let stop = Arc::new(std::sync::atomic::AtomicBool::new(false));
    let mut reports = Vec::new();
    let mut limits = Limits::default();
    limits.stop = Some(stop.clone());
    let mut report = |so_far: &Analysis| {
        check_shape(so_far);
        reports.push(so_far.search.unwrap().nodes);
        stop.store(reports.len() == 2, std::sync::atomic::Ordering::Relaxed);
    };
    fresh().analyse_with_progress(&Position::START, &limits, &mut report).unwrap();
    assert!(reports[0] < reports[1]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_what_is_known() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;
    // Nothing shows when a search has begun, so the signal waits longer each time it comes too early.
    let answer = [200, 1000, 5000, 25_000].into_iter().find_map(|wait| {
        let mut command = kauri();
        command.args(["query", "-", "--json", "--time", "600", "--threads", "1", "--hash", "4MiB", "--no-book"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"start\nstart\n").unwrap();
        std::thread::sleep(Duration::from_millis(wait));
        // SAFETY: `kill` takes no pointers, and the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(child.id() as i32, libc::SIGINT) };
        let lines: Vec<String> = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap).collect();
        let code = child.wait().unwrap().code();
        assert!(lines.is_empty() || (lines.len(), code) == (1, Some(130)), "{lines:?} {code:?}");
        lines.first().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
    });
    let answer = answer.unwrap();
    assert_eq!((answer["outcome"].as_str(), answer["interrupted"].as_bool()), (Some("unknown"), Some(true)));
    assert_eq!(answer["estimate"]["move"], answer["moves"][0]["move"]);
    assert!(answer["search"]["nodes"].as_u64().unwrap() > 0);
}
