//! Whole games between the engine and kauri.

use super::positions::{Mistake, Worst};
use super::share::Share;
use super::{Args, Bench, Halt};
use crate::check::annotated;
use crate::draw::counted;
use crate::engine::think;
use crate::failure::Failure;
use fastrand::Rng;
use kauri_solver::internal::printable;
use kauri_solver::{Game, Position, Side, Verdict};
use serde_json::json;
use std::fs::File;
use std::io::{self, Write};

/// A game this long counts as endless, so the stores stand.
const MAX_PLIES: usize = 600;

/// The file that games are added to.
pub struct Archive {
    file: File,
    name: String,
}

impl Archive {
    pub fn open(args: &Args) -> Result<Archive, Failure> {
        let name = printable(&args.records.to_string_lossy(), 400);
        let file = File::options().append(true).create(true).open(&args.records);
        Ok(Archive { file: file.map_err(|error| Archive::failure(&name, &error))?, name })
    }

    fn failure(name: &str, error: &io::Error) -> Failure {
        Failure::Resource(format!("cannot write {name}: {error}; choose another file with --records"))
    }

    fn save(&mut self, game: &Game) -> Result<(), Failure> {
        self.file.write_all(format!("\n{game}").as_bytes()).map_err(|error| Archive::failure(&self.name, &error))
    }
}

pub struct Match {
    archive: Archive,
    wins: u64,
    losses: u64,
    /// Games cut off at [`MAX_PLIES`], and those of them with level stores.
    endless: u64,
    level: u64,
    thrown: u64,
    unjudged: u64,
    engine_moves: u64,
    lengths: Vec<u64>,
    /// The legal moves of all positions played from.
    choices: u64,
    pub worst: Worst,
}

/// Both games of a pair get the same random moves.
fn opening(args: &Args, index: u32) -> Game {
    let mut random = Rng::with_seed(Rng::with_seed(args.seed).u64(..).wrapping_add((index / 2).into()));
    let mut game = Game::new(Position::START);
    while game.plies.len() < args.opening.into() && game.end().winner().is_none() {
        let moves: Vec<_> = game.end().moves().collect();
        game.play(moves[usize::from(random.u8(..moves.len() as u8))]).expect("the move is legal");
    }
    game.plies.last_mut().into_iter().for_each(|last| last.comments.push("end of the random opening".into()));
    game
}

fn play_out(bench: &mut Bench, args: &Args, game: &mut Game, side: Side) -> Result<(), Halt> {
    bench.client.new_game();
    while game.end().winner().is_none() && game.plies.len() < MAX_PLIES {
        let chosen = if game.end().to_move() == side {
            bench.client.best_move(game)?
        } else {
            let analysis = bench.search(&game.end(), args.own_time)?;
            think::choose(&analysis, &game.positions().collect::<Vec<_>>()).expect("an open game has a move")
        };
        game.play(chosen).expect("both players' moves are legal");
    }
    Ok(())
}

impl Match {
    pub fn new(archive: Archive) -> Match {
        let (wins, losses, endless, level, thrown, unjudged, engine_moves, lengths, choices, worst) =
            Default::default();
        Match { archive, wins, losses, endless, level, thrown, unjudged, engine_moves, lengths, choices, worst }
    }

