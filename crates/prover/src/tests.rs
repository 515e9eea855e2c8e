//! Whole searches, against a plain store.

use crate::node::tests::random_position;
use crate::proof_map::ProofMap;
use crate::{Findings, Goal, HashTable, NoTables, Node, NodeLimit, Search};

fn open_nodes(seed: u64, seeds: u8, cowries: u8) -> impl Iterator<Item = Node> {
    let mut rng = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(move || Node::new(&random_position(&mut rng, seeds, cowries)))
        .filter(|node| node.decided().is_none())
}

#[test]
fn the_hash_table_proves_what_a_plain_store_does_at_every_lead() {
    let mut hash = HashTable::new(0);
    let mut agreed = 0;
    let clock = NodeLimit(5000);
    for node in open_nodes(9, 30, 12).take(300) {
        for node in [0, 2, -2, 4, -4].map(|change| node.with_lead(node.lead + change)) {
            let fast = Search::new(&node, &mut hash, &NoTables, &clock, 1).prove();
            if let Some((fast, plain)) =
                fast.zip(Search::new(&node, &mut ProofMap::default(), &NoTables, &clock, 1).prove())
            {
                assert_eq!((fast.node(), fast.outcome()), (&node, plain.outcome()));
                agreed += 1;
            }
        }
    }
    assert!(agreed > 1000, "{agreed}");
}

#[test]
fn progress_is_never_reported_of_a_quiet_move_that_is_not_the_advised_one() {
    let goal = Goal { position: true, moves: true, depth: None };
    let mut changed = 0;
    for node in open_nodes(10, 6, 7).take(1500) {
        let first = |findings: &Findings| findings.line().map(|line| line.pits[0]);
        let mut reports = Vec::new();
        let mut store = HashTable::new(0);
        let report = &mut |so_far: &Findings| reports.extend(first(so_far).map(|pit| (pit, so_far.makes_progress())));
        let advised = first(&Search::new(&node, &mut store, &NoTables, &NodeLimit(60_000), 1).analyse(goal, report));
        reports.retain(|&(pit, _)| Some(pit) != advised && node.play(pit.into()).node.seeds == node.seeds);
        assert!(reports.iter().all(|&(_, progress)| !progress), "{node:?}");
        changed += usize::from(!reports.is_empty());
    }
    assert!(changed > 10, "{changed}");
}
