//! Sharing the time of one question among the sources.

use crate::analyser::Analyser;
use crate::analysis::{Analysis, SearchStats, Source};
use crate::answer::{self, Parts};
use crate::book::Book;
use crate::budget::Budget;
use crate::facts::Facts;
use crate::gather::References;
use crate::host::Host;
use crate::limits::Limits;
use crate::line::Line;
use crate::rank;
use crate::sources::forced::SHORT;
use kauri_prover::{Findings, Goal, MarginGoal, Margins, Node};
use kauri_rules::{Position, Side};
use kauri_tablebase::{Lookup, TableError};
use std::sync::Arc;
use std::time::Duration;

const REPORT_EVERY: Duration = Duration::from_millis(150);
/// The shares of what is left of the budget that go to the position's net, to its moves' nets before their outcomes
/// are all proved, and to those nets afterwards. The rest is for the line.
const POSITION_NET_SHARE: f64 = 0.9;
const FIRST_MOVE_NETS_SHARE: f64 = 0.5;
const LAST_SHARE: f64 = 0.9;

/// Whether a search could finish a line. One that ends in a table lacks that table's distances instead.
fn needs_search(line: &Line, tables: &dyn Lookup) -> bool {
    let end = line.end();
    line.is_cut_short() && !tables.covers(end.board().cowrie_count(), end.seeds_on_board())
}

/// Whether more time would add nothing that `limits` ask for.
pub fn is_complete(facts: &Facts, line: Option<&Line>, limits: &Limits, tables: &dyn Lookup) -> bool {
    facts.goal(limits).is_none()
        && (limits.position_only || line.is_none_or(|line| !needs_search(line, tables)))
        && facts.margins.as_ref().is_none_or(|margins| margins.meets(margin_goal(limits)))
}

fn margin_goal(limits: &Limits) -> MarginGoal {
    if limits.position_only { MarginGoal::Position } else { MarginGoal::Moves }
}

/// One position that is being answered.
pub struct Question<'a> {
    analyser: &'a mut Analyser,
    host: Arc<dyn Host>,
    references: References<'a>,
    limits: &'a Limits,
    started: Duration,
    facts: Facts,
    line: Option<Line>,
    /// The time of the last report, from `started`.
    reported: Duration,
    /// Of the searches so far; `None` before the first.
    stats: Option<SearchStats>,
}

fn proof_line(findings: &Findings) -> &[u8] {
    findings.line().map_or(&[], |line| &line.pits)
}

/// The answer of a search that is still running.
fn so_far_known(facts: &Facts, line: Option<&Line>, stats: SearchStats) -> Analysis {
    let first = rank::best(facts).map(|best| best.played);
    let line = line.filter(|line| line.moves().first().copied() == first);
    answer::build(Parts { facts, line, search: Some(stats), interrupted: false, complete: false })
}

