//! A [`Cluster`] of the ranks of an MPI job.

use crate::cluster::Cluster;
use mpi::Threading::Funneled;
use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

/// The most numbers in one message: far below MPI's 32-bit counts, in bytes too.
const PIECE: usize = 1 << 20;

/// This process's part in an MPI job. Only the thread that joined may use it.
pub struct Mpi {
    world: SimpleCommunicator,
    neighbours: usize,
    /// Dropped last, which ends MPI.
    _universe: Universe,
}

impl Mpi {
    /// Joins the job, unless this process has done so before, or the library allows no other threads beside the one that calls it.
    pub fn join() -> Option<Mpi> {
        let (universe, _) = mpi::initialize_with_threading(Funneled).filter(|(_, granted)| *granted >= Funneled)?;
        let world = universe.world();
        let neighbours = world.split_shared(0).size() as usize;
        Some(Mpi { world, neighbours, _universe: universe })
    }

    /// Ends every rank, wherever it is waiting.
    pub fn abort(&self, exit_code: u8) -> ! {
        self.world.abort(exit_code.into())
    }
}

impl Cluster for Mpi {
    fn rank(&self) -> usize {
        self.world.rank() as usize
    }

    fn ranks(&self) -> usize {
        self.world.size() as usize
    }

    fn ranks_on_this_machine(&self) -> usize {
        self.neighbours
    }

    fn exchange(&self, outgoing: &[Vec<u32>], incoming: &mut [Vec<u32>]) {
        let me = self.rank();
        let ranks = self.ranks();
        let sending: Vec<u64> = outgoing.iter().map(|message| message.len() as u64).collect();
        let mut receiving = vec![0u64; ranks];
        self.world.all_to_all_into(&sending[..], &mut receiving[..]);
        // In step `n` each rank sends `n` ranks on, so no rank is sent to by all at once.
        for step in 0..ranks {
            let to = (me + step) % ranks;
            let from = (me + ranks - step) % ranks;
            let message = &mut incoming[from];
            let length = receiving[from] as usize;
            message.reserve_exact(length.saturating_sub(message.len()));
            message.resize(length, 0);
            mpi::request::scope(|scope| {
                let send = |piece| self.world.process_at_rank(to as i32).immediate_send(scope, piece);
                let requests: Vec<_> = outgoing[to].chunks(PIECE).map(send).collect();
                for piece in message.chunks_mut(PIECE) {
                    self.world.process_at_rank(from as i32).receive_into(piece);
                }
                requests.into_iter().for_each(|request| request.wait_without_status());
            });
        }
    }

    fn sum(&self, numbers: &mut [u64]) {
        for piece in numbers.chunks_mut(PIECE) {
            let mine = piece.to_vec();
            self.world.all_reduce_into(&mine[..], piece, SystemOperation::sum());
        }
    }
}
