//! The lines of the Universal Game Interface, in both directions.
//!
//! This file uses nothing else of the program, so that the fuzz target can include it.

use kauri_solver::printable;
use kauri_solver::{Position, Side};
use std::time::Duration;

/// The longest line of either direction, in bytes. A game of 170 plies needs under 500.
pub const MAX_LINE: usize = 1 << 20;
/// Longer times are cut to this, so that sums and deadlines cannot overflow.
const MAX_MILLISECONDS: u64 = 366 * 86_400_000;

/// The limits of one search. The clocks are South's, then North's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Go {
    pub clocks: [Option<Duration>; 2],
    pub increments: [Duration; 2],
    pub moves_to_go: Option<u32>,
    pub move_time: Option<Duration>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub infinite: bool,
    /// What could not be read; a move is owed all the same.
    pub complaint: Option<String>,
}

/// Why a `position` command gives no game.
#[derive(Clone, Debug, PartialEq)]
pub struct BadGame {
    pub cause: String,
    /// The position in which an illegal move was made, if that is the cause.
    pub last: Option<Position>,
}

impl From<String> for BadGame {
    fn from(cause: String) -> BadGame {
        BadGame { cause, last: None }
    }
}

/// What a client tells an engine.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Ugi,
    IsReady,
    NewGame,
    /// The name is in lower case.
    SetOption {
        name: String,
        value: String,
    },
    /// The positions of the game so far, or why there are none.
    Position(Result<Vec<Position>, BadGame>),
    Go(Go),
    Stop,
    Query(String),
    Quit,
    Invalid(String),
}

/// The first word and the rest.
fn split(text: &str) -> (&str, &str) {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Whether the player who is not to move could not have moved.
fn has_passed(position: &Position) -> bool {
    let other = 6 * position.to_move().opponent() as usize;
    position.seeds_on_board() > 0 && position.cowries()[other..other + 6] == [0; 6]
}

fn game(text: &str, reduced: bool) -> Result<Vec<Position>, BadGame> {
    let (setup, moves) = text.split_once("moves").unwrap_or((text, ""));
    let mut position = match split(setup) {
        ("startpos", "") | ("fen", "startpos") => Position::START,
        ("fen", fen) => Position::read(fen, reduced).map_err(|error| error.to_string())?.0,
        _ => return Err("expected \"startpos\" or \"fen POSITION\", then \"moves\"".to_owned().into()),
    };
    let mut game = vec![position];
    for word in moves.split_whitespace() {
        // A pass is automatic, but a client that writes it out is understood.
        if ["pass", "0000"].contains(&word) && has_passed(&position) {
            continue;
        }
        let illegal = |why: String| BadGame { cause: format!("ply {}: {why}", game.len()), last: Some(position) };
        let played = word.parse().map_err(|_| illegal(format!("\"{}\" is not a pit", printable(word, 24))))?;
        position = position.try_play(played).map_err(|reason| illegal(reason.to_string()))?.position;
        game.push(position);
    }
    Ok(game)
}

fn go(text: &str) -> Go {
    let mut go = Go::default();
    let mut words = text.split_whitespace().peekable();
    while let Some(word) = words.next() {
        // A clock that has run out may be given as negative.
        let count = words.next_if(|next| next.parse::<i128>().is_ok()).and_then(|next| next.parse::<i128>().ok());
        let count = count.map(|count| count.clamp(0, u64::MAX.into()) as u64);
        let time = count.map(|count| Duration::from_millis(count.min(MAX_MILLISECONDS)));
        let small = count.map(|count| count.clamp(1, 1000) as u32);
        match (word, time) {
            ("infinite", _) => go.infinite = true,
            ("p1time" | "wtime", Some(_)) => go.clocks[0] = time,
            ("p2time" | "btime", Some(_)) => go.clocks[1] = time,
            ("p1inc" | "winc", Some(time)) => go.increments[0] = time,
            ("p2inc" | "binc", Some(time)) => go.increments[1] = time,
            ("movestogo", Some(_)) => go.moves_to_go = small,
            ("movetime", Some(_)) => go.move_time = time,
            ("depth", Some(_)) => go.depth = small,
            ("nodes", Some(_)) => go.nodes = count,
            _ => go.complaint = Some(format!("go: \"{}\" is not a limit with a whole number", printable(word, 24))),
        }
    }
    go
}

impl Go {
    /// The time to spend, keeping `overhead` back for the pipes. `None` if only depth, nodes or `stop` end the search.
    pub fn budget(&self, mover: Side, overhead: Duration) -> Option<Duration> {
        let side = usize::from(mover == Side::North);
        let from_clock = self.clocks[side].map(|clock| {
            let share = clock / self.moves_to_go.unwrap_or(16) + self.increments[side] * 3 / 4;
            share.min(clock.saturating_sub(overhead) / 2)
        });
        let fixed = self.move_time.map(|time| time.saturating_sub(overhead).max(time / 2));
        let unlimited = !self.infinite && self.depth.is_none() && self.nodes.is_none();
        let budget = fixed.into_iter().chain(from_clock).min().or(unlimited.then_some(Duration::from_secs(1)));
        // Zero would mean no search at all.
        budget.filter(|_| !self.infinite).map(|time| time.max(Duration::from_micros(200)))
    }
}

impl Command {
    /// `None` for a blank line. `reduced` allows positions of smaller games.
    pub fn parse(line: &str, reduced: bool) -> Option<Command> {
        let (word, rest) = split(line);
        Some(match word {
            "" => return None,
            "ugi" => Command::Ugi,
            "isready" => Command::IsReady,
            "uginewgame" => Command::NewGame,
            "position" => Command::Position(game(rest, reduced)),
            "go" => Command::Go(go(rest)),
            "stop" => Command::Stop,
            "query" => Command::Query(rest.to_owned()),
            "quit" => Command::Quit,
            "setoption" => match (split(rest), split(split(split(rest).1).1)) {
                (("name", named), ("value", value)) => {
                    Command::SetOption { name: split(named).0.to_lowercase(), value: value.to_owned() }
                }
                _ => Command::Invalid("expected \"setoption name NAME value VALUE\"".into()),
            },
            _ => Command::Invalid(format!("unknown command \"{}\"", printable(word, 24))),
        })
    }
}

/// What an engine tells a client, as far as an audit listens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply<'a> {
    Name(&'a str),
    UgiOk,
    ReadyOk,
    BestMove(&'a str),
    Other,
}

impl Reply<'_> {
    pub fn parse(line: &str) -> Reply<'_> {
        let (word, rest) = split(line);
        match (word, split(rest)) {
            ("id", ("name", name)) => Reply::Name(name),
            ("ugiok", _) => Reply::UgiOk,
            ("readyok", _) => Reply::ReadyOk,
            ("bestmove", (played, _)) => Reply::BestMove(played),
            _ => Reply::Other,
        }
    }
}
