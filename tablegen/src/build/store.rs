//! Where a table's states are kept while it is solved. The analysis is the same in either store.

use crate::error::BuildError;
use crate::retro::{Far, Grid, HELD_DISTANCE, Level, Retro, Shard, Tick, is_twin};
use std::borrow::Cow;

/// A byte for each board of a shard, as `retro::state` defines it.
pub type ShardStates<'s> = Result<Cow<'s, [u8]>, BuildError>;

/// What a pass has found in a shard.
pub struct Settled<'s> {
    /// States that are right for the boards it settled, and lower than theirs for all others.
    pub states: Cow<'s, [u8]>,
    pub far: Vec<Far>,
}

pub trait Store: Sync {
    /// The states are first made as bytes, for one of this many slices of the shards at a time.
    fn slices(&self) -> usize;

    /// The memory of a shard with this many boards.
    fn bytes(&self, boards: usize) -> usize;

    /// Takes in the shards that have states, which are those before the step at `distance` in `pass`.
    fn absorb(&mut self, retro: &mut Retro, pass: u8, distance: usize) -> Result<(), BuildError>;

    /// Fills every shard's own memory, once all slices are absorbed.
    fn begin(&mut self, retro: &mut Retro) -> Result<(), BuildError>;

    /// Whether a checkpoint can be written before the step at `distance`.
    fn can_pause(&self, distance: usize) -> bool;

    /// See [`Retro::step`].
    fn step(&mut self, retro: &mut Retro, pass: u8, distance: usize, tick: Tick) -> Result<Option<Level>, BuildError>;

    /// The states where a checkpoint can be written in `pass`, or the values after the last.
    fn states<'s>(&self, grid: &Grid, shard: &'s Shard, pass: u8) -> ShardStates<'s>;

    /// After a pass's last step.
    fn settled<'s>(&self, grid: &Grid, shard: &'s Shard) -> Result<Settled<'s>, BuildError>;

    /// Gives the boards that `pass` settled their values. `made` is the states that [`settled`](Self::settled) gave,
    /// unless they were the shard's own memory.
    fn close(&self, grid: &Grid, shard: &mut Shard, pass: u8, made: Vec<u8>) -> Result<(), BuildError>;

    /// After the last pass: the first board of a shard that has no value.
    fn first_open(&self, grid: &Grid, shard: &Shard) -> Option<usize>;
}

/// A byte of memory for each board, and no scratch files.
pub struct Bytes;

impl Store for Bytes {
    fn slices(&self) -> usize {
        1
    }

    fn bytes(&self, boards: usize) -> usize {
        boards
    }

    fn absorb(&mut self, _: &mut Retro, _: u8, _: usize) -> Result<(), BuildError> {
        Ok(())
    }

    fn begin(&mut self, _: &mut Retro) -> Result<(), BuildError> {
        Ok(())
    }

    fn can_pause(&self, distance: usize) -> bool {
        distance <= HELD_DISTANCE
    }

    fn step(&mut self, retro: &mut Retro, pass: u8, distance: usize, tick: Tick) -> Result<Option<Level>, BuildError> {
        // The first frontier is the largest by far, so it is found one shard at a time.
        let fetch = |grid: &Grid, shard: &mut Shard| {
            if distance == 1 {
                shard.seed_frontier(grid, pass);
            } else if distance > HELD_DISTANCE {
                shard.far.extend(shard.frontier.iter().map(|&board| Far::of(board, distance)));
                shard.frontier.retain(|&board| !is_twin(board));
            }
            Ok(())
        };
        retro.step(&retro.grid.states.quiet_rules(pass, distance), fetch, tick)
    }

    fn states<'s>(&self, _: &Grid, shard: &'s Shard, _: u8) -> ShardStates<'s> {
        Ok(Cow::Borrowed(shard.states))
    }

    fn settled<'s>(&self, _: &Grid, shard: &'s Shard) -> Result<Settled<'s>, BuildError> {
        Ok(Settled { states: Cow::Borrowed(shard.states), far: shard.far.clone() })
    }

    fn close(&self, grid: &Grid, shard: &mut Shard, pass: u8, _: Vec<u8>) -> Result<(), BuildError> {
        grid.kernel.close_pass(grid.states, pass, shard.states);
        shard.far = Vec::new();
        Ok(())
    }

    fn first_open(&self, grid: &Grid, shard: &Shard) -> Option<usize> {
        let values = grid.states.values();
        let highest = shard.states.iter().fold(0, |most, &state| state.max(most));
        (highest >= values).then(|| shard.states.iter().position(|&state| state >= values))?
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::scratch::Scratch;
    use crate::build::spool::Spools;
    use crate::build::spooled::Spooled;
    use crate::cluster::Alone;
    use crate::retro::{Executor, Kernel, Sharding};
    use kauri_tablebase::TableId;

    #[test]
    fn a_board_that_never_settles_is_found_in_either_store() {
        let dir = tempfile::tempdir().unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        std::fs::create_dir(dir.path().join(".building")).unwrap();
        let sharding = Sharding::new(TableId::new(1, 1).unwrap());
        for (is_spooled, stuck) in [(false, None), (false, Some(100)), (true, None), (true, Some(100))] {
            let (mut memory, executor) =
                (vec![0; 1000], Executor { cluster: &Alone, pool: &pool, kernel: Kernel::best() });
            let mut retro = Retro::new(sharding, 1 << 10, executor).unwrap().bind(&mut memory, |_| sharding.boards(0));
            let mut spooled = Spooled::new(Spools::new(Scratch::new(dir.path(), sharding.id), 0), &retro, 1).unwrap();
            let store: &mut dyn Store = if is_spooled { &mut spooled } else { &mut Bytes };
            // Every board has its value, but for one with a move that never closes, as in endless play.
            let states = retro.grid.states;
            stuck.into_iter().for_each(|board: usize| retro.shards[0].states[board] = states.open(0, 1));
            store.absorb(&mut retro, 1, 1).unwrap();
            store.begin(&mut retro).unwrap();
            assert!(store.step(&mut retro, 1, 1, &mut |_| Ok(())).unwrap().is_none());
            assert_eq!(store.first_open(&retro.grid, &retro.shards[0]), stuck);
        }
    }
}
