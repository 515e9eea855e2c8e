//! Getting memory into the cache in time.

/// The size of a cache line.
pub const LINE: usize = 64;

/// Asks for the cache line at `items[at]`, which need not be in bounds.
#[inline(always)]
pub fn prefetch<T>(items: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch(items.as_ptr().wrapping_add(at).cast(), std::arch::x86_64::_MM_HINT_T1);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every 64-bit ARM processor has it.
    unsafe {
        let line = items.as_ptr().wrapping_add(at);
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) line, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = (items, at);
}

/// Asks for all of `items`. Memory gives lines in order at twice the rate of scattered ones.
#[inline]
pub fn prefetch_all<T>(items: &[T]) {
    (0..items.len()).step_by((LINE / size_of::<T>()).max(1)).for_each(|at| prefetch(items, at));
}

/// Reads `words`, so that their lines are in the cache afterwards. A processor may drop a burst of prefetches.
#[inline]
pub fn touch(words: impl Iterator<Item = u32>) {
    std::hint::black_box(words.fold(0, |any, word| any | word));
}
