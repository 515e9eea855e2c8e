//! The levels against each other, and against a player who takes the most seeds within two plies.

use fastrand::Rng;
use kauri_analysis::best_pits;
use kauri_prover::Node;
use kauri_solver::audit::Match;
use kauri_solver::{Level, Move, Opponent, Position};

const GAMES: u32 = 500;

type Player = Box<dyn FnMut(&Position) -> Option<Move>>;

fn level(number: u8) -> Player {
    let mut opponent = Opponent::new(Level::new(number).unwrap(), number.into());
    Box::new(move |position| opponent.choose(position))
}

fn greedy() -> Player {
    let mut rng = Rng::with_seed(0);
    Box::new(move |position| Move::new(position.to_move(), rng.choice(best_pits(&Node::new(position), 2))?.into()))
}

/// The percentage of games from the start that `first` wins. The sides change, and a game that is cut off goes by the stores.
fn score(mut first: Player, mut second: Player) -> f64 {
    let mut wins = 0;
    for index in 0..GAMES {
        let (mut game, side) = Match::opening(0, index, 0);
        while game.end().winner().is_none() && game.plies.len() < Match::MAX_PLIES {
            let player = if game.end().to_move() == side { &mut first } else { &mut second };
            game.play(player(&game.end()).unwrap()).unwrap();
        }
        let end = game.end();
        wins += u32::from(end.winner().map_or(end.store(side) > end.store(side.opponent()), |winner| winner == side));
    }
    f64::from(100 * wins) / f64::from(GAMES)
}

fn main() {
    println!("of {GAMES} games each\nlevel  wins against the one below  losses to two plies of greed");
    for number in Level::NUMBERS {
        let against_lower =
            if number > 1 { format!("{:.1}%", score(level(number), level(number - 1))) } else { String::new() };
        println!("{number:5}  {against_lower:>26}  {:27.1}%", score(greedy(), level(number)));
    }
}
