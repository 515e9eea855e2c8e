use super::task::{BATCH, Edges, Lookup, Matches, Task};
use super::*;
use crate::cluster::Alone;

#[test]
fn vector_kernels_equal_the_plain_ones() {
    let mut rng = fastrand::Rng::with_seed(4);
    let (best, columns) = (Kernel::best(), unmove::columns(4));
    let mut group = || Edges {
        forbidden: std::array::from_fn(|_| 1 << rng.u32(..30) | 1 << rng.u32(..30)),
        targets: std::array::from_fn(|_| rng.u32(..1_352_078) << 4 | rng.u32(..=12)),
    };
    let edges: Vec<Edges> = (0..50).map(|_| group()).collect();
    let lookup = Lookup { edges: &edges, columns: &columns, shift: 9 };
    for length in 0..=BATCH {
        let tasks: Vec<Task> = (0..length)
            .map(|_| Task::new(rng.u16(..50), rng.u32(..2) << updates::KIND_SHIFT | rng.u32(..1365)))
            .collect();
        let (updates, flags): (Vec<u32>, Vec<u8>) = (0..length).map(|_| (rng.u32(..), rng.u8(..))).unzip();
        let states: Vec<u8> = (0..length.min(64)).map(|_| rng.u8(..5)).collect();
        let results = [best, Kernel::Portable].map(|kernel| {
            let (mut matches, mut kept) = (Matches { shards: [0; _], updates: [0; _] }, vec![7]);
            let found = kernel.quiet_moves(lookup, &tasks, &mut matches);
            kernel.keep_flagged(&updates, &flags, &mut kept);
            (matches.shards[..found].to_vec(), matches.updates[..found].to_vec(), kept, kernel.find(&states, [1, 3]))
        });
        assert_eq!(results[0], results[1]);
    }
}

#[test]
fn a_board_that_never_settles_is_found() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let sharding = Sharding::new(TableId::new(3, 0).unwrap());
    let solve = |stuck: Option<usize>| {
        let mut memory = vec![0; sharding.boards(0)];
        let mut retro = Retro::new(
            sharding,
            &mut memory,
            1 << 10,
            Executor { cluster: &Alone, pool: &pool, kernel: Kernel::best() },
        )
        .unwrap();
        retro.add_captures(|_, _| unreachable!("no table is lower"), &mut |_| Ok(())).unwrap();
        let states = retro.grid.states;
        if let Some(board) = stuck {
            // More open moves than three cowries allow: the last never closes, as in endless play.
            retro.shards[0].states[board] = states.open(0, 6);
        }
        (1..).take_while(|&distance| retro.step(0, distance, &mut |_| Ok(())).unwrap().is_some()).for_each(drop);
        let settled = retro.shards[0].states.iter().map(|&state| state == states.lost()).collect::<Vec<_>>();
        states.close_pass(0, retro.shards[0].states);
        (retro.first_unresolved(), settled)
    };
    let (unresolved, lost) = solve(None);
    assert_eq!(unresolved, None);
    let board = (0..lost.len()).find(|&row| lost[row] && sharding.id.board(row, 0).can_move()).unwrap();
    assert!(solve(Some(board)).0.is_some_and(|first| first <= board as u64));
}
