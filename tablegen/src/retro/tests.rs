use super::lookup::{BATCH, Batch, Edges, List, Lookup, Matches};
use super::*;
use fearless_simd::Level;

#[test]
fn vector_kernels_equal_the_plain_ones() {
    let levels = [Some(Level::baseline()), Some(Level::new())].into_iter();
    #[cfg(target_arch = "x86_64")]
    let levels = levels.chain([Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)]);
    let kernels = levels.flatten().map(Kernel::Vector);
    let mut rng = fastrand::Rng::with_seed(4);
    let columns = unmove::columns(4);
    let mut group = || Edges {
        forbidden: std::array::from_fn(|_| 1 << rng.u32(..30) | 1 << rng.u32(..30)),
        targets: std::array::from_fn(|_| rng.u32(..1_352_078) << 4 | rng.u32(..=12)),
    };
    let edges: Vec<Edges> = (0..50).map(|_| group()).collect();
    let list = |start| List { start, twin: 0, groups: [1, rng.u8(1..3), rng.u8(2..5), rng.u8(4..10)] };
    let lists: Vec<List> = (0..40).map(list).collect();
    let lookup = Lookup { lists: &lists, edges: &edges, columns: &columns, shift: 9 };
    let mut matches = Matches::new();
    for length in 0..=BATCH {
        let boards: Vec<u32> = (0..length).map(|_| rng.u32(..2) << KIND_SHIFT | rng.u32(..40 * 1365)).collect();
        let flags: Vec<u8> = (0..length).map(|_| rng.u8(..)).collect();
        let states: Vec<u8> = (0..length.min(64)).map(|_| rng.u8(..5)).collect();
        let counts: Vec<u8> = (0..counts::bytes(40 * 1365)).map(|_| rng.u8(..)).collect();
        let mut results = |kernel: Kernel| {
            let (mut batch, mut kept, mut counts, mut settled) = (Batch::EMPTY, vec![7], counts.clone(), [0; BATCH]);
            kernel.fill(&mut batch, &boards, 1365);
            assert!((0..length).all(|at| batch.lists[at] == (boards[at] & OFFSET) / 1365));
            let found = kernel.quiet_moves(lookup, &batch, &mut matches);
            let mut moves: Vec<_> = (0..found).map(|at| (matches.shards[at], matches.updates[at])).collect();
            moves.sort_unstable();
            kernel.keep_flagged(&boards, &flags, &mut kept);
            let ahead = kernel::Ahead { boards_of: &[], chunk: &[], states: &[] };
            kernel.apply(true, &mut counts, &counts::rules(), &boards, &ahead, &mut settled);
            (moves, kept, kernel.find(&states, [1, 3]), counts, settled)
        };
        let plain = results(Kernel::Portable);
        kernels.clone().for_each(|kernel| assert_eq!(results(kernel), plain));
    }
}
