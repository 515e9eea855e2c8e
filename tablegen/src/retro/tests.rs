use super::task::{BATCH, Edges, Lookup, Matches, Task};
use super::*;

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
