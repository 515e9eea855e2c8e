//! The text of the files in which solving keeps its progress. `docs/formats.md` describes it.

use crate::error::SolveError;
use kauri_prover::{Event, Finding, Handicap, Node};
use kauri_rules::{Move, Outcome, Position, Side};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

/// A line of 1,000 plies still fits.
const MAX_LINE: u64 = 1100;

/// What the findings of a file are about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    /// Who wins the real game.
    Winners,
    /// Who wins with a handicap.
    Margins,
}

impl Topic {
    fn header(self) -> &'static str {
        match self {
            Topic::Winners => "kauri-work 1",
            Topic::Margins => "kauri-margin 1",
        }
    }
}

/// A position to prove, in the real game or with a handicap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub position: Position,
    pub game: Handicap,
}

impl Root {
    pub fn real(position: &Position) -> Root {
        Root { position: *position, game: Handicap::NONE }
    }

    /// The position, with the handicap that gives its mover this lead.
    pub fn at_lead(position: &Position, lead: i8) -> Root {
        Root { position: *position, game: Handicap::for_lead(position, lead) }
    }

    pub fn node(&self) -> Node {
        self.game.node(&self.position)
    }

    pub fn topic(&self) -> Topic {
        if self.game == Handicap::NONE { Topic::Winners } else { Topic::Margins }
    }

    fn read(text: &str) -> Option<Root> {
        let (position, handicap) = text.split_once(" handicap ").unwrap_or((text, "0"));
        let (position, _) = Position::read(position, true).ok()?;
        let handicap: i8 = handicap.parse().ok().filter(|handicap| (-61..=61).contains(handicap))?;
        let root = Root { position, game: Handicap(handicap) };
        (handicap == 0 || root.node().lead().unsigned_abs() <= position.seeds_on_board() + 1).then_some(root)
    }
}

impl std::fmt::Display for Root {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.game {
            Handicap::NONE => write!(f, "{}", self.position),
            Handicap(seeds) => write!(f, "{} handicap {seeds:+}", self.position),
        }
    }
}

/// What a file holds besides its findings.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// The length of its whole lines. A kill can leave part of one after them.
    pub whole_bytes: u64,
    /// That of each `from` line.
    pub(crate) roots: Vec<Root>,
}

/// A finding of a file.
pub struct Entry {
    pub line: u64,
    pub from: Root,
    pub event: Event,
}

/// A file of findings, which is only ever added to.
pub struct Journal {
    path: PathBuf,
    file: Box<dyn Write + Send + Sync>,
    /// The position that the next line's moves start from.
    from: Option<Root>,
}

/// A line's text and its checksum, which also covers the position that its moves start from.
fn sealed(from: &Root, text: &str) -> String {
    format!("{text} {:08x}\n", crc32fast::hash(format!("{from} {text}").as_bytes()))
}

fn describe(from: &Position, event: &Event) -> String {
    let mut moves = String::new();
    let mut end = *from;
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
            if pit.is_none() && letter != "-" {
                return None;
            }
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
    /// Goes on with a file that has these `contents`. What is written to `file` must follow its whole lines.
    pub fn new(
        path: PathBuf,
        file: Box<dyn Write + Send + Sync>,
        topic: Topic,
        contents: &Contents,
    ) -> Result<Journal, SolveError> {
        let mut journal = Journal { path, file, from: contents.roots.last().copied() };
        if contents.whole_bytes == 0 {
            journal.write(&format!("{}\n", topic.header()))?;
        }
        Ok(journal)
    }

    fn write(&mut self, text: &str) -> Result<(), SolveError> {
        self.file.write_all(text.as_bytes()).map_err(SolveError::using(&self.path))
    }

    pub(crate) fn add<'a>(&mut self, from: &Root, events: impl Iterator<Item = &'a Event>) -> Result<(), SolveError> {
        let mut text: String = events.map(|event| sealed(from, &describe(&from.position, event))).collect();
        if !text.is_empty() && self.from.replace(*from) != Some(*from) {
            text.insert_str(0, &sealed(from, &format!("from {from}")));
        }
        self.write(&text)
    }
}

/// Gives each finding of a file to `take`.
pub fn read(
    path: &Path,
    file: impl Read,
    take: &mut dyn FnMut(Entry) -> Result<(), SolveError>,
) -> Result<Contents, SolveError> {
    let mut contents = Contents::default();
    let mut reader = BufReader::new(file);
    for line in 1.. {
        let damaged = |reason| SolveError::Damaged { path: path.to_owned(), line, reason };
        let mut bytes = Vec::new();
        reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut bytes).map_err(SolveError::using(path))?;
        let is_whole = bytes.ends_with(b"\n");
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim();
        let is_header = |header: &str| text == header || (!is_whole && header.starts_with(text));
        if line == 1 && ![Topic::Winners, Topic::Margins].map(Topic::header).into_iter().any(is_header) {
            return Err(damaged("it is not a work file of this version"));
        } else if !is_whole && bytes.len() as u64 == MAX_LINE {
            return Err(damaged("the line is too long"));
        } else if !is_whole {
            break;
        }
        contents.whole_bytes += bytes.len() as u64;
        if line == 1 || text.is_empty() {
            continue;
        }
        let (content, _) = text.rsplit_once(' ').unwrap_or_default();
        let new_root = content.strip_prefix("from ");
        let from = match new_root {
            Some(root) => Root::read(root),
            None => contents.roots.last().copied(),
        };
        let from = from
            .filter(|from| sealed(from, content).trim_end() == text)
            .ok_or_else(|| damaged("the line fails its checksum"))?;
        if new_root.is_some() {
            contents.roots.push(from);
        } else {
            let event = parse(&from.position, content).ok_or_else(|| damaged("the line is no finding"))?;
            take(Entry { line, from, event })?;
        }
    }
    Ok(contents)
}

/// Where the result of each job is kept.
pub struct Journals {
    /// For what is proved.
    pub proved: Journal,
    /// For forecasts and failed jobs.
    pub open: Journal,
}

impl Journals {
    pub(crate) fn add(&mut self, from: &Root, events: &[Event]) -> Result<(), SolveError> {
        let is_proof = |event: &&Event| matches!(event.finding, Finding::Proved { .. });
        self.proved.add(from, events.iter().filter(is_proof))?;
        self.open.add(from, events.iter().filter(|event| !is_proof(event)))
    }
}
