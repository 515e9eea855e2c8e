//! One cache line of the hash table: a sequence lock and three entries, each a 96-bit key and a data word.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};

pub const WAYS: usize = 3;

/// The low and high parts of a key.
pub type Tag = (u64, u32);

#[repr(C, align(64))]
pub struct Bucket {
    /// Odd while a writer is at work.
    version: AtomicU32,
    high: [AtomicU32; WAYS],
    low: [AtomicU64; WAYS],
    data: [AtomicU64; WAYS],
}

/// Buckets of zeros, whose memory the system gives only as it is touched.
///
/// Allocators clear memory themselves when it must be aligned like a bucket, so this is allocated as words.
pub struct Buckets {
    words: Box<[AtomicU64]>,
    skipped: usize,
    count: usize,
}

const WORDS: usize = size_of::<Bucket>() / size_of::<AtomicU64>();

impl Buckets {
    pub fn new(count: usize) -> Option<Buckets> {
        let words = bytemuck::try_zeroed_slice_box::<AtomicU64>(count.checked_add(1)?.checked_mul(WORDS)?).ok()?;
        let skipped = words.as_ptr().addr().wrapping_neg() % align_of::<Bucket>() / size_of::<AtomicU64>();
        Some(Buckets { words, skipped, count })
    }

    #[inline]
    pub fn all(&self) -> &[Bucket] {
        // SAFETY: `new` left room for `count` buckets after the `skipped` words that align them. Both types consist of
        // atomics, so any bits are valid and writing through a shared reference is allowed. Nothing reads the words as such.
        unsafe { std::slice::from_raw_parts(self.words.as_ptr().add(self.skipped).cast(), self.count) }
    }
}

impl Bucket {
    #[inline]
    pub fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing, and every x86-64 processor has it.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(self).cast());
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: a prefetch reads nothing, and every 64-bit ARM processor has it.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) self, options(nostack, readonly, preserves_flags));
        }
    }

    /// Makes the system supply the page of an unused bucket.
    pub fn touch(&self) {
        self.version.store(0, Relaxed);
    }

    /// The data of each entry that has this tag, and 0 for the others. All are 0 while a writer is in the way.
    #[inline]
    pub fn read(&self, tag: Tag) -> [u64; WAYS] {
        for _ in 0..64 {
            let version = self.version.load(Acquire);
            let entries = self.matching(tag);
            fence(Acquire);
            if version.is_multiple_of(2) && self.version.load(Relaxed) == version {
                return entries;
            }
            std::hint::spin_loop();
        }
        [0; WAYS]
    }

    /// Writes the entry that `choose` names, if any. It is given the data that has this tag, and all the data.
    #[inline]
    pub fn update(&self, tag: Tag, choose: impl FnOnce([u64; WAYS], [u64; WAYS]) -> Option<(usize, u64)>) {
        let version = self.lock();
        if let Some((way, data)) = choose(self.matching(tag), std::array::from_fn(|way| self.data[way].load(Relaxed))) {
            self.low[way].store(tag.0, Relaxed);
            self.high[way].store(tag.1, Relaxed);
            self.data[way].store(data, Relaxed);
        }
        self.version.store(version.wrapping_add(2), Release);
    }

    /// Empties the bucket, which no other thread may be using.
    pub fn take(&self) -> [(Tag, u64); WAYS] {
        std::array::from_fn(|way| {
            let entry = ((self.low[way].load(Relaxed), self.high[way].load(Relaxed)), self.data[way].load(Relaxed));
            self.data[way].store(0, Relaxed);
            entry
        })
    }

    #[inline]
    fn matching(&self, (low, high): Tag) -> [u64; WAYS] {
        std::array::from_fn(|way| {
            let same = (self.low[way].load(Relaxed) == low) & (self.high[way].load(Relaxed) == high);
            self.data[way].load(Relaxed) * u64::from(same)
        })
    }

    /// Makes the version odd, and returns the even one before it.
    #[inline]
    fn lock(&self) -> u32 {
        loop {
            let version = self.version.load(Relaxed) & !1;
            if self.version.compare_exchange(version, version + 1, Acquire, Relaxed).is_ok() {
                // A reader that sees any of the writes to come must see the odd version too.
                fence(Release);
                return version;
            }
            std::thread::yield_now();
        }
    }
}
