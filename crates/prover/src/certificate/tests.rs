use crate::{CertificateError, Event, Finding, Handicap, HashTable, NoTables, Node, NodeLimit, Resources, Tree};
use kauri_rules::{Outcome, Position};

fn resources(threads: usize) -> Resources<'static> {
    Resources { tables: &NoTables, clock: &NodeLimit(u64::MAX), threads, new_hash: &|| HashTable::new(0) }
}

/// A tree that is split three plies deep wherever the proof goes.
fn solved(position: &Position) -> Tree {
    let mut tree = Tree::default();
    let root = Node::new(position);
    for first in root.edges() {
        for second in first.node.edges() {
            let finding = Finding::Tried(1);
            tree.apply(&root, &Event { pits: vec![first.pit, second.pit], finding }).unwrap();
        }
    }
    tree.solve(&root, &resources(2), &mut |_, _| {});
    tree
}

#[test]
fn certificates_are_valid_and_the_same_on_any_threads_however_small_the_claims() {
    let position = Position::START.play_line("f B").unwrap();
    let tree = solved(&position);
    let counts = [1_000_000, 300].map(|max_claim| {
        let [alone, shared] = [1, 3].map(|threads| {
            let mut text = Vec::new();
            let mut positions = 0;
            tree.write_in_claims(
                &position,
                &[Handicap::NONE],
                &resources(threads),
                &mut text,
                super::Sizes { part_nodes: 2000, claim: max_claim, ..super::SIZES },
                &mut |so_far| positions = so_far.positions,
            )
            .unwrap();
            (text, positions)
        });
        let theorem = kauri_checker::check(&alone.0[..]).unwrap();
        assert!(alone == shared);
        assert_eq!(
            (theorem.position, theorem.winner, theorem.positions),
            (position.to_string(), Some("north"), alone.1)
        );
        assert!(alone.0.split(|&byte| byte == b'\n').all(|claim| claim.len() < max_claim + 100));
        theorem.claims
    });
    assert!(10 < counts[0] && counts[0] < counts[1], "{counts:?}");
}

#[test]
fn a_certificate_of_one_part_has_a_forecast_before_that_part_is_written() {
    let position = Position::START.play_line("f B").unwrap();
    let mut tree = Tree::default();
    let finding = Finding::Proved { outcome: Outcome::Loss, pit: None, nodes: 1 };
    tree.apply(&Node::new(&position), &Event { pits: Vec::new(), finding }).unwrap();
    let mut reports = Vec::new();
    let mut report = |so_far| reports.push(so_far);
    tree.write_certificate(&position, &[Handicap::NONE], &resources(1), Vec::new(), &mut report).unwrap();
    let first = reports.iter().find(|so_far| so_far.positions > 0).unwrap();
    assert_eq!(first.share, 0.0);
    assert!(first.estimated_positions > first.positions as f64, "{first:?}");
}

#[test]
fn a_false_result_in_the_tree_gives_no_certificate() {
    let position = Position::START.play_line("f B").unwrap();
    let mut tree = Tree::default();
    let mut text = Vec::new();
    let finding = Finding::Proved { outcome: Outcome::Win, pit: Some(0), nodes: 1 };
    tree.apply(&Node::new(&position), &Event { pits: Vec::new(), finding }).unwrap();
    let result = tree.write_certificate(&position, &[Handicap::NONE], &resources(2), &mut text, &mut |_| {});
    assert!(matches!(result, Err(CertificateError::Refuted(_))) && kauri_checker::check(&text[..]).is_err());
}

#[test]
fn a_win_of_the_tables_with_no_end_in_sight_is_given_up() {
    /// Tables with no distances to lead the winner on.
    struct NoWayOn;
    impl crate::Endgames for NoWayOn {
        fn covers(&self, _: u8, _: u8) -> bool {
            true
        }

        fn outcome(&self, _: &Node) -> Option<Outcome> {
            None
        }
    }
    let position: Position = "0:1,0:0,0:1,0:0,2:3,0:0/1:1,0:2,0:1,0:1,0:2,0:0 29-28 s".parse().unwrap();
    let root = Node::new(&position);
    let mut tree = Tree::default();
    let finding = Finding::Proved { outcome: Outcome::Win, pit: None, nodes: 1 };
    tree.apply(&root, &Event { pits: Vec::new(), finding }).unwrap();
    let resources = Resources { tables: &NoWayOn, ..resources(1) };
    let sizes = super::Sizes { search_nodes: 10_000, ..super::SIZES };
    let result = tree.write_in_claims(&position, &[Handicap::NONE], &resources, Vec::new(), sizes, &mut |_| {});
    assert!(matches!(result, Err(CertificateError::Endless(node)) if node == root), "{result:?}");
}
