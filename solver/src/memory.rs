//! Large buffers.

use std::collections::TryReserveError;

/// An empty vector with room for `capacity` items, on huge pages where the system gives them.
pub fn huge_vec<T>(capacity: usize) -> Result<Vec<T>, TryReserveError> {
    let mut items = Vec::<T>::new();
    items.try_reserve_exact(capacity)?;
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = items.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        if let Some(length) = (capacity * size_of::<T>()).checked_sub(skipped) {
            // SAFETY: the range lies within the allocation, and the advice changes no contents.
            unsafe { libc::madvise(start.add(skipped).cast(), length / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE) };
        }
    }
    Ok(items)
}
