//! Nets, costs and the proofs of margins, against tables that the search cannot see.

mod common;
#[path = "common/small_game.rs"]
mod small;

use common::{data, json_lines, kauri, run, tables};
use kauri_solver::{Bounded, Game, Limits, Outcome, Position, Side, Solver, SolverOptions, Tables, Verdict, Work};
use serde_json::{Value, json};
use small::{SMALL_COWRIES, SMALL_SEEDS, in_sight, random_position, small_game};

const BUDGET: u64 = 100_000;
const TWO_SEEDS: &str = "0:1,0:1,0:0,0:0,0:2,0:1/0:1,2:0,0:0,0:1,0:3,0:2 29-29 s";
/// North wins by far, after few nodes.
const LOPSIDED: &str = "fDeFb";

fn options() -> SolverOptions {
    SolverOptions::default().with_threads(1).with_hash_bytes(1 << 20).with_book(false)
}

fn true_net(position: &Position) -> i8 {
    small_game().value(position).unwrap().unwrap().net
}

fn true_move_nets(position: &Position) -> Vec<(char, i8)> {
    let moves = small_game().analyse(position).unwrap().moves;
    moves.iter().map(|m| (m.played.letter(), m.value.unwrap().net)).collect()
}

fn true_move_net(position: &Position, letter: char) -> i8 {
    true_move_nets(position).into_iter().find(|&(played, _)| played == letter).unwrap().1
}

#[track_caller]
fn assert_holds(bounds: Bounded, truth: i8, position: &Position) {
    assert!((bounds.low..=bounds.high).contains(&truth), "{position}: {bounds:?} excludes {truth}");
    let between = f64::from(bounds.low)..=f64::from(bounds.high);
    assert_eq!(bounds.estimate().is_some_and(|guess| between.contains(&guess)), bounds.low < bounds.high);
}

fn answer(args: &[&str]) -> Value {
    run(kauri().args(args).arg("--json"), "").exits(0).json().remove(0)
}

#[test]
fn no_bound_of_a_position_or_a_move_excludes_the_hidden_value() {
    let dir = in_sight(1);
    let mut rng = fastrand::Rng::with_seed(9);
    let mut solver = Solver::new(Tables::open(dir.path()).unwrap().into(), &options());
    let mut complete = 0;
    let mut counted = 0;
    for round in 0..900 {
        let position = random_position(&mut rng, SMALL_COWRIES, 0..=SMALL_SEEDS);
        // An odd number of seeds in all, and a game that is decided, have margins too.
        let stores = [[position.store(Side::South), position.store(Side::North)], [1, 0], [9, 0]][round % 3];
        let position = Position::from_board(position.board(), stores, position.to_move());
        let budget = [0, 30, BUDGET][round / 3 % 3];
        let analysis = solver.analyse(&position, &Limits::default().with_nodes(budget).with_margin(true)).unwrap();
        let truth = small_game().analyse(&position).unwrap();
        let (low, high) = analysis.net_bounds.unwrap();
        assert!((low..=high).contains(&true_net(&position)), "{position}: {low} to {high}");
        assert_eq!(analysis.net_estimate.is_some(), low < high);
        for m in &analysis.moves {
            let hidden = truth.moves.iter().find(|hidden| hidden.played == m.played).unwrap();
            assert_holds(m.net.unwrap(), hidden.value.unwrap().net, &position);
            assert_holds(m.cost.unwrap(), true_net(&position) - hidden.value.unwrap().net, &position);
            assert!(m.outcome.is_none() || m.outcome == hidden.outcome, "{position}");
            assert!(m.replies.is_none() || m.replies == hidden.replies, "{position}");
            counted += usize::from(m.replies.is_some() && m.value.is_none());
        }
        complete += usize::from(budget == BUDGET && analysis.moves.iter().all(|m| m.cost.unwrap().exact().is_some()));
    }
    assert!(complete > 280 && counted > 50, "{complete} of 300; {counted}");
}

