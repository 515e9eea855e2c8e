//! Holding a game to its move numbers. A lost or stray move can leave a legal game; then only the numbers show it.

use kauri_rules::Side;

/// What a number may count: turns or sowings (which differ by passes), in pairs or singly.
const SCHEMES: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Numbering {
    /// The turns before the next sowing, South's being the even ones, and the sowings before it.
    counts: [i64; 2],
    /// For each scheme that fits so far, the number of the game's first move; `None` before any is written.
    firsts: Option<[Option<i64>; SCHEMES]>,
    /// The last number written.
    pub last: Option<u32>,
    /// How many were written.
    pub written: usize,
    /// Whether a number may stand for more than one move of each player. The moves under the first show that.
    is_sparse: bool,
}

impl Numbering {
    pub fn new() -> Numbering {
        Numbering { counts: [0, 0], firsts: None, last: None, written: 0, is_sparse: false }
    }

    /// The numbering after a sowing by `mover`. `None` if `number`, which stands before it, or the want of one fits no
    /// scheme. `is_reply` says that the number has the dots of a second move.
    pub fn after(mut self, mover: Side, number: Option<u32>, is_reply: bool) -> Option<Numbering> {
        let [turns, sowings] = &mut self.counts;
        let passed = (*turns + mover as i64) % 2 == 1;
        *turns += i64::from(passed);
        *sowings += i64::from(is_reply && *sowings == 0);
        let offsets = [*turns / 2, *sowings / 2, *turns, *sowings];
        let opens = [passed || *turns % 2 == 0, *sowings % 2 == 0, true, true];
        self.counts = self.counts.map(|count| count + 1);
        let fits = |scheme: usize| match (self.firsts, number.map(i64::from)) {
            (None, number) => number.map(|number| number - offsets[scheme]),
            (Some(firsts), None) => firsts[scheme].filter(|_| scheme < 2),
            (Some(firsts), Some(written)) => firsts[scheme]
                .filter(|first| first + offsets[scheme] == written && (opens[scheme] || number == self.last)),
        };
        let firsts = std::array::from_fn(fits);
        if self.firsts.is_some() || number.is_some() {
            firsts.iter().flatten().next()?;
            self.firsts = Some(firsts);
        }
        self.last = number.or(self.last);
        self.written += usize::from(number.is_some());
        let covers = |scheme: usize| firsts[scheme].map(|first| first + offsets[scheme]) == self.last.map(i64::from);
        let is_covered = (0..SCHEMES).any(covers);
        self.is_sparse |= !is_covered && self.written == 1;
        (is_covered || self.is_sparse).then_some(self)
    }

    /// The same for a variation, which needs no numbers.
    pub fn sparse(self) -> Numbering {
        Numbering { is_sparse: true, ..self }
    }

    /// Whether the next sowing needs no number of its own.
    pub fn covers_next(self, mover: Side) -> bool {
        self.after(mover, None, false).is_some_and(|next| next.is_sparse == self.is_sparse)
    }

    /// The number of the first move, counted in pairs; `None` if no number is written.
    pub fn first(&self) -> Option<usize> {
        let in_pairs = |(scheme, first): (usize, Option<i64>)| first.map(|n| if scheme < 2 { n } else { (n + 1) / 2 });
        self.firsts?.into_iter().enumerate().find_map(in_pairs).map(|first| first.max(1) as usize)
    }
}
