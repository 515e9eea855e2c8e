//! What a board or a move is worth, as a number of which the mover wants the greatest.

use kauri_tablebase::TableId;

/// A worth whose default is the least. A distance of 0 is one that is not stored.
pub trait Rank: Copy + Ord + Default + Send + Sync {
    /// That of a board.
    fn of_entry(id: TableId, value: u8, distance: u8) -> Self;

    /// That of a quiet move or a pass to a board, for the other player.
    fn of_move_to(id: TableId, value: u8, distance: u8, plies: u16) -> Self;

    /// That of a capture which is worth `value`.
    fn of_capture(id: TableId, value: u8) -> Self;
}

/// The number of the value alone.
impl Rank for u8 {
    #[inline(always)]
    fn of_entry(_: TableId, value: u8, _: u8) -> u8 {
        value
    }

    #[inline(always)]
    fn of_move_to(id: TableId, value: u8, _: u8, _: u16) -> u8 {
        id.values() - 1 - value
    }

    #[inline(always)]
    fn of_capture(_: TableId, value: u8) -> u8 {
        value
    }
}

const DISTANCE_BITS: u32 = 9;
const DISTANCE_MASK: u16 = (1 << DISTANCE_BITS) - 1;

/// The number of the value, above 9 bits for the distance. Those are inverted for the favoured side, which hurries.
/// They are 0 for either side if the distance is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u16);

impl Key {
    /// Above every key of a board.
    pub const NONE: Key = Key(u16::MAX);

    #[inline(always)]
    fn new(id: TableId, value: u8, distance: u16) -> Key {
        let inversion = if id.is_favourable(value) && distance > 0 { DISTANCE_MASK } else { 0 };
        Key(u16::from(value) << DISTANCE_BITS | (distance ^ inversion) & DISTANCE_MASK)
    }

    #[inline(always)]
    pub fn value(self) -> u8 {
        (self.0 >> DISTANCE_BITS) as u8
    }

    #[inline(always)]
    pub fn distance(self, id: TableId) -> u16 {
        let inversion = if id.is_favourable(self.value()) { DISTANCE_MASK } else { 0 };
        (self.0 ^ inversion) & DISTANCE_MASK
    }

    #[inline(always)]
    pub fn without_distance(self) -> Key {
        Key(self.0 & !DISTANCE_MASK)
    }

    /// The key of a quiet move or a pass to a board that has this one. The greater this is, the less is that.
    #[inline(always)]
    pub fn before(self, id: TableId, plies: u16) -> Key {
        Key::new(id, (id.values() - 1).wrapping_sub(self.value()), self.distance(id) + plies)
    }
}

impl Rank for Key {
    #[inline(always)]
    fn of_entry(id: TableId, value: u8, distance: u8) -> Key {
        Key::new(id, value, distance.into())
    }

    #[inline(always)]
    fn of_move_to(id: TableId, value: u8, distance: u8, plies: u16) -> Key {
        let distance = if distance > 0 { u16::from(distance) + plies } else { 0 };
        Key::new(id, id.values() - 1 - value, distance)
    }

    #[inline(always)]
    fn of_capture(id: TableId, value: u8) -> Key {
        Key::new(id, value, 1)
    }
}