#[test]
fn no_cost_of_a_game_excludes_the_hidden_one() {
    let dir = in_sight(1);
    let mut rng = fastrand::Rng::with_seed(4);
    let mut solver = Solver::new(Tables::open(dir.path()).unwrap().into(), &options());
    let mut proved_costs = 0;
    for round in 0..120 {
        let mut game = Game::new(random_position(&mut rng, SMALL_COWRIES, 3..=SMALL_SEEDS));
        while let Some(played) = rng.choice(game.end().moves().collect::<Vec<_>>()).filter(|_| game.plies.len() < 12) {
            game.play(played).unwrap();
        }
        let limits = Limits::default().with_nodes([0, 100, BUDGET][round % 3]);
        let grading = solver.grade(&game, &limits, &mut |_, _| {}).unwrap();
        for (position, grade) in game.positions().zip(&grading.moves) {
            let net = true_move_net(&position, grade.played.letter());
            assert_holds(grade.move_cost.net, net, &position);
            assert_holds(grade.move_cost.seeds, true_net(&position) - net, &position);
            assert!(grade.move_cost.cheaper.iter().all(|other| true_move_net(&position, other.letter()) > net));
            assert!(!grade.likely_blunder || grade.verdict == Verdict::Unknown);
            proved_costs += usize::from(grade.value_before.is_none() && grade.cost() > Some(0));
        }
        let costs = grading.costs(Side::South);
        let south = grading.moves.iter().filter(|grade| grade.played.side() == Side::South);
        assert_eq!(costs.proved_moves + costs.estimated_moves, south.count() as u64);
    }
    assert!(proved_costs > 30, "{proved_costs}");
}

#[test]
fn no_bound_of_the_real_game_excludes_the_reference_answers() {
    let mut solver = Solver::new(Tables::open(tables()).unwrap().into(), &options());
    let answers = json_lines(&data("table-answers.jsonl"));
    let mut exact = 0;
    for expected in answers.iter().filter(|answer| answer["seeds"].as_u64() > Some(1)).step_by(5) {
        let position: Position = expected["position"].as_str().unwrap().parse().unwrap();
        let analysis = solver.analyse(&position, &Limits::default().with_nodes(20_000).with_margin(true)).unwrap();
        let net = |answer: &Value| answer["net"].as_i64().unwrap() as i8;
        for m in &analysis.moves {
            let mut moves = expected["moves"].as_array().unwrap().iter();
            let own = net(moves.find(|other| other["move"] == m.played.to_string()).unwrap());
            assert_holds(m.net.unwrap(), own, &position);
            assert_holds(m.cost.unwrap(), net(expected) - own, &position);
            exact += usize::from(m.cost.unwrap().exact().is_some());
        }
    }
    assert!(exact > 100, "{exact}");
}

#[test]
fn of_equal_losses_the_first_leaves_the_fewest_winning_replies() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut decided_by_replies = 0;
    for _ in 0..3000 {
        let position = random_position(&mut rng, SMALL_COWRIES, 0..=SMALL_SEEDS);
        let analysis = small_game().analyse(&position).unwrap();
        for m in analysis.moves.iter().filter(|m| m.replies.is_some()) {
            let next = small_game().analyse(&m.sowing.position).unwrap();
            let replies = m.replies.unwrap();
            assert_eq!(
                [replies.winning, replies.all].map(usize::from),
                [next.moves_with(Outcome::Win).count(), next.moves.len()]
            );
        }
        for pair in analysis.moves.windows(2).filter(|_| analysis.outcome == Some(Outcome::Loss)) {
            let is_equal = pair[0].value == pair[1].value && pair[0].within == pair[1].within;
            let replies = pair[0].replies.zip(pair[1].replies);
            if let Some((first, second)) = replies.filter(|_| is_equal && !pair[0].value.unwrap().is_favourable()) {
                assert!(first.winning <= second.winning, "{position}");
                decided_by_replies += usize::from(pair[0].distance < pair[1].distance);
            }
        }
    }
    assert!(decided_by_replies > 5, "{decided_by_replies}");
}

