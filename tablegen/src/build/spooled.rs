//! The store for little memory: three bits a board, and all else in scratch files that are streamed in row order.
//!
//! Each value has a *set* of boards, as a bitmap for each shard. Until the value's pass, those are the boards whose best
//! capture is worth it; afterwards, the boards that have it. A pass writes each frontier to its *log*, from which the
//! distances and its two new sets are made when it ends.

use super::spool::{Spool, Spools};
use super::store::{Settled, ShardStates, Store};
use crate::error::BuildError;
use crate::retro::{
    Far, Grid, HELD_DISTANCE, KIND_SHIFT, Level, NEXT_LOST, NEXT_WON, OFFSET, Retro, Shard, Tick, counts,
    distance_in_frontier, is_twin, log,
};
use kauri_rules::set_bits;

/// A slice's bytes must fit in the memory of all counts.
pub const SLICES: usize = 3;

/// Stands for a board that is in no set.
const NO_SET: u8 = u8::MAX;

pub struct Spooled {
    spools: Spools,
    ranks: usize,
    /// The number of this rank's shards.
    shards: usize,
    sets: Vec<Spool>,
    /// The counts, until they are loaded.
    counts: Option<Spool>,
    /// The log of the pass in hand.
    log: Spool,
    /// The distance of the last frontier in the log.
    logged: usize,
}

/// The boards of a bitmap.
fn members(bitmap: &[u8]) -> impl Iterator<Item = usize> {
    let words = bitmap.as_chunks().0.iter().zip((0..).step_by(64));
    words.flat_map(|(&word, start)| set_bits(u64::from_le_bytes(word)).map(move |bit| start + bit))
}

/// The bitmap of the boards that have this state.
fn bitmap(grid: &Grid, states: &[u8], wanted: u8) -> Vec<u8> {
    states
        .chunks(64)
        .map(|states| grid.kernel.find(states, [wanted; 2]).to_le_bytes())
        .collect::<Vec<_>>()
        .into_flattened()
}

impl Spooled {
    pub fn new(spools: Spools, retro: &Retro, ranks: usize) -> Result<Spooled, BuildError> {
        Ok(Spooled {
            ranks,
            shards: retro.shards.len(),
            sets: (0..retro.grid.states.values()).map(|_| spools.create()).collect::<Result<_, _>>()?,
            counts: Some(spools.create()?),
            log: spools.create()?,
            logged: 0,
            spools,
        })
    }

    fn piece(&self, shard: &Shard) -> usize {
        shard.number / self.ranks
    }

    fn frontier_piece(&self, shard: &Shard, distance: usize) -> usize {
        (distance - 1) * self.shards + self.piece(shard)
    }

    fn set(&self, grid: &Grid, shard: &Shard, value: u8) -> Result<Vec<u8>, BuildError> {
        self.sets[usize::from(value)].read_packed(self.piece(shard), 8 * shard.boards(grid).div_ceil(64))
    }

    /// Every board's value, once all sets are final.
    fn values(&self, grid: &Grid, shard: &Shard) -> Result<Vec<u8>, BuildError> {
        // Bit `n` of each byte, in the lowest bit of byte `n`.
        let spread: [u64; 256] = std::array::from_fn(|byte| set_bits(byte as u64).map(|bit| 1 << (8 * bit)).sum());
        let boards = shard.boards(grid);
        let last = grid.states.values() - 1;
        let mut digits = vec![vec![0u8; boards.div_ceil(8)]; last.ilog2() as usize + 1];
        for value in 1..=last {
            let set = self.set(grid, shard, value)?;
            for digit in set_bits(value.into()) {
                digits[digit].iter_mut().zip(&set).for_each(|(digit, members)| *digit |= members);
            }
        }
        let mut values = vec![[0; 8]; boards.div_ceil(8)];
        for digit in digits.iter().rev() {
            for (eight, &bits) in values.iter_mut().zip(digit) {
                *eight = (u64::from_le_bytes(*eight) << 1 | spread[usize::from(bits)]).to_le_bytes();
            }
        }
        let mut values = values.into_flattened();
        values.truncate(boards);
        Ok(values)
    }