impl<'a> Question<'a> {
    pub fn new(
        analyser: &'a mut Analyser,
        references: References<'a>,
        limits: &'a Limits,
        position: &Position,
    ) -> Result<Question<'a>, TableError> {
        let host = analyser.host().clone();
        let started = host.now();
        let mut facts = references.facts(position)?;
        facts.margins = limits.margin.then(|| references.margins(position)).transpose()?;
        facts.narrow_by_outcomes();
        Ok(Question {
            analyser,
            host,
            references,
            limits,
            started,
            facts,
            line: None,
            reported: Duration::ZERO,
            stats: None,
        })
    }

    pub fn answer(&mut self, progress: &mut dyn FnMut(&Analysis)) -> Result<(), TableError> {
        let limits = self.limits;
        if !limits.allow_search() {
            self.facts.add_quick_losses_if_unproved();
        }
        let wants_all = limits.allow_search() && !limits.position_only;
        if wants_all && !self.facts.is_position_settled() {
            self.facts.add_quick_win(SHORT, self.references.tables);
        }
        // The line is finished before the other moves get their turn, since those may take all the time there is.
        self.update_line(&[])?;
        if wants_all && self.facts.is_position_settled() {
            self.finish_line()?;
        }
        let wants_margins = limits.margin && limits.allow_search();
        if wants_margins {
            // These prove the outcomes first, and so spare the search below most of its work.
            self.narrow(MarginGoal::Position, POSITION_NET_SHARE, progress)?;
            self.narrow(margin_goal(limits), FIRST_MOVE_NETS_SHARE, progress)?;
        }
        if let Some(goal) = self.facts.goal(limits).filter(|_| limits.allow_search()) {
            self.search(goal, progress)?;
        }
        if wants_margins {
            self.finish_margins(progress)?;
        }
        self.facts.narrow_by_outcomes();
        let has_looked_ahead = self.facts.conclusion().is_some_and(|conclusion| conclusion.source == Source::Search);
        if limits.allow_search() && has_looked_ahead {
            self.count(0, 0);
        }
        Ok(())
    }

    /// Takes the outcomes from the stores, and searches only to finish the line.
    pub fn answer_from_stores(&mut self) -> Result<(), TableError> {
        self.update_line(&[])?;
        // A win that was read from a table is stored without its move, and the table may be gone.
        let lacks_move = self.line.as_ref().is_some_and(|line| line.moves().is_empty());
        if lacks_move && self.limits.allow_search() {
            self.search(Goal { position: true, moves: false, depth: None }, &mut |_| {})?;
        }
        self.finish_line()
    }

    pub fn analysis(&self) -> Analysis {
        let line = self.line.as_ref();
        let elapsed = self.host.now().saturating_sub(self.started);
        answer::build(Parts {
            facts: &self.facts,
            line,
            search: self.stats.map(|stats| SearchStats { elapsed, ..stats }),
            interrupted: self.nodes() > 0 && self.limits.is_stopped(&*self.host),
            complete: is_complete(&self.facts, line, self.limits, self.references.tables),
        })
    }

    fn nodes(&self) -> u64 {
        self.stats.map_or(0, |stats| stats.nodes)
    }

    fn count(&mut self, nodes: u64, depth: u32) {
        let stats = self.stats.get_or_insert_default();
        stats.nodes += nodes;
        stats.depth = stats.depth.max(depth);
    }

    /// The limits, less the nodes that are spent. Their time counts from `started` in any case.
    fn limits_left(&self) -> Limits {
        let mut left = self.limits.clone();
        left.nodes = left.nodes.map(|most| most.saturating_sub(self.nodes()));
        left
    }

    /// Plays the best move out, unless the line has that move already and there is no new `proof` to follow.
    fn update_line(&mut self, proof: &[u8]) -> Result<(), TableError> {
        let first = self.line.as_ref().and_then(|line| line.moves().first().copied());
        let is_current = proof.is_empty() && first.is_some() && first == rank::best(&self.facts).map(|m| m.played);
        if !self.limits.without_line && !is_current {
            self.line = Line::of(&self.facts, self.references, proof)?;
        }
        Ok(())
    }

    /// Searches on from where the stores' line ends.
    fn finish_line(&mut self) -> Result<(), TableError> {
        let tables = self.references.tables;
        let Some(end) = self.line.as_ref().filter(|line| needs_search(line, tables)).map(Line::end) else {
            return Ok(());
        };
        if !self.limits.allow_search() {
            return Ok(());
        }
        let limits = self.limits_left();
        let budget = Budget::new(&*self.host, Book::EMPTY, &limits, self.started);
        let goal = Goal { position: true, moves: false, depth: limits.depth };
        let findings = self.analyser.search(&Node::new(&end), &budget).analyse(goal, &mut |_| {});
        budget.finish(())?;
        self.count(findings.nodes(), 0);
        match &mut self.line {
            Some(line) => line.follow(self.references, proof_line(&findings)),
            None => Ok(()),
        }
    }

    fn search(&mut self, goal: Goal, progress: &mut dyn FnMut(&Analysis)) -> Result<(), TableError> {
        let limits = self.limits_left();
        let earlier_nodes = self.nodes();
        let budget = Budget::new(&*self.host, self.analyser.book(), &limits, self.started);
        let mut search = self.analyser.search(&Node::new(&self.facts.position), &budget);
        let mut report = |so_far: &Findings| {
            let elapsed = budget.elapsed();
            if elapsed < self.reported + REPORT_EVERY {
                return;
            }
            self.reported = elapsed;
            let facts = self.facts.with_findings(so_far).with_proofs_of_margins();
            let line = match goal.position && !limits.without_line {
                true => budget.unless_error(Line::of(&facts, self.references, proof_line(so_far))).flatten(),
                false => self.line.clone(),
            };
            let stats = SearchStats { depth: so_far.depth(), nodes: earlier_nodes + so_far.nodes(), elapsed };
            progress(&so_far_known(&facts, line.as_ref(), stats));
        };
        let mut findings = search.analyse(goal, &mut report);
        let mut facts = self.facts.with_findings(&findings);
        // The prover defends by the length of proofs, and the ranking by more than that.
        if let Some(best) = rank::best(&facts)
            .filter(|best| proof_line(&findings).first().is_some_and(|&pit| usize::from(pit) != best.played.pit()))
        {
            search.defend_with(&mut findings, best.played.pit());
            facts = self.facts.with_findings(&findings);
        }
        drop(search);
        budget.finish(())?;
        self.facts = facts;
        self.count(findings.nodes(), findings.depth());
        self.update_line(proof_line(&findings))
    }

    /// The limits for a step that may take this share of what is left.
    fn share_of_limits(&self, share: f64) -> Limits {
        let spent = self.host.now().saturating_sub(self.started);
        let mut left = self.limits_left();
        left.time = left.time.map(|time| time.saturating_sub(spent));
        let mut limits = left.share(share);
        limits.time = limits.time.map(|time| time.saturating_add(spent));
        limits
    }

    fn narrow(&mut self, goal: MarginGoal, share: f64, progress: &mut dyn FnMut(&Analysis)) -> Result<(), TableError> {
        self.facts.narrow_by_outcomes();
        let Some(mut margins) = self.facts.margins.clone().filter(|margins| !margins.meets(goal)) else {
            return Ok(());
        };
        let limits = self.share_of_limits(share);
        let earlier_nodes = self.nodes();
        let budget = Budget::new(&*self.host, Book::EMPTY, &limits, self.started);
        let mut search = self.analyser.search(margins.root(), &budget);
        search.narrow(&mut margins, goal, &mut |so_far: &Margins, nodes| {
            let elapsed = budget.elapsed();
            if elapsed >= self.reported + REPORT_EVERY {
                self.reported = elapsed;
                let facts = Facts { margins: Some(so_far.clone()), ..self.facts.clone() }.with_proofs_of_margins();
                let stats = SearchStats { depth: so_far.depth(), nodes: earlier_nodes + nodes, elapsed };
                progress(&so_far_known(&facts, self.line.as_ref(), stats));
            }
        });
        let nodes = search.nodes();
        drop(search);
        budget.finish(())?;
        self.count(nodes, margins.depth());
        self.facts.margins = Some(margins);
        Ok(())
    }

    /// Proves the replies to the moves that lose, so that those which win can be counted.
    fn count_replies(&mut self) -> Result<(), TableError> {
        let open: Vec<Position> = self.facts.moves.iter().filter_map(|m| m.open_replies()).flatten().collect();
        if open.is_empty() {
            return Ok(());
        }
        let limits = self.share_of_limits(LAST_SHARE);
        let budget = Budget::new(&*self.host, Book::EMPTY, &limits, self.started);
        let mut search = self.analyser.search(&Node::new(&self.facts.position), &budget);
        let proofs = search.prove_each(&open.iter().map(Node::new).collect::<Vec<_>>());
        let nodes = search.nodes();
        drop(search);
        budget.finish(())?;
        self.count(nodes, 0);
        let winners = open.iter().zip(proofs).map(|(reply, proof)| Some(proof?.outcome().winner(reply.to_move())));
        let mut winners: Vec<Option<Side>> = winners.collect();
        for m in &mut self.facts.moves {
            let Some(replies) = m.open_replies() else { continue };
            let own: Option<Vec<Side>> = winners.drain(..replies.len()).collect();
            m.replies = own.map(|own| m.replies_won_by(&own));
        }
        Ok(())
    }

    /// Spends what the outcomes have left on the nets, which may change the order of the moves.
    fn finish_margins(&mut self, progress: &mut dyn FnMut(&Analysis)) -> Result<(), TableError> {
        self.narrow(margin_goal(self.limits), LAST_SHARE, progress)?;
        self.facts = self.facts.with_proofs_of_margins();
        if !self.limits.position_only {
            self.count_replies()?;
        }
        self.update_line(&[])?;
        self.finish_line()
    }
}