#[test]
fn the_margin_is_in_the_answer_only_when_asked_for() {
    let plain = answer(&["query", TWO_SEEDS, "--time", "600", "--nodes", "300000"]);
    assert!(plain.get("net_low").is_none() && plain["net"].is_null() && plain["moves"][0].get("cost_low").is_none());
    let flags = ["query", TWO_SEEDS, "--time", "600", "--nodes", "300000", "--margin"];
    let asked = answer(&flags);
    let best = &asked["moves"][0];
    assert_eq!(
        json!([asked["net_low"], asked["net_high"], asked["net"], asked["net_estimate"]]),
        json!([2, 2, 2, null])
    );
    assert_eq!(
        json!([best["net"], best["cost_low"], best["cost_high"], best["cost_estimate"]]),
        json!([2, 0, 0, null])
    );
    assert!(run(kauri().args(flags), "").stdout.contains("South's net is +2 (proved by search): 31–29"));

    let unsearched = answer(&["query", "start", "--no-book", "--time", "0", "--margin"]);
    assert_eq!(json!([unsearched["net_low"], unsearched["net_high"], unsearched["net"]]), json!([-60, 60, null]));
    assert!(unsearched["net_estimate"].is_f64() && unsearched["moves"][5]["cost_estimate"].as_f64() > Some(4.0));
}

#[test]
fn a_lost_game_still_shows_its_costly_moves_and_guesses_make_no_verdict() {
    let record = "1. f D 2. e F 3. b";
    let check =
        |flags: &[&str]| run(kauri().args(["check", "-", "--strict", "--threads=1", "--time=600"]).args(flags), record);
    let game = check(&["--nodes=200000", "--json"]).exits(0).json().remove(0);
    let first = &game["moves"][0];
    assert!(first["verdict"] == "sound" && first["cost_estimate"].as_f64().or(first["cost_low"].as_f64()) > Some(10.0));
    assert_eq!(game["costliest"][0], 1);
    let annotated = check(&["--nodes=200000", "--annotate"]).exits(0).stdout;
    assert!(annotated.contains("seeds of margin") && !annotated.contains('?'), "{annotated}");

    let guessed =
        run(kauri().args(["check", "-", "--strict", "--no-book", "--time=0", "--json"]), "1. e F 2. f").exits(0);
    let moves = guessed.json().remove(0)["moves"].take();
    assert!(moves.as_array().unwrap().iter().all(|m| m["verdict"] == "unknown" && m["cost_low"] == 0));
}

#[test]
fn solving_gives_the_hidden_net() {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..25 {
        let position = random_position(&mut rng, SMALL_COWRIES, 1..=SMALL_SEEDS);
        let mut work = Work::new(Tables::none().into(), &options());
        let analysis = work.solve(&position, &Limits::default().with_margin(true), &mut |_| {}).unwrap();
        assert_eq!(analysis.net_bounds, Some((true_net(&position), true_net(&position))), "{position}");
        assert_eq!(analysis.outcome, small_game().analyse(&position).unwrap().outcome, "{position}");
    }
}

#[test]
fn a_margin_is_kept_in_the_work_directory_and_the_checker_accepts_both_bounds() {
    let dir = tempfile::tempdir().unwrap();
    let solve = |flags: &[&str]| {
        let mut command = kauri();
        command.args(["solve", "start", "--moves", LOPSIDED, "--margin", "--no-book", "--json", "--memory=64MiB"]);
        run(command.arg("--work").arg(dir.path()).args(flags), "")
    };
    assert!(solve(&["--time", "0"]).exits(0).stderr.contains("not proved yet"));
    let solved = solve(&[]).exits(0).json().remove(0);
    assert_eq!(
        [&solved["source"], &solved["outcome"], &solved["net_low"]],
        [&"search".into(), &"win".into(), &solved["net_high"]]
    );
    let kept = solve(&["--time", "0"]).exits(0).json().remove(0);
    assert_eq!([&kept["source"], &kept["net"]], [&"work".into(), &solved["net"]]);

    let certificate = solve(&["--certificate", "-"]).exits(0).stdout;
    let verdict = run(kauri().args(["verify", "--json", "--certificate", "-"]), &certificate).exits(0).json().remove(0);
    assert_eq!(
        [&verdict["winner"], &verdict["net_low"], &verdict["net_high"]],
        [&"north".into(), &solved["net"], &solved["net"]]
    );
    let net = solved["net"].as_i64().unwrap();
    let lead = i64::from(Position::START.play_line(LOPSIDED).unwrap().lead());
    for (side, margin) in [("north", lead + net), ("south", -lead - net)] {
        let greedy = certificate.replace(&format!(" {side} {margin:+} "), &format!(" {side} {:+} ", margin + 2));
        assert!(greedy != certificate && kauri_checker::check(greedy.as_bytes()).is_err());
    }
}