    /// Logs what a pass that was begun in bytes has settled before the step at `distance`.
    fn log_settled(&self, grid: &Grid, shard: &mut Shard, distance: usize) -> Result<(), BuildError> {
        let write = |piece: usize, boards: Vec<u32>| {
            let mut coded = Vec::new();
            log::append(boards, &mut coded);
            self.log.write(piece, &coded)
        };
        for step in 1..distance {
            let lost = grid.states.lost(step);
            let wanted = [lost, grid.states.won(step)];
            let mut boards = Vec::new();
            for (states, start) in shard.states.chunks(64).zip((0..).step_by(64)) {
                for at in set_bits(grid.kernel.find(states, wanted)) {
                    let kind = if states[at] == lost { NEXT_LOST } else { NEXT_WON };
                    boards.push(kind << KIND_SHIFT | (start + at as u32));
                }
            }
            write(self.frontier_piece(shard, step), boards)?;
        }
        write(self.frontier_piece(shard, distance), std::mem::take(&mut shard.frontier))
    }

    /// Settles the boards at distance 1, and logs them. All must be settled before any sends its updates.
    fn seed(&mut self, retro: &mut Retro, pass: u8) -> Result<(), BuildError> {
        let won = retro.grid.states.won_value(pass);
        self.log = self.spools.create()?;
        retro.each_shard(|grid, shard| {
            let mut frontier = Vec::new();
            for (value, kind) in [(pass, NEXT_LOST), (won, NEXT_WON)] {
                for board in members(&self.set(grid, shard, value)?) {
                    counts::update(shard.states, board, |count| {
                        let left = if kind == NEXT_WON { 0 } else { count.saturating_sub(1) };
                        frontier.extend((count > 0 && left == 0).then_some(kind << KIND_SHIFT | board as u32));
                        left.into()
                    });
                }
            }
            let mut coded = Vec::new();
            log::append(frontier, &mut coded);
            self.log.write(self.frontier_piece(shard, 1), &coded)
        })?;
        for value in [pass, won] {
            self.sets[usize::from(value)] = self.spools.create()?;
        }
        Ok(())
    }
}

impl Store for Spooled {
    fn slices(&self) -> usize {
        SLICES
    }

    fn bytes(&self, boards: usize) -> usize {
        counts::bytes(boards)
    }

    fn absorb(&mut self, retro: &mut Retro, pass: u8, distance: usize) -> Result<(), BuildError> {
        let states = retro.grid.states;
        let counts = self.counts.as_ref().expect("the counts are loaded after the last slice");
        // Once a pass has taken its first step, its own captures no longer count as open moves.
        let next_pass = if distance == 1 { pass } else { pass + 1 };
        let split: [(u8, Option<u8>); 256] = std::array::from_fn(|state| states.split(next_pass, state as u8));
        let count_of = split.map(|(count, _)| count);
        let set_of = split.map(|(_, set)| set.unwrap_or(NO_SET));
        retro.each_shard(|grid, shard| {
            if distance > 1 {
                self.log_settled(grid, shard, distance)?;
            }
            let mut packed = vec![0; counts::bytes(shard.states.len())];
            for (states, packed) in shard.states.chunks_mut(64).zip(packed.chunks_mut(24)) {
                let mut each = [0; 64];
                for (state, count) in states.iter_mut().zip(&mut each) {
                    *count = count_of[usize::from(*state)];
                    *state = set_of[usize::from(*state)];
                }
                counts::pack(&each[..states.len()], packed);
            }
            let write =
                |(set, value): (&Spool, u8)| set.write_packed(self.piece(shard), &bitmap(grid, shard.states, value));
            self.sets.iter().zip(0..).try_for_each(write)?;
            counts.write_packed(self.piece(shard), &packed)
        })
    }

