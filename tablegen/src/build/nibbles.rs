//! A quick, light packing of states for checkpoints. Entropy coding would save a quarter of the room,
//! and add a tenth to the time of a build.
//!
//! ```text
//! the palette: the 15 commonest states
//! a nibble for each state of every whole group of 64: its place in the palette, or 15 for an escape
//! each group's escaped states, ordered by their place modulo 16
//! the states after the last whole group
//! ```

use kauri_rules::set_bits;

const GROUP: usize = 64;
/// Groups packed while they are in the cache.
const RUN: usize = 64;
const ESCAPE: u8 = 15;
/// One state in this many is counted for the palette. A prime, so that no column is favoured.
const SAMPLED: usize = 257;

type Palette = [u8; ESCAPE as usize];

fn palette(states: &[u8]) -> Palette {
    let mut counts = [0usize; 256];
    states.iter().step_by(SAMPLED).for_each(|&state| counts[usize::from(state)] += 1);
    let mut order: [u8; 256] = std::array::from_fn(|state| state as u8);
    order.sort_by_key(|&state| std::cmp::Reverse(counts[usize::from(state)]));
    std::array::from_fn(|place| order[place])
}

/// The places in a group whose nibbles are escapes.
#[inline(always)]
fn escapes(nibbles: &[u8; GROUP / 2]) -> impl Iterator<Item = usize> {
    let mask = nibbles.as_chunks().0.iter().rev().fold(0, |mask, &word| {
        let word = u64::from_le_bytes(word);
        let pairs = word & word >> 1;
        mask << 1 | pairs & pairs >> 2 & 0x1111_1111_1111_1111
    });
    set_bits(mask).map(|bit| (16 * bit + bit / 4) % GROUP)
}

/// Appends `states`, packed.
pub fn pack(states: &[u8], out: &mut Vec<u8>) {
    let palette = palette(states);
    let (groups, rest) = states.as_chunks::<GROUP>();
    let mut codes = [ESCAPE; 256];
    palette.into_iter().zip(0..).for_each(|(state, code)| codes[usize::from(state)] = code);
    let of_pairs = codes.map(|second| codes.map(|first| second << 4 | first));
    let of_pairs = of_pairs.as_flattened();
    out.extend(palette);
    let start = out.len();
    out.resize(start + groups.len() * GROUP / 2, 0);
    let mut escaped = [0; RUN * GROUP];
    for (groups, start) in groups.chunks(RUN).zip((start..).step_by(RUN * GROUP / 2)) {
        let (nibbles, _) = out[start..].as_chunks_mut::<{ GROUP / 2 }>();
        for (pair, nibbles) in groups.as_flattened().as_chunks().0.iter().zip(nibbles.as_flattened_mut()) {
            *nibbles = of_pairs[usize::from(u16::from_le_bytes(*pair))];
        }
        let mut count = 0;
        for (group, nibbles) in groups.iter().zip(nibbles) {
            for at in escapes(nibbles) {
                escaped[count % escaped.len()] = group[at];
                count += 1;
            }
        }
        out.extend(&escaped[..count]);
    }
    out.extend(rest);
}

/// Fills `states` from the start of `packed` and returns what follows, or `None` if it is too short.
pub fn unpack<'a>(packed: &'a [u8], states: &mut [u8]) -> Option<&'a [u8]> {
    let (groups, rest) = states.as_chunks_mut::<GROUP>();
    let (palette, packed): (&Palette, _) = packed.split_first_chunk()?;
    let (nibbles, escaped) = packed.split_at_checked(groups.len() * GROUP / 2)?;
    let pairs: [[u8; 2]; 256] = std::array::from_fn(|pair| [pair % 16, pair / 16].map(|code| palette[code % 15]));
    let mut escaped = escaped.iter();
    for (group, nibbles) in groups.iter_mut().zip(nibbles.as_chunks::<{ GROUP / 2 }>().0) {
        group.copy_from_slice(nibbles.map(|pair| pairs[usize::from(pair)]).as_flattened());
        for at in escapes(nibbles) {
            group[at] = *escaped.next()?;
        }
    }
    let (last, after) = escaped.as_slice().split_at_checked(rest.len())?;
    rest.copy_from_slice(last);
    Some(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The layout as the top of this file words it, one state at a time.
    fn pack_plainly(states: &[u8]) -> Vec<u8> {
        let palette = palette(states);
        let (whole, rest) = states.split_at(states.len() / GROUP * GROUP);
        let code = |state: u8| palette.iter().position(|&common| common == state).map_or(ESCAPE, |place| place as u8);
        let nibbles = whole.chunks(2).map(|pair| code(pair[0]) + 16 * code(pair[1]));
        let mut escaped: Vec<usize> = (0..whole.len()).filter(|&at| code(whole[at]) == ESCAPE).collect();
        escaped.sort_by_key(|at| (at / GROUP, at % 16));
        let escaped = escaped.into_iter().map(|at| whole[at]);
        palette.into_iter().chain(nibbles).chain(escaped).chain(rest.iter().copied()).collect()
    }

    #[test]
    fn states_match_the_plain_packing_and_come_back_whole() {
        let mut rng = fastrand::Rng::with_seed(5);
        for (length, most) in [0, 1, 63, 64, 65, 4096, 20_001].into_iter().flat_map(|n| [(n, 0), (n, 20), (n, 255)]) {
            let states: Vec<u8> = (0..length).map(|_| 255 - rng.u8(..=most)).collect();
            let (mut packed, mut unpacked) = (Vec::new(), vec![7; length]);
            pack(&states, &mut packed);
            assert_eq!(packed, pack_plainly(&states));
            assert_eq!(unpack(&packed[..packed.len() - 1], &mut unpacked), None);
            packed.extend(b"more");
            assert_eq!(unpack(&packed, &mut unpacked), Some(&b"more"[..]));
            assert_eq!(unpacked, states);
        }
    }
}
