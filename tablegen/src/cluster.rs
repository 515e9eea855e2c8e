//! How the processes of one build talk to each other.

use crate::error::BuildError;

/// The processes (ranks) that share a build. Every rank makes the same calls in the same order.
pub trait Cluster {
    /// This process's number, from 0.
    fn rank(&self) -> usize;
    /// The number of processes.
    fn ranks(&self) -> usize;
    /// The number of processes that share this one's memory, itself included.
    fn ranks_on_this_machine(&self) -> usize;
    /// Sends `outgoing[r]` to rank `r`, and puts what that rank sent in `incoming[r]`.
    fn exchange(&self, outgoing: &[Vec<u32>], incoming: &mut [Vec<u32>]);
    /// Replaces each number by its sum over all ranks, modulo 2⁶⁴.
    fn sum(&self, numbers: &mut [u64]);
}

/// A build in one process.
pub struct Alone;

impl Cluster for Alone {
    fn rank(&self) -> usize {
        0
    }

    fn ranks(&self) -> usize {
        1
    }

    fn ranks_on_this_machine(&self) -> usize {
        1
    }

    fn exchange(&self, outgoing: &[Vec<u32>], incoming: &mut [Vec<u32>]) {
        incoming.clone_from_slice(outgoing);
    }

    fn sum(&self, _: &mut [u64]) {}
}

impl dyn Cluster + '_ {
    pub(crate) fn is_first(&self) -> bool {
        self.rank() == 0
    }

    /// The sum of one number from each rank. No rank returns before all have called.
    pub(crate) fn total(&self, number: u64) -> u64 {
        let mut numbers = [number];
        self.sum(&mut numbers);
        numbers[0]
    }

    /// Waits for all ranks.
    pub(crate) fn barrier(&self) {
        self.total(0);
    }

    /// Fails on every rank if it fails on any. Only the first failing rank gets the real error.
    pub(crate) fn agree<T>(&self, result: Result<T, BuildError>) -> Result<T, BuildError> {
        match self.gather(result.is_err().into()).iter().position(|&failed| failed > 0) {
            Some(first) if first != self.rank() => Err(BuildError::Elsewhere),
            _ => result,
        }
    }

    /// One number from each rank.
    pub(crate) fn gather(&self, number: u64) -> Vec<u64> {
        let mut numbers = vec![0; self.ranks()];
        numbers[self.rank()] = number;
        self.sum(&mut numbers);
        numbers
    }
}
