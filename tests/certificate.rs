//! The checker, on valid proofs, damaged ones and hostile ones.

mod common;

use common::{data, kauri, run};
use kauri_checker::{Error, check};
use kauri_solver::{Position, Side};
use std::collections::{HashMap, HashSet};
use std::io::{BufReader, Read};

fn example(name: &str) -> Vec<u8> {
    std::fs::read(data("certificates").join(name)).unwrap()
}

fn reason(text: impl AsRef<[u8]>) -> String {
    check(text.as_ref()).unwrap_err().to_string()
}

#[test]
fn the_verdicts_are_those_of_a_separate_checker() {
    let expected: HashMap<String, serde_json::Value> = serde_json::from_slice(&example("expected.json")).unwrap();
    assert!(expected.len() > 15);
    for (name, expected) in expected {
        let checked =
            run(kauri().args(["verify", "--json", "--certificate"]).arg(data("certificates").join(&name)), "");
        let verdict = checked.exits(if expected["valid"] == true { 0 } else { 1 }).json().remove(0);
        for field in ["valid", "position", "winner"] {
            assert_eq!(verdict[field], expected[field], "{name}: {verdict}");
        }
        assert_eq!(
            verdict["error"].as_str().is_some_and(|error| error.starts_with("line ")),
            expected["valid"] == false
        );
    }
}

/// The format's rules by plain recursion, on the solver's own positions.
fn is_valid(text: &str) -> Option<()> {
    fn walk(
        at: Position,
        winner: Side,
        done: &mut HashSet<(Position, Side)>,
        path: &mut Vec<Position>,
        letters: &mut std::str::Chars,
    ) -> Option<()> {
        if let Some(side) = at.winner() {
            return (side == winner).then_some(());
        } else if done.contains(&(at, winner)) {
            return Some(());
        } else if path.contains(&at) {
            return None;
        }
        path.push(at);
        match at.to_move() == winner {
            true => walk(
                at.try_play(kauri_solver::Move::from_letter(letters.next()?)?).ok()?.position,
                winner,
                done,
                path,
                letters,
            )?,
            false => at.sowings().try_for_each(|(_, sowing)| walk(sowing.position, winner, done, path, letters))?,
        }
        done.insert((path.pop()?, winner));
        Some(())
    }
    let mut claimed = HashSet::new();
    for claim in text.strip_prefix("kauri-certificate 1\n")?.strip_suffix("\nend\n")?.split('\n') {
        let [moves, winner, written] = claim.rsplitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
        let position =
            written.parse::<Position>().ok().filter(|position| position.to_string() == written && !moves.is_empty())?;
        let winner = [Side::South, Side::North].into_iter().find(|side| side.name() == winner)?;
        let mut letters = if moves == "-" { "" } else { moves }.chars();
        walk(position, winner, &mut claimed.clone(), &mut Vec::new(), &mut letters)
            .filter(|()| letters.next().is_none())?;
        claimed.insert((position, winner));
    }
    Some(())
}

#[test]
fn a_changed_proof_is_rejected_unless_it_is_still_a_proof() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut rejected = 0;
    let small = ["one-move.txt", "decided.txt", "middle-game.txt", "middle-game-in-parts.txt", "tie-break.txt"]
        .map(|name| (name, 4000));
    for (name, rounds) in small.into_iter().chain([("first-move-f.txt", 40)]) {
        let valid = example(name);
        assert!(is_valid(str::from_utf8(&valid).unwrap()).is_some());
        for _ in 0..rounds {
            let mut text = valid.clone();
            let at = rng.usize(..valid.len() - 1);
            let byte = *rng.choice(b"abcdefABCDEF0123 -\nns\r").unwrap();
            match rng.u8(..6) {
                0 => text.insert(at, byte),
                1 => drop(text.remove(at)),
                2 => text.truncate(at + 1),
                3 => text.swap(at, rng.usize(at..valid.len().min(at + 5))),
                _ => text[at] = byte,
            }
            let text = String::from_utf8(text).unwrap();
            assert_eq!(check(text.as_bytes()).is_ok(), is_valid(&text).is_some(), "{text}");
            rejected += usize::from(check(text.as_bytes()).is_err());
        }
    }
    assert!(rejected > 18_000, "{rejected}");
}

