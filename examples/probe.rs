//! Plays out a position from the tables: `cargo run --example probe -- DIR [POSITION]`.

use kauri_solver::{Position, Tables};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let tables = Tables::open(args.next().ok_or("usage: probe DIR [POSITION]")?)?;
    let sample = "0:1,0:2,0:0,0:0,1:0,0:0/0:0,0:5,0:2,0:1,0:1,0:0 30-29 s";
    let mut position: Position = args.next().as_deref().unwrap_or(sample).parse()?;

    let probe = tables.probe(&position)?.ok_or("no table covers the position; run kauri build")?;
    println!("{} to move: a {}, with net {:+}", position.to_move(), probe.outcome.name(), probe.value.net);

    while position.winner().is_none() {
        let best = tables.best_move(&position)?.ok_or("a table is missing; run kauri build")?;
        print!("{best} ");
        position = position.try_play(best)?.position;
    }
    println!("\nThe game is decided in {position}");
    Ok(())
}