    pub fn blunders(&self) -> u64 {
        self.thrown
    }

    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    /// Plays, grades and saves one game. One that is cut short is saved too, but not counted.
    pub fn play(&mut self, bench: &mut Bench, args: &Args, index: u32) -> Result<(), Halt> {
        let side = if index.is_multiple_of(2) { Side::South } else { Side::North };
        let mut game = opening(args, index);
        let random_plies = game.plies.len();
        let name = |seat: Side| if seat == side { bench.client.name.clone() } else { "kauri audit".to_owned() };
        let tags = [("Round", (index + 1).to_string()), ("South", name(Side::South)), ("North", name(Side::North))];
        game.tags = tags.map(|(tag, value)| (tag.to_owned(), value)).into();
        let grading = match play_out(bench, args, &mut game, side).and_then(|()| bench.grade(&game)) {
            Ok(grading) => grading,
            Err(halt) => {
                let why = if let Halt::Fault(fault) = &halt { fault.message.as_str() } else { "the audit was stopped" };
                game.tags.push(("Termination".into(), why.into()));
                self.archive.save(&game)?;
                return Err(halt);
            }
        };

        let end = game.end();
        let lead = end.store(side).cmp(&end.store(side.opponent()));
        if end.winner().is_none() {
            self.endless += 1;
            game.tags.push(("Termination".into(), format!("cut off after {MAX_PLIES} plies; the stores stand")));
        }
        match end.winner().map(|winner| winner == side).or(lead.is_ne().then_some(lead.is_gt())) {
            Some(true) => self.wins += 1,
            Some(false) => self.losses += 1,
            None => self.level += 1,
        }
        self.lengths.push(game.plies.len() as u64);
        for (at, (position, grade)) in game.positions().zip(&grading.moves).enumerate() {
            self.choices += position.moves().count() as u64;
            if at < random_plies || position.to_move() != side {
                continue;
            }
            self.engine_moves += 1;
            self.unjudged += u64::from(grade.verdict == Verdict::Unknown);
            if grade.verdict == Verdict::Blunder {
                self.thrown += 1;
                let cost = grade.value_before.zip(grade.value_after).map(|(best, got)| best.net.abs_diff(got.net));
                self.worst.add(Mistake { position, played: grade.played, better: grade.better.clone(), cost });
            }
        }
        Ok(self.archive.save(&annotated(game, &grading))?)
    }

    fn score(&self) -> Share {
        Share { hits: self.wins, trials: self.wins + self.losses }
    }

    /// Wins thrown away a game, plies a game, and legal moves a ply.
    fn means(&self) -> [f64; 3] {
        let (games, plies) = (self.lengths.len() as f64, self.lengths.iter().sum::<u64>() as f64);
        [self.thrown as f64 / games, plies / games, self.choices as f64 / plies]
    }

    pub fn json(&self) -> serde_json::Value {
        let [thrown_per_game, mean, branching] = self.means();
        json!({
            "games": self.lengths.len(), "wins": self.wins, "losses": self.losses, "level": self.level,
            "endless": self.endless, "score": self.score().fraction(), "interval": self.score().interval(),
            "thrown": self.thrown, "thrown_per_game": thrown_per_game,
            "moves": self.engine_moves, "unknown": self.unjudged,
            "length": {"mean": mean, "min": self.lengths.iter().min(), "max": self.lengths.iter().max()},
            "branching": branching, "records": self.archive.name, "mistakes": self.worst.json(),
        })
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let [thrown_per_game, mean, branching] = self.means();
        let (shortest, longest) = (self.lengths.iter().min().unwrap_or(&0), self.lengths.iter().max().unwrap_or(&0));
        writeln!(out, "Score against kauri  {}–{}, {} at 95% confidence", self.wins, self.losses, self.score())?;
        writeln!(out, "Wins thrown away     {}, {thrown_per_game:.2} a game", self.thrown)?;
        writeln!(out, "Not judged           {} of its {}", self.unjudged, counted(self.engine_moves, "move", "moves"))?;
        writeln!(out, "Game length          {mean:.1} plies on average, range {shortest}–{longest}")?;
        writeln!(out, "Branching            {branching:.2} legal moves a ply")?;
        if self.endless > 0 {
            let games = counted(self.endless, "game", "games");
            writeln!(
                out,
                "Cut off              {games} at {MAX_PLIES} plies, scored by the stores; {} level",
                self.level
            )?;
        }
        writeln!(
            out,
            "Records              {} added to {}",
            counted(self.lengths.len() as u64, "game", "games"),
            self.archive.name
        )
    }
}
