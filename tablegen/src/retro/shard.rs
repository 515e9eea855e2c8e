//! A run of rows with one owner: their states, the edges into them, and their frontier.

use super::kernel::{Ahead, Kernel};
use super::log;
use super::lookup::{BATCH, Batch, Edges, LANES, List, Lookup, Matches};
use super::memory::{LINE, prefetch, prefetch_all, touch};
use super::state::{Far, NEXT_LOST, NEXT_WON, Rules, States, TWIN_LOST};
use super::unmove::{self, Capture, Column};
use super::updates::{CHUNK, KIND_SHIFT, Outbox};
use kauri_rules::set_bits;
use kauri_tablebase::{ROWS, TableId};
use std::collections::HashMap;

/// What all shards of a table share.
pub struct Grid {
    pub id: TableId,
    pub states: States,
    /// A shard has `1 << shift` rows.
    pub shift: u32,
    pub columns: Vec<Column>,
    pub kernel: Kernel,
    /// Whether the shards hold [`counts`](super::counts) in place of states.
    pub packed: bool,
}

impl Grid {
    /// The shard of an edge's target row, and that row's offset in it.
    #[inline(always)]
    fn place(&self, target: u32) -> (usize, u32) {
        let row = target >> 4;
        ((row >> self.shift) as usize, (row & ((1 << self.shift) - 1)) * self.columns.len() as u32)
    }
}

/// One thread's working space.
pub struct Worker {
    pub outbox: Outbox,
    batch: Batch,
    matches: Matches,
    updates: Vec<u32>,
}

impl Worker {
    pub fn new(shards: usize, store: Vec<u32>) -> Worker {
        Worker { outbox: Outbox::new(shards, store), batch: Batch::EMPTY, matches: Matches::new(), updates: vec![] }
    }
}

pub type Captures = HashMap<u32, Vec<Capture>>;

pub struct Shard<'a> {
    pub number: usize,
    pub first_row: usize,
    /// A state or a count for each board, row by row.
    pub states: &'a mut [u8],
    /// The boards settled at the distance in hand, as the updates they send.
    pub frontier: Vec<u32>,
    /// Those settled at the next distance.
    pub next: Vec<u32>,
    /// The same as a [`log`], in its place, where the shard holds counts.
    pub log: Vec<u8>,
    /// The boards of this pass whose states do not hold their distances.
    pub far: Vec<Far>,
    edges: Vec<Edges>,
    /// One for each row, then one for each twin.
    lists: Vec<List>,
    /// Where the opponent has no cowrie, the same board with that opponent to move is the *twin*.
    /// A pass takes no ply, so a board settles its twin and sends the twin's update with its own.
    /// These are the twins' rows, as edge targets.
    twins: Vec<u32>,
}

