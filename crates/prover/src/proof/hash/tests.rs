use super::*;
use crate::node::tests::random_position;
use std::collections::HashMap;

#[test]
fn no_two_boards_share_key_and_bucket() {
    let table = HashTable::new(0);
    let mut rng = fastrand::Rng::with_seed(4);
    let mut seen = HashMap::new();
    let mut check = |board: Board| {
        assert_eq!(*seen.entry((table.bucket_of(&board), tag(&board))).or_insert(board), board);
    };
    (0..100_000).for_each(|_| check(random_position(&mut rng, 60, 12).board()));
    for code in 0..13usize.pow(3) {
        let mut seeds = [1; 12];
        [code % 13, code / 13 % 13, code / 169].into_iter().filter(|&pit| pit < 12).for_each(|pit| seeds[pit] += 16);
        check(Board::new(seeds, [1; 12]));
    }
}

#[test]
fn threads_fighting_over_one_bucket_never_read_another_nodes_entry() {
    let table = HashTable::new(0);
    let mut rng = fastrand::Rng::with_seed(5);
    let all = std::iter::repeat_with(|| Node::new(&random_position(&mut rng, 60, 12)));
    let nodes: Vec<Node> = all.filter(|node| node.seeds > 20 && table.key(node).bucket == 7).take(8).collect();
    let fight = |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut hits = 0;
        for _ in 0..500_000 {
            let index = rng.usize(..nodes.len());
            let key = table.key(&nodes[index]);
            match table.hint(&key, Hint::Score) {
                Some(payload) => (hits += 1, assert_eq!(payload, index as u64)).0,
                None => table.set_hint(&key, Hint::Score, index as u64, rng.u64(..9)),
            }
        }
        assert!(hits > 1000);
    };
    std::thread::scope(|scope| (0..4).for_each(|seed| drop(scope.spawn(move || fight(seed)))));
}

#[test]
fn entries_stay_with_their_nodes_when_the_table_grows() {
    let mut table = HashTable::new(40 << 20);
    let mut rng = fastrand::Rng::with_seed(6);
    let nodes: Vec<Node> = (0..20_000).map(|_| Node::new(&random_position(&mut rng, 60, 12))).collect();
    let payload = |node: &Node| node.board.seeds().iter().fold(0, |sum, &seeds| 3 * sum + u64::from(seeds));
    nodes.iter().for_each(|node| table.set_hint(&table.key(node), Hint::Score, payload(node), 1));
    let kept = |table: &HashTable| {
        let found = nodes.iter().filter_map(|node| Some((table.hint(&table.key(node), Hint::Score)?, node)));
        found.inspect(|&(found, node)| assert_eq!(found, payload(node))).count()
    };
    let before = kept(&table);
    for (load, hurry, used) in [(1 << 20, true, STAGES[0]), (0, false, STAGES[1]), (1 << 30, false, 40 << 14)] {
        table.make_room(load, &|| hurry);
        assert_eq!(table.used, used);
        assert!(kept(&table) + 5 >= before && before > 19_000);
    }
}

#[test]
fn an_impossible_size_gives_a_smaller_table() {
    assert!((1..1 << 50).contains(&HashTable::new(usize::MAX).bytes()));
}
