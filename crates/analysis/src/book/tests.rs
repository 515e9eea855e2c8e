use super::*;
use crate::sources::stored::{effort, nodes_of_effort};
use crate::{Analyser, Host, Limits, SolverOptions};
use kauri_prover::{HashTable, NoTables, NodeLimit, Search, Tree};
use std::collections::HashSet;

/// A host with no tables, and a clock that stands still.
#[derive(Debug)]
struct Bare;

impl Host for Bare {
    fn tables(&self) -> &dyn kauri_tablebase::Lookup {
        &kauri_tablebase::NoTables
    }

    fn now(&self) -> std::time::Duration {
        std::time::Duration::ZERO
    }
}

fn at(position: &Position) -> Option<Entry> {
    Book::built_in().entry(&Node::new(position))
}

/// Every position of the book that the start leads to through the book.
fn reachable() -> Vec<(Position, Entry)> {
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    let mut waiting = vec![Position::START];
    while let Some(position) = waiting.pop() {
        found.extend(at(&position).map(|entry| (position, entry)));
        let next = position.sowings().map(|(_, sowing)| sowing.position);
        waiting.extend(next.filter(|next| at(next).is_some() && seen.insert(*next)));
    }
    found
}

fn search(node: &Node) -> Option<Outcome> {
    let mut store = HashTable::new(64 << 20);
    Search::new(node, &mut store, &NoTables, &NodeLimit(100_000_000), 1).prove().map(|proof| proof.outcome())
}

#[test]
fn the_file_is_small_and_sorted() {
    let entries = Book::built_in().0;
    // With a larger book, the static site would take over 4 MB to give its first answer.
    assert!(size_of_val(entries) <= 2_600_000 && size_of_val(entries) == include_bytes!("book.bin").len());
    assert!(entries.is_sorted_by(|a, b| a[..16] < b[..16]));
}

#[test]
fn inner_positions_follow_from_their_successors_and_lead_to_leaves() {
    /// The longest way down, which a circle would make endless.
    fn height(book: &Book, node: &Node, heights: &mut std::collections::HashMap<Node, Option<u16>>) -> u16 {
        let Some(entry) = book.entry(node).filter(|entry| !entry.is_leaf) else { return 0 };
        if let Some(known) = heights.get(node) {
            return known.expect("the book leads in a circle");
        }
        heights.insert(*node, None);
        let needed = node.edges().filter(|edge| entry.pit.is_none_or(|pit| pit == usize::from(edge.pit)));
        let below = needed.map(|edge| {
            let short = || Search::new(&edge.node, &mut HashTable::new(0), &NoTables, &NodeLimit(1000), 1).prove();
            let next = book.entry(&edge.node).map(|next| next.outcome).or_else(|| short().map(|proof| proof.outcome()));
            assert_eq!(next.map(|next| edge.turn(next)), Some(entry.outcome), "{node:?}, pit {}", edge.pit);
            height(book, &edge.node, heights)
        });
        let height = 1 + below.max().expect("an inner position has a move");
        heights.insert(*node, Some(height));
        height
    }
    let book = Book::built_in();
    let mut heights = Default::default();
    let tallest = book.0.iter().map(|entry| height(&book, &node_of(entry), &mut heights)).max();
    assert!(tallest > Some(10) && heights.len() > 500);
}

/// The plain inverse of `Node::number`.
fn node_of(entry: &[u8; ENTRY_BYTES]) -> Node {
    let byte = |pit: usize| entry[if pit < 6 { 5 - pit } else { 17 - pit }];
    let cowries = |pit: usize| {
        if pit < 6 { entry[14 - pit % 3] >> (4 * (pit / 3)) & 15 } else { byte(pit - 6) >> 6 | byte(pit) >> 6 << 2 }
    };
    let board = kauri_rules::Board::new(std::array::from_fn(|pit| byte(pit) & 63), std::array::from_fn(cowries));
    let node = Node::new(&Position::from_board(board, [0, 0], kauri_rules::Side::South)).with_lead(entry[15] as i8);
    assert_eq!(node.number().to_be_bytes(), entry[..16]);
    node
}

/// Proves a seeded sample of the leaves again, of those that took up to 4 million nodes.
fn prove_again(count: usize, is_wanted: impl Fn(&Node) -> bool) {
    let all = Book::built_in().0.iter().map(|bytes| (node_of(bytes), decode(bytes)));
    let is_quick = |entry: &Entry| entry.is_leaf && entry.effort <= effort(4_000_000);
    let mut leaves: Vec<_> = all.filter(|(node, entry)| is_quick(entry) && is_wanted(node)).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut leaves);
    for (node, entry) in &leaves[..count] {
        let found = match node.edges().find(|edge| Some(edge.pit.into()) == entry.pit) {
            Some(winning) => search(&winning.node).map(|next| winning.turn(next)),
            None => search(node),
        };
        assert_eq!(found, Some(entry.outcome), "{node:?}");
    }
}

#[test]
fn a_sample_of_the_solutions_leaves_and_of_the_sidelines_is_proved_again() {
    let mut solution = Tree::default();
    Book::built_in().add_to_tree(&Node::new(&Position::START), &mut solution);
    prove_again(25, |node| solution.proved(node).is_some());
    prove_again(35, |node| solution.proved(node).is_none() && node.can_tie());
}

#[test]
fn a_sample_of_the_margins_leaves_is_proved_again() {
    prove_again(6, |node| !node.can_tie());
}

#[test]
fn a_tree_gets_a_proof_at_every_lead_from_those_beside_the_net() {
    let after_f = Node::new(&Position::START.play_line("f").unwrap());
    for lead in [-53, -49, -47, -45, -37, -11, -1, 0, 9] {
        let node = after_f.with_lead(lead);
        let mut tree = Tree::default();
        Book::built_in().add_to_tree(&node, &mut tree);
        let outcome = tree.proved(&node).map(|proved| proved.proof.outcome());
        assert_eq!(outcome, Some(Outcome::win_if(lead + 46 > 0)), "lead {lead}");
        assert_eq!(tree.nodes_for(&node), 0, "the book's nodes are not the tree's own work");
    }
}

#[test]
fn an_effort_gives_back_its_nodes_to_a_64th() {
    for nodes in (1..5_000).chain([400_000, 19_999_999, u64::MAX]) {
        let least = nodes_of_effort(effort(nodes));
        assert!((nodes - nodes / 64..=nodes).contains(&least), "{nodes}: {least}");
    }
}

#[test]
fn no_two_entries_of_a_board_disagree() {
    let book = Book::built_in();
    assert!(book.0.iter().map(|bytes| book.net_bounds(&node_of(bytes))).all(|bounds| bounds.low <= bounds.high));
}

#[test]
fn answers_agree_with_their_entries_and_their_lines_keep_the_winner() {
    let mut solver = Analyser::new(std::sync::Arc::new(Bare), &SolverOptions::default());
    for (position, entry) in reachable().into_iter().step_by(23) {
        let analysis = solver.analyse(&position, &Limits::default().with_time(std::time::Duration::ZERO)).unwrap();
        assert_eq!(
            (analysis.source, analysis.outcome, analysis.line[0]),
            (Source::Book, Some(entry.outcome), analysis.moves[0].played)
        );
        assert!(analysis.quickest || entry.pit.is_none_or(|pit| pit == analysis.line[0].pit()));
        analysis.line.iter().fold(position, |at, &played| {
            let winner = self::at(&at).map(|entry| entry.outcome.winner(at.to_move()));
            assert!(winner.is_none() || winner == analysis.winner());
            at.try_play(played).unwrap().position
        });
    }
}