#[test]
fn a_strategy_that_allows_a_cycle_is_invalid() {
    // The walk takes the loser's first move first. Random play from both ends of that soon comes back to itself.
    let mut rng = fastrand::Rng::with_seed(2);
    let start = "0:1,0:1,0:1,0:1,0:1,0:1/0:1,0:1,0:1,0:1,0:1,0:1 30-30 s";
    let (letters, repeated) = std::iter::repeat_with(|| {
        let mut at = start.parse::<Position>().unwrap();
        let mut path = HashSet::new();
        let mut letters = String::new();
        while at.winner().is_none() && path.insert(at) {
            let moves: Vec<_> = at.sowings().collect();
            let (played, sowing) = moves[if at.to_move() == Side::South { rng.usize(..moves.len()) } else { 0 }];
            letters.extend((at.to_move() == Side::South).then(|| played.letter()));
            at = sowing.position;
        }
        at.winner().is_none().then_some((letters, at))
    })
    .flatten()
    .next()
    .unwrap();
    let text = format!("kauri-certificate 1\n{start} south {letters}\nend\n");
    assert_eq!(reason(text), format!("line 2: the moves allow a cycle through {repeated}"));
}

#[test]
fn a_pass_is_part_of_the_move_before_it() {
    let claim = |claim: &str| format!("kauri-certificate 1\n{claim}\nend\n");
    // North has no cowrie until South's third move takes the last seeds.
    assert!(check(claim("0:0,0:0,0:0,0:1,0:0,0:11/0:0,0:0,0:0,0:0,0:0,2:0 29-29 s south def").as_bytes()).is_ok());
    let board = "0:0,0:0,0:0,0:1,0:0,0:11/0:0,0:0,0:0,0:0,0:0,2:0 29-29";
    assert!(reason(claim(&format!("{board} s south de"))).contains("no move is given"));
    assert!(reason(claim(&format!("{board} n south def"))).contains("has to pass"));
    // A loser who moves three times in a row needs no letter for them.
    assert!(reason(claim(&format!("{board} s north -"))).contains("south has won"));
}

#[test]
fn endless_and_broken_input_gets_a_verdict() {
    let start = "kauri-certificate 1\n0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s south f";
    for (length, byte) in [(0, b'k'), (0, 0), (20, b'9'), (20, b' '), (start.len(), b'f'), (start.len(), b'\n')] {
        let endless = BufReader::new(start.as_bytes()[..length].chain(std::io::repeat(byte)));
        let verdict = check(endless);
        assert!(if byte == 0 {
            matches!(verdict, Err(Error::Foreign))
        } else {
            matches!(verdict, Err(Error::Invalid { .. }))
        });
    }
    assert!(reason(format!("{start}\r\nend\r\n")).contains("carriage return"));
    assert!(reason(format!("{start}\nend\nend\n")).contains("after the line"));

    let dir = tempfile::tempdir().unwrap();
    let packed = zstd::encode_all(&example("first-move-f.txt")[..], 3).unwrap();
    for (length, code) in [(packed.len(), 0), (packed.len() - 1, 3), (100, 3), (0, 1)] {
        std::fs::write(dir.path().join("f.zst"), &packed[..length]).unwrap();
        run(kauri().args(["verify", "--certificate"]).arg(dir.path().join("f.zst")), "").exits(code);
    }
    assert!(
        run(kauri().args(["verify", "--certificate", "no such file"]), "").exits(2).stderr.contains("no such file")
    );
}

#[test]
fn only_a_fault_in_the_proof_is_invalid() {
    let proof = example("first-move-f.txt");
    let mut encoder = zstd::Encoder::new(Vec::new(), 3).unwrap();
    encoder.window_log(30).unwrap();
    encoder.include_checksum(true).unwrap();
    std::io::Write::write_all(&mut encoder, &proof).unwrap();
    let long_window = encoder.finish().unwrap();
    let mut flipped = long_window.clone();
    flipped[long_window.len() / 2] ^= 1;
    let false_proof = zstd::encode_all(&example("illegal-move.txt")[..], 3).unwrap();
    let gzip = b"\x1f\x8b\x08\0".to_vec();
    let later = b"kauri-certificate 3\n".to_vec();

    let dir = tempfile::tempdir().unwrap();
    for (bytes, code) in [(proof, 0), (long_window, 0), (false_proof, 1), (gzip, 2), (later, 2), (flipped, 3)] {
        for name in ["proof.txt", "proof.zst", "-"] {
            std::fs::write(dir.path().join(name), &bytes).unwrap();
            let ran = run(kauri().current_dir(&dir).args(["verify", "--certificate", name]), &bytes).exits(code);
            assert_eq!(ran.stdout.contains("Invalid"), code == 1, "{ran:?}");
        }
    }
}
