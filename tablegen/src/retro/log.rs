//! Lists of settled boards, coded for a scratch file.
//!
//! A list is its length and then its entries, rising, each as the step from the one before. An entry is a board's offset
//! above the two bits of its kind. Numbers take seven bits a byte, lowest first. Lists may follow each other.

use super::updates::{KIND_SHIFT, OFFSET};

fn put(mut number: u32, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn take(bytes: &mut std::slice::Iter<u8>) -> Option<u32> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let &byte = bytes.next()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}

/// Appends boards, given as the updates that they send.
pub fn append(mut updates: Vec<u32>, out: &mut Vec<u8>) {
    if updates.is_empty() {
        return;
    }
    updates.iter_mut().for_each(|update| *update = (*update & OFFSET) << 2 | *update >> KIND_SHIFT);
    updates.sort_unstable();
    let (mut coded, mut last) = (Vec::with_capacity(2 * updates.len() + 8), 0);
    put(updates.len() as u32, &mut coded);
    updates.into_iter().for_each(|entry| put(entry - std::mem::replace(&mut last, entry), &mut coded));
    // Doubling would let the lists outgrow the forecast.
    out.reserve_exact(coded.len());
    out.extend(coded);
}

/// Calls `each` with the kind and the offset of every entry.
pub fn read(bytes: &[u8], mut each: impl FnMut(u32, u32)) {
    let bytes = &mut bytes.iter();
    while let Some(length) = take(bytes) {
        let mut entry = 0;
        for step in (0..length).map_while(|_| take(bytes)) {
            entry += step;
            each(entry & 3, entry >> 2);
        }
    }
}
