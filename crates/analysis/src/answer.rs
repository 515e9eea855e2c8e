//! Building an [`Analysis`] from the evidence. No other code makes one.

use crate::analysis::{Analysis, Centiseeds, Estimate, Horizon, MoveAnalysis, SearchStats, Source};
use crate::evidence::{Known, Length};
use crate::facts::{Facts, MoveFacts};
use crate::line::Line;
use crate::rank;
use kauri_prover::Subject;
use kauri_rules::Outcome;

/// What an answer is built from.
pub struct Parts<'a> {
    pub facts: &'a Facts,
    /// `None` if it is not wanted, or the position is decided or not proved.
    pub line: Option<&'a Line>,
    pub search: Option<SearchStats>,
    pub interrupted: bool,
    pub complete: bool,
}

/// A length that holds for `line` too. Part of a line may come from a later search, whose proof can be longer.
fn covering_line(length: Length, known: &Known, line: Option<&Line>) -> Length {
    let is_searched_to_end = length.to == Horizon::End && known.forced().is_none();
    match line {
        Some(line) if is_searched_to_end => Length { plies: length.plies.max(line.moves().len() as u32), ..length },
        _ => length,
    }
}

fn move_analysis(facts: &Facts, m: &MoveFacts, line: Option<&Line>) -> MoveAnalysis {
    let probe = m.known.table();
    let enters_tables = probe.is_some() && facts.known.table().is_none();
    let length = if enters_tables { Some(m.known.length_of_move()) } else { m.known.length() };
    let own_line = line.filter(|line| line.moves().first() == Some(&m.played));
    let length = length.map(|length| covering_line(length, &m.known, own_line));
    let pit = m.played.pit() as u8;
    MoveAnalysis {
        played: m.played,
        sowing: m.sowing,
        outcome: m.known.outcome(),
        value: probe.map(|probe| probe.value),
        distance: probe.and_then(|probe| probe.distance),
        within: length.map(|length| length.plies),
        within_to: length.map(|length| length.to),
        net: facts.margins.as_ref().map(|margins| margins.net(Subject::Move(pit))),
        cost: facts.margins.as_ref().map(|margins| margins.cost(pit)),
        replies: m.replies,
    }
}

/// Whether the first move is proved to bring a win nearer.
fn makes_progress(facts: &Facts, first: &MoveFacts) -> bool {
    if facts.known.is_decided() || first.known.outcome() != Some(Outcome::Win) {
        return false;
    }
    let hurries_by_table = facts
        .known
        .table()
        .is_some_and(|best| best.value.is_favourable() && best.distance.is_some() && first.known.table() == Some(best));
    first.sowing.captures()
        || first.known.forced().is_some()
        || hurries_by_table
        || first.known.searched().is_some_and(|searched| searched.makes_progress())
}

/// The guessed final margin of a position that a search has left unproved.
fn guessed_margin(facts: &Facts) -> Option<Centiseeds> {
    let by_margins = facts
        .margins
        .as_ref()
        .filter(|margins| margins.depth() > 1)
        .map(|margins| 100 * Centiseeds::from(facts.position.lead()) + margins.net(Subject::Position).centiseeds());
    by_margins.or(facts.guess.as_ref().map(|guess| guess.centiseeds)).filter(|_| facts.outcome().is_none())
}

pub fn build(parts: Parts) -> Analysis {
    let facts = parts.facts;
    let moves = rank::ranked(facts);
    let conclusion = facts.conclusion();
    let probe = facts.known.table();
    let length = conclusion.and_then(|conclusion| conclusion.length);
    let length = length.map(|length| covering_line(length, &facts.known, parts.line));
    let forced_win = facts.known.forced().filter(|end| end.outcome() == Outcome::Win);
    let ends_in_tables = length.is_some_and(|length| length.to == Horizon::Table);
    let net = facts.margins.as_ref().map(|margins| margins.net(Subject::Position));
    Analysis {
        position: facts.position,
        source: conclusion.map_or(Source::None, |conclusion| conclusion.source),
        outcome: conclusion.map(|conclusion| conclusion.outcome),
        value: probe.map(|probe| probe.value),
        distance: probe.and_then(|probe| probe.distance),
        moves: moves.iter().map(|m| move_analysis(facts, m, parts.line)).collect(),
        line: parts.line.map_or(Vec::new(), |line| line.moves().to_vec()),
        line_cut_short: parts.line.is_some_and(Line::is_cut_short),
        within: length.map(|length| length.plies),
        within_to: length.map(|length| length.to),
        quickest: forced_win.is_some(),
        via_tables: ends_in_tables || forced_win.is_some_and(|win| win.may_enter_tables()),
        progress: moves.first().is_some_and(|first| makes_progress(facts, first)),
        estimate: guessed_margin(facts)
            .zip(moves.first())
            .map(|(centiseeds, first)| Estimate { centiseeds, suggested: first.played }),
        net_bounds: net.map(|net| (net.low, net.high)),
        net_estimate: net.filter(|net| net.exact().is_none()).map(|net| net.centiseeds()),
        search: parts.search,
        interrupted: parts.interrupted,
        complete: parts.complete,
    }
}