#[test]
fn the_book_gives_the_margin_of_the_game_with_no_search() {
    for command in ["query", "solve"] {
        let found = answer(&[command, "start", "--margin", "--no-tables", "--time", "0"]);
        assert_eq!((&found["net_low"], &found["net_high"]), (&json!(-2), &json!(-2)), "{command}");
        assert_eq!((&found["source"], &found["moves"][0]["move"]), (&json!("book"), &json!("d")), "{command}");
    }
}

#[test]
fn the_book_gives_the_exact_net_and_cost_of_every_first_move() {
    let found = answer(&["query", "start", "--margin", "--no-tables", "--time", "0"]);
    let column =
        |field: &str| Value::from_iter(found["moves"].as_array().unwrap().iter().map(|row| row[field].clone()));
    assert_eq!(column("move"), json!(["d", "a", "b", "c", "e", "f"]));
    assert_eq!(column("net"), json!([-2, -8, -16, -16, -34, -46]));
    assert_eq!(column("cost_low"), json!([0, 6, 14, 14, 32, 44]));
    assert_eq!(column("cost_high"), column("cost_low"));
}

#[test]
fn stored_work_and_certificates_of_margins_open_whole() {
    let dir = tempfile::tempdir().unwrap();
    let stored = common::files(&data("margin-work-v1"));
    stored.iter().for_each(|(name, bytes)| std::fs::write(dir.path().join(name), bytes).unwrap());
    let solve = ["solve", "start", "--moves", LOPSIDED, "--margin", "--no-book", "--time", "0", "--json", "--work"];
    let kept = run(kauri().args(solve).arg(dir.path()), "").exits(0).json().remove(0);
    assert_eq!([&kept["source"], &kept["net"]], [&json!("work"), &json!(55)]);

    let verify = ["verify", "--json", "--certificate"];
    let verdict = run(kauri().args(verify).arg(data("certificate-v2/proof.txt")), "").exits(0).json().remove(0);
    assert_eq!([&verdict["net_low"], &verdict["net_high"]], [52, 52]);
}

#[test]
fn lines_that_disagree_at_two_leads_are_named() {
    let dir = tempfile::tempdir().unwrap();
    let mut text = "kauri-margin 1\n".to_owned();
    for (handicap, finding) in [("+3", "- south a 9"), ("+5", "- north - 9")] {
        let from = format!("{} handicap {handicap}", Position::START);
        for line in [&format!("from {from}"), finding] {
            text += &format!("{line} {:08x}\n", crc32fast::hash(format!("{from} {line}").as_bytes()));
        }
    }
    std::fs::write(dir.path().join("margin-proved.txt"), text).unwrap();
    let refused = run(kauri().args(["solve", "start", "--margin", "--no-book", "--work"]).arg(dir.path()), "").exits(3);
    assert!(refused.stderr.contains("margin-proved.txt is damaged: one of lines 3, 5"), "{refused:?}");
}

#[test]
fn a_claim_of_a_margin_holds_just_as_far_as_the_stores_reach() {
    let check = |version: u8, claims: &[&str]| {
        let position = "0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s";
        let lines: String = claims.iter().map(|claim| format!("{position} {claim}\n")).collect();
        let theorem = kauri_checker::check(format!("kauri-certificate {version}\n{lines}end\n").as_bytes()).ok()?;
        theorem.net.map(|net| (theorem.winner, net.low, net.high))
    };
    assert_eq!(check(2, &["south +2 f"]), Some((Some("south"), 0, 4)));
    assert_eq!(check(2, &["south -2 -", "north -6 -"]), Some((None, -4, 4)));
    // A claim rests on an earlier one of the same margin or more, and not of less.
    assert_eq!(check(2, &["south +2 f", "south +0 -"]), Some((Some("south"), 0, 4)));
    for false_claims in
        [&["south +2 f", "south +4 -"][..], &["south +4 f"], &["south +1 f"], &["south 2 f"], &["south f"]]
    {
        assert_eq!(check(2, false_claims), None, "{false_claims:?}");
    }
    assert_eq!(check(1, &["south +2 f"]), None);
}
