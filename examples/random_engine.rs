//! A minimal UGI engine that plays random moves: a template for your own. Replace [`choose`].
//!
//! ```text
//! cargo build --release --example random_engine
//! kauri audit --engine target/release/examples/random_engine
//! ```

use kauri_solver::{Move, Position, Side};
use std::error::Error;

/// The move to play. A real engine reads its limits from the words after `go`.
fn choose(position: &Position, _limits: &[&str], random: &mut fastrand::Rng) -> Option<Move> {
    random.choice(position.moves().collect::<Vec<_>>())
}

/// The words after `position`. Passes are automatic and never appear among the moves.
fn set_up(words: &[&str]) -> Result<Position, Box<dyn Error>> {
    let mut parts = words.split(|&word| word == "moves");
    let start = match parts.next() {
        Some(["fen", fen @ ..]) => fen.join(" ").parse()?,
        _ => Position::START,
    };
    Ok(start.play_line(&parts.next().unwrap_or_default().join(" "))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut position = Position::START;
    let mut random = fastrand::Rng::with_seed(1);
    // `println!` flushes at the end of each line. In another language, flush after every answer.
    for line in std::io::stdin().lines() {
        match line?.split_whitespace().collect::<Vec<_>>()[..] {
            ["ugi"] => println!("id name Random\nid author the kauri project\nugiok"),
            ["isready"] => println!("readyok"),
            ["position", ref words @ ..] => position = set_up(words)?,
            ["go", ref limits @ ..] => match choose(&position, limits, &mut random) {
                Some(chosen) => println!("bestmove {chosen}"),
                None => println!("bestmove 0000"),
            },
            ["query", "p1turn"] => println!("response {}", position.to_move() == Side::South),
            ["query", "gameover"] => println!("response {}", position.winner().is_some()),
            ["query", "result"] => match position.winner() {
                Some(Side::South) => println!("response p1win"),
                Some(Side::North) => println!("response p2win"),
                None => println!("response none"),
            },
            ["quit"] => break,
            _ => {}
        }
    }
    Ok(())
}