impl<'a> Shard<'a> {
    /// A shard with no memory for its states.
    pub fn new(grid: &Grid, number: usize) -> Shard<'a> {
        let first_row = number << grid.shift;
        let seeds = grid.id.seeds();
        let rows: Vec<[u8; 12]> =
            (first_row..grid.id.rows()).take(1 << grid.shift).map(|row| ROWS.unrank(grid.id.cowries(), row)).collect();
        let mut edges = Vec::new();
        let mut list = |cowries: [u8; 12]| {
            let (mut list, mut count) = (List { start: edges.len() as u16, twin: 0, groups: [0; 4] }, 0);
            edges.push(Edges::PADDING);
            for sown in 0..=seeds {
                unmove::edges_into(cowries, sown.into(), |target, forbidden| {
                    if count > 0 && count % LANES == 0 {
                        edges.push(Edges::PADDING);
                    }
                    let last = edges.len() - 1;
                    edges[last].targets[count % LANES] = target;
                    edges[last].forbidden[count % LANES] = forbidden;
                    count += 1;
                });
                list.groups[usize::from(sown.min(3))..].fill(count.div_ceil(LANES).max(1) as u8);
            }
            list
        };
        let mut lists: Vec<List> = rows.iter().copied().map(&mut list).collect();
        let mut twins = Vec::new();
        for (row, cowries) in rows.iter().enumerate().filter(|(_, cowries)| seeds > 0 && cowries[6..] == [0; 6]) {
            let twin = unmove::turned(*cowries);
            lists[row].twin = lists.len() as u16;
            lists.push(list(twin));
            twins.push((ROWS.rank(&twin) as u32) << 4);
        }
        assert!(edges.len() <= usize::from(u16::MAX), "shards are cut small enough for 16-bit edge numbers");
        edges.shrink_to_fit();
        Shard {
            number,
            first_row,
            states: &mut [],
            frontier: vec![],
            next: vec![],
            log: vec![],
            far: vec![],
            edges,
            lists,
            twins,
        }
    }

    pub fn bind<'n>(self, states: &'n mut [u8]) -> Shard<'n> {
        let Shard { number, first_row, frontier, next, log, far, edges, lists, twins, .. } = self;
        Shard { number, first_row, states, frontier, next, log, far, edges, lists, twins }
    }

    pub fn boards(&self, grid: &Grid) -> usize {
        self.rows() * grid.columns.len()
    }

    /// Forgets all that is known.
    pub fn reopen(&mut self, grid: &Grid) {
        self.frontier = Vec::new();
        for (row, boards) in (self.first_row..).zip(self.states.chunks_mut(grid.columns.len())) {
            boards.fill(match ROWS.unrank(grid.id.cowries(), row)[..6].iter().filter(|&&held| held > 0).count() {
                // With no seed left nobody passes, and whoever has no move has lost.
                0 if grid.id.seeds() == 0 => grid.states.lost(0),
                moves => grid.states.open(0, moves.max(1) as u8),
            });
        }
    }

    pub fn rows(&self) -> usize {
        self.lists.len() - self.twins.len()
    }

    fn each_edge(&self, list: usize) -> impl Iterator<Item = (u32, u32)> {
        let List { start, groups, .. } = self.lists[list];
        let groups = &self.edges[start as usize..][..groups[3].into()];
        let edges = groups.iter().flat_map(|group| group.targets.into_iter().zip(group.forbidden));
        edges.filter(|&(_, forbidden)| forbidden != Edges::PADDING.forbidden[0])
    }

    /// Posts the value of every capture that leads into these rows of the lower tables.
    ///
    /// `lower` holds their values: for each row, all lower tables side by side.
    pub fn post_captures(
        &self,
        grid: &Grid,
        lower: &[u8],
        captures: &Captures,
        wanted: impl Fn(usize) -> bool,
        worker: &mut Worker,
    ) {
        for (row, values) in lower.chunks(lower.len() / self.rows()).enumerate() {
            for (target, forbidden) in self.each_edge(row).filter(|&(target, _)| wanted(grid.place(target).0)) {
                let (shard, row_offset) = grid.place(target);
                worker.updates.clear();
                worker.updates.extend(captures[&forbidden].iter().map(|capture| {
                    let value = capture.ceiling - values[capture.lower as usize];
                    u32::from(value) << KIND_SHIFT | (row_offset + capture.column)
                }));
                worker.outbox.post_all(shard, &worker.updates);
            }
        }
    }

    /// In the table without seeds, posts a win for every move that leaves the opponent no cowrie.
    pub fn post_last_moves(&self, grid: &Grid, worker: &mut Worker) {
        let ends = (0..self.rows()).filter(|&row| self.states[row] == grid.states.lost(0));
        for (target, _) in ends.flat_map(|row| self.each_edge(row)) {
            let (shard, offset) = grid.place(target);
            worker.outbox.post_all(shard, &[u32::from(grid.states.won_value(0)) << KIND_SHIFT | offset]);
        }
    }

    /// Settles the boards of `pass` whose distance is 1, as the frontier.
    pub fn seed_frontier(&mut self, grid: &Grid, pass: u8) {
        let won = grid.states.won_value(pass);
        for (states, start) in self.states.chunks_mut(64).zip((0..).step_by(64)) {
            prefetch(states, 2048);
            for at in set_bits(grid.kernel.find(states, [pass, won])) {
                let is_won = states[at] == won;
                states[at] = if is_won { grid.states.won(1) } else { grid.states.lost(1) };
                self.frontier.push((if is_won { NEXT_WON } else { NEXT_LOST }) << KIND_SHIFT | (start + at as u32));
            }
        }
    }

    /// Posts the frontier's updates to every board with a quiet move into it, and empties it.
    /// Returns how many boards it had, twins included: lost ones, then won ones.
    pub fn post_frontier(&mut self, grid: &Grid, worker: &mut Worker) -> [u64; 2] {
        let frontier = std::mem::take(&mut self.frontier);
        prefetch_all(&frontier[..frontier.len().min(1024)]);
        if frontier.len() > self.rows() / 8 {
            prefetch_all(&self.lists);
        }
        let is_sparse = 2 * frontier.len() < self.edges.len();
        if !is_sparse {
            touch(self.edges.iter().map(|group| group.targets[0]));
        }
        let width = grid.columns.len() as u32;
        let mut twins = Vec::new();
        for boards in frontier.chunks(BATCH) {
            self.post_batch(grid, boards, is_sparse, worker);
            let Batch { len, lists, columns, kinds } = &worker.batch;
            for at in 0..if self.twins.is_empty() { 0 } else { *len } {
                let twin = usize::from(self.lists[lists[at] as usize].twin);
                if twin != 0 {
                    let kind = kinds[at] >> KIND_SHIFT;
                    let column = unmove::turned_column(&grid.columns, columns[at]);
                    let (shard, row_offset) = grid.place(self.twins[twin - self.rows()]);
                    worker.outbox.post_all(shard, &[(TWIN_LOST + kind) << KIND_SHIFT | (row_offset + column)]);
                    twins.push((kind ^ 1) << KIND_SHIFT | (twin as u32 * width + column));
                }
            }
        }
        twins.chunks(BATCH).for_each(|boards| self.post_batch(grid, boards, true, worker));
        let won = [&frontier, &twins].map(|boards| boards.iter().map(|board| board >> KIND_SHIFT).sum::<u32>());
        let won = u64::from(won[0] + won[1]);
        [(frontier.len() + twins.len()) as u64 - won, won]
    }

    /// Posts for at most [`BATCH`] boards. A twin's row is the number of its list.
    fn post_batch(&self, grid: &Grid, boards: &[u32], fetch_edges: bool, worker: &mut Worker) {
        let Worker { outbox, batch, matches, .. } = worker;
        grid.kernel.fill(batch, boards, grid.columns.len() as u32);
        if fetch_edges {
            touch(batch.lists[..batch.len].iter().map(|&list| {
                let start = usize::from(self.lists[list as usize].start);
                prefetch(&self.edges, start + 1);
                self.edges[start].targets[0]
            }));
        }
        let lookup = Lookup { lists: &self.lists, edges: &self.edges, columns: &grid.columns, shift: grid.shift };
        let found = grid.kernel.quiet_moves(lookup, batch, matches);
        outbox.scatter(&matches.shards[..found], &matches.updates[..found]);
    }

    /// Whether so many updates are better served by reading all states in order.
    fn is_swamped(&self, updates: usize) -> bool {
        updates > 4 * self.states.len() / LINE
    }
}

