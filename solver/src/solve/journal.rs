//! The files in which solving keeps its progress. `docs/solve.md` describes them.

use super::error::SolveError;
use kauri_prover::{Event, Finding, Node, Tree};
use kauri_rules::{Move, Outcome, Position, Side};
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

const HEADER: &str = "kauri-work 1";
/// A line of 1,000 plies still fits.
const MAX_LINE: u64 = 1100;

/// A file of findings, which is only ever added to.
pub struct Journal {
    path: PathBuf,
    file: File,
    /// The position that the next line's moves start from.
    from: Option<Position>,
}

/// A line's text and its checksum, which also covers the position that its moves start from.
fn sealed(from: &Position, text: &str) -> String {
    format!("{text} {:08x}\n", crc32fast::hash(format!("{from} {text}").as_bytes()))
}

fn describe(from: &Position, event: &Event) -> String {
    let (mut moves, mut end) = (String::new(), *from);
    let played = |at: &Position, pit: u8| Move::new(at.to_move(), pit.into()).expect("there are six pits");
    for &pit in &event.pits {
        moves.push(played(&end, pit).letter());
        end = end.try_play(played(&end, pit)).expect("a job's moves are legal").position;
    }
    let moves = if moves.is_empty() { "-" } else { &moves };
    match event.finding {
        Finding::Proved { outcome, pit, nodes } => {
            let letter = pit.map_or('-', |pit| played(&end, pit).letter());
            format!("{moves} {} {letter} {nodes}", outcome.winner(end.to_move()).name())
        }
        Finding::Tried(nodes) => format!("{moves} tried {nodes}"),
        Finding::Forecast(win, loss) => format!("{moves} forecast {win:.3e} {loss:.3e}"),
    }
}

fn parse(from: &Position, text: &str) -> Option<Event> {
    let words: Vec<&str> = text.split(' ').collect();
    let moves = words[0].trim_start_matches('-');
    let end = from.play_line(moves).ok()?;
    let size = |text: &str| text.parse().ok().filter(|size: &f32| size.is_finite() && *size > 0.0);
    let finding = match words[1..] {
        ["tried", nodes] => Finding::Tried(nodes.parse().ok()?),
        ["forecast", win, loss] => Finding::Forecast(size(win)?, size(loss)?),
        [winner, letter, nodes] => {
            let winner = [Side::South, Side::North].into_iter().find(|side| side.name() == winner)?;
            let pit = end.moves().find(|played| winner == end.to_move() && Ok(*played) == letter.parse());
            let outcome = Outcome::win_if(winner == end.to_move());
            Finding::Proved { outcome, pit: pit.map(|played| played.pit() as u8), nodes: nodes.parse().ok()? }
        }
        _ => return None,
    };
    Some(Event {
        pits: moves.chars().filter_map(Move::from_letter).map(|played| played.pit() as u8).collect(),
        finding,
    })
}

impl Journal {
    /// Opens or creates a file, locks it, and gives its findings to `tree`.
    pub fn open(path: PathBuf, tree: &mut Tree) -> Result<Journal, SolveError> {
        let file = File::options().read(true).append(true).create(true).open(&path).map_err(failed(&path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(SolveError::Locked { path }),
            Err(TryLockError::Error(error)) => return Err(failed(&path)(error)),
            Ok(()) => {}
        }
        let (whole, mut roots) = read(&path, &file, tree)?;
        let mut journal = Journal { path, file, from: roots.pop() };
        if journal.file.metadata().map_err(failed(&journal.path))?.len() > whole {
            // A kill can leave part of a line.
            journal.file.set_len(whole).map_err(failed(&journal.path))?;
        }
        if whole == 0 {
            journal.write(&format!("{HEADER}\n"))?;
        }
        Ok(journal)
    }

    fn write(&mut self, text: &str) -> Result<(), SolveError> {
        self.file.write_all(text.as_bytes()).map_err(failed(&self.path))
    }

    pub fn add<'a>(&mut self, from: &Position, events: impl Iterator<Item = &'a Event>) -> Result<(), SolveError> {
        let mut text: String = events.map(|event| sealed(from, &describe(from, event))).collect();
        if !text.is_empty() && self.from.replace(*from) != Some(*from) {
            text.insert_str(0, &sealed(from, &format!("from {from}")));
        }
        self.write(&text)
    }
}

pub fn failed(path: &Path) -> impl Fn(io::Error) -> SolveError {
    move |source| SolveError::Io { path: path.to_owned(), source }
}

/// Gives the findings of a file to `tree`. Returns the length of its whole lines, and the position of each `from`.
pub fn read(path: &Path, file: &File, tree: &mut Tree) -> Result<(u64, Vec<Position>), SolveError> {
    let mut roots = Vec::new();
    let (mut reader, mut whole, mut from) = (BufReader::new(file), 0, None);
    for line in 1.. {
        let damaged = |reason| SolveError::Damaged { path: path.to_owned(), line, reason };
        let mut bytes = Vec::new();
        let length = reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut bytes).map_err(failed(path))? as u64;
        let ended = bytes.ends_with(b"\n");
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim();
        if line == 1 && !(text == HEADER || (!ended && HEADER.starts_with(text))) {
            return Err(damaged("it is not a work file of this version"));
        } else if !ended {
            return if length == MAX_LINE { Err(damaged("the line is too long")) } else { Ok((whole, roots)) };
        }
        whole += length;
        if line == 1 || text.is_empty() {
            continue;
        }
        let (content, _) = text.rsplit_once(' ').unwrap_or_default();
        let position = content.strip_prefix("from ");
        from = position.map_or(from, |position| Position::read(position, true).ok().map(|(position, _)| position));
        let from = from
            .filter(|from| sealed(from, content).trim_end() == text)
            .ok_or_else(|| damaged("the line fails its checksum"))?;
        if position.is_some() {
            roots.push(from);
        } else {
            let event = parse(&from, content).ok_or_else(|| damaged("the line is no finding"))?;
            tree.apply(&Node::new(&from), &event).map_err(|_| damaged("the line contradicts earlier ones"))?;
        }
    }
    unreachable!("a file has fewer lines than a count can hold")
}