    fn begin(&mut self, retro: &mut Retro) -> Result<(), BuildError> {
        retro.grid.packed = true;
        let counts = self.counts.take().expect("the counts are loaded once");
        retro.each_shard(|_, shard| {
            let packed = counts.read_packed(self.piece(shard), shard.states.len())?;
            shard.states[..packed.len()].copy_from_slice(&packed);
            shard.states[packed.len()..].fill(0);
            Ok(())
        })
    }

    fn can_pause(&self, distance: usize) -> bool {
        distance == 1
    }

    fn step(&mut self, retro: &mut Retro, pass: u8, distance: usize, tick: Tick) -> Result<Option<Level>, BuildError> {
        if distance == 1 {
            self.seed(retro, pass)?;
        }
        let fetch = |_: &Grid, shard: &mut Shard| {
            let coded = self.log.read(self.frontier_piece(shard, distance))?;
            shard.frontier.reserve(coded.len());
            log::read(&coded, |boards| shard.frontier.extend_from_slice(boards));
            if is_twin(shard.frontier.iter().fold(0, |any, board| any | board)) {
                shard.frontier.retain(|&board| !is_twin(board));
            }
            Ok(())
        };
        let level = retro.step(&counts::rules(), fetch, tick)?;
        self.logged = distance + 1;
        for shard in &mut retro.shards {
            self.log.write(self.frontier_piece(shard, self.logged), &std::mem::take(&mut shard.log))?;
        }
        Ok(level)
    }

    fn states<'s>(&self, grid: &Grid, shard: &'s Shard, pass: u8) -> ShardStates<'s> {
        if pass == grid.states.passes {
            return self.values(grid, shard).map(Into::into);
        }
        let (states, mut each) = (grid.states, vec![0; shard.boards(grid)]);
        counts::unpack(shard.states, &mut each);
        let mut joined: Vec<u8> = each.iter().map(|&count| states.open(0, count)).collect();
        for value in 0..states.values() {
            let is_final = value < pass || value >= states.values() - pass;
            for board in members(&self.set(grid, shard, value)?).filter(|&board| is_final || each[board] > 0) {
                joined[board] = states.joined(each[board], value);
            }
        }
        Ok(joined.into())
    }

    fn settled<'s>(&self, grid: &Grid, shard: &'s Shard) -> Result<Settled<'s>, BuildError> {
        let mut states = vec![0; shard.boards(grid)];
        let mut far = Vec::new();
        for step in 1..=self.logged {
            let of_kind = [0, 1, 2, 3].map(|kind: u32| {
                let distance = distance_in_frontier(kind << KIND_SHIFT, step);
                if kind % 2 == NEXT_WON { grid.states.won(distance) } else { grid.states.lost(distance) }
            });
            log::read(&self.log.read(self.frontier_piece(shard, step))?, |boards| {
                for board in boards {
                    states[(board & OFFSET) as usize] = of_kind[(board >> KIND_SHIFT) as usize % 4];
                }
                if step > HELD_DISTANCE {
                    far.extend(boards.iter().map(|&board| Far::of(board, step)));
                }
            });
        }
        Ok(Settled { states: states.into(), far })
    }

    fn close(&self, grid: &Grid, shard: &mut Shard, pass: u8, mut made: Vec<u8>) -> Result<(), BuildError> {
        let won = grid.states.won_value(pass);
        made.iter_mut().for_each(|state| {
            *state = if *state == 0 {
                NO_SET
            } else if grid.states.is_won(*state) {
                won
            } else {
                pass
            }
        });
        let write =
            |value: u8| self.sets[usize::from(value)].write_packed(self.piece(shard), &bitmap(grid, &made, value));
        [pass, won].into_iter().try_for_each(write)
    }

    fn first_open(&self, _: &Grid, shard: &Shard) -> Option<usize> {
        counts::first_open(shard.states)
    }
}