/// Applies the `incoming` of each shard, given in chunks of at most [`CHUNK`] updates.
/// The boards it settles join the next frontier.
pub fn receive<'m, Chunks: Iterator<Item = &'m [u32]>>(
    grid: &Grid,
    mut shards: &mut [Shard],
    incoming: impl Fn(usize) -> Chunks,
    rules: &Rules,
) {
    let count = |shard: &Shard| incoming(shard.number).map(<[u32]>::len).sum::<usize>();
    let (mut flags, mut chunks) = ([0; CHUNK], Vec::new());
    let mut updates = shards.first().map_or(0, count);
    while let Some((shard, rest)) = shards.split_first_mut() {
        let next_updates = rest.first().map_or(0, count);
        let next = rest.first().filter(|next| updates > next_updates / 4 && next.is_swamped(next_updates));
        let mut stream: &[u8] = next.map_or(&[], |next| next.states);
        let share = stream.len().div_ceil(updates.max(1));
        chunks.clear();
        chunks.extend(incoming(shard.number));
        let chunk = |at: usize| chunks.get(at.wrapping_sub(1)).copied().unwrap_or_default();
        for at in (0..=chunks.len()).filter(|_| updates > 0) {
            let now = chunk(at);
            let (states, unread) = stream.split_at(stream.len().min(share * now.len()));
            stream = unread;
            let ahead = Ahead { boards_of: chunk(at + 1), chunk: chunk(at + 2), states };
            grid.kernel.apply(grid.packed, shard.states, rules, now, &ahead, &mut flags);
            // Doubling would let the frontiers outgrow the forecast.
            if shard.next.capacity() - shard.next.len() < now.len() {
                shard.next.reserve_exact(now.len() + (shard.next.len() / 4).max(updates / 4));
            }
            grid.kernel.keep_flagged(now, &flags, &mut shard.next);
        }
        if grid.packed {
            log::append(std::mem::take(&mut shard.next), &mut shard.log);
        }
        updates = next_updates;
        shards = rest;
    }
}
