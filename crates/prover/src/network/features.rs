//! What the network sees of a position: a few rows of its first layer.

use super::lookahead::Replies;
use crate::node::Node;
use kauri_rules::Board;

/// Changes of the lead are told apart in this many steps, and seeds still needed in this many.
const SWINGS: usize = 17;
const SHORTFALLS: usize = 12;

const PITS: usize = 0;
const FATAL_MOVES: usize = PITS + 12 * 32 * 6;
const MOVES: usize = FATAL_MOVES + 6;
const EXCHANGES: usize = MOVES + 6 * 8 * SWINGS;
const RACES: usize = EXCHANGES + SWINGS * SWINGS;
const NEEDS: usize = RACES + 6 * SHORTFALLS * SHORTFALLS;
const BEST_EXCHANGE: usize = NEEDS + 32 * 32;
const BEST_LEADS: usize = BEST_EXCHANGE + SWINGS * SWINGS;
const HORIZON: usize = BEST_LEADS + 2 * 64;
const SEEDS_TO_SHARE: usize = HORIZON + 2 * 17;
/// The number of rows.
pub const ROWS: usize = SEEDS_TO_SHARE + 61;

/// More seeds than a board has.
const ALL_AND_MORE: i8 = 63;

/// For each count up to 127, how many of `bounds` it has reached.
const fn steps(bounds: &[u8]) -> [u8; 128] {
    let (mut steps, mut count) = ([0; 128], 1);
    while count < 128 {
        let step = steps[count - 1] as usize;
        steps[count] = (step + (step < bounds.len() && count == bounds[step] as usize) as usize) as u8;
        count += 1;
    }
    steps
}

#[inline(always)]
fn swing(change: i8) -> usize {
    const STEPS: [u8; 128] = steps(&[50, 54, 57, 59, 61, 62, 63, 64, 65, 66, 67, 68, 70, 72, 75, 79]);
    STEPS[(change + 64) as usize & 127].into()
}

#[inline(always)]
fn shortfall(seeds: i8) -> usize {
    const STEPS: [u8; 128] = steps(&[2, 3, 4, 5, 7, 9, 11, 14, 17, 21, 26]);
    STEPS[seeds as usize & 127].into()
}

#[inline(always)]
fn capture(seeds: u8) -> usize {
    const STEPS: [u8; 128] = steps(&[1, 2, 3, 4, 6, 9, 13]);
    STEPS[usize::from(seeds) & 127].into()
}

/// What the network is asked.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// The size of a proof.
    Proof {
        /// An undecided node.
        node: &'a Node,
        /// Tables cover every count of seeds below this.
        uncovered: u8,
    },
    /// The net of a node with seeds. The network sees it as a game that no store decides.
    Net(&'a Node),
}

/// The rows of one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    rows: [u16; 35],
    count: usize,
}

/// A decision that the lookahead sees. It is a hint at a proof, and none itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tactic {
    /// This pit wins within three plies.
    Wins(u8),
    /// Every move has a reply that wins.
    Loses,
}

impl Features {
    /// The rows of an input, unless it ends in a tactic.
    #[inline(always)]
    pub(super) fn new(input: Input, replies: impl Fn(&Board, i8) -> Replies) -> Result<Features, Tactic> {
        let (Input::Proof { node, .. } | Input::Net(node)) = input;
        let is_for_proof = matches!(input, Input::Proof { .. });
        let mut features = Features { rows: [0; _], count: 0 };
        let mut add = |row: usize| {
            features.rows[features.count] = row as u16;
            features.count += 1;
        };
        let seeds = node.board.seeds();
        let cowries = node.board.cowries();
        for pit in 0..12 {
            add(PITS + (32 * pit + usize::from(seeds[pit].min(31))) * 6 + usize::from(cowries[pit].min(5)));
        }
        let need = |lead: i8| if is_for_proof { (node.seeds as i8 - lead) / 2 + 1 } else { ALL_AND_MORE };
        let own_need = need(node.lead);
        let other_need = need(-node.lead);
        let mut best_gain = i8::MIN;
        let mut best = i8::MIN;
        let mut second = i8::MIN;
        for pit in node.board.playable() {
            let sown = node.board.sow(pit);
            let won = sown.won as i8;
            let given = sown.given as i8;
            let replies = replies(&sown.board, own_need - won);
            let other_shortfall = other_need - given - replies.most_won as i8;
            if replies.open == 0 {
                return Err(Tactic::Wins(pit as u8));
            } else if other_shortfall <= 0 {
                add(FATAL_MOVES + pit);
                continue;
            }
            let gain = won - given - replies.gain;
            let lasting_gain = won - given - replies.lasting_gain;
            let own_shortfall = shortfall(own_need - won - replies.least_lost as i8);
            add(MOVES + (8 * pit + capture(sown.won)) * SWINGS + swing(lasting_gain));
            add(EXCHANGES + swing(gain) * SWINGS + swing(lasting_gain));
            add(RACES
                + (usize::from(replies.open - 1) * SHORTFALLS + own_shortfall) * SHORTFALLS
                + shortfall(other_shortfall));
            best_gain = best_gain.max(gain);
            second = second.max(best.min(lasting_gain));
            best = best.max(lasting_gain);
        }
        if best == i8::MIN {
            return Err(Tactic::Loses);
        }
        let lead = if is_for_proof { node.lead } else { 0 };
        let lead_after = |gain: i8| (lead.saturating_add(gain).clamp(-32, 31) + 32) as usize;
        add(BEST_EXCHANGE + swing(best_gain) * SWINGS + swing(best));
        add(BEST_LEADS + lead_after(best));
        add(BEST_LEADS + 64 + lead_after(second));
        match input {
            Input::Proof { uncovered, .. } => {
                add(NEEDS + 32 * own_need.min(31) as usize + other_need.min(31) as usize);
                let to_tables = if uncovered == 0 { 16 } else { (node.seeds + 1).saturating_sub(uncovered).min(15) };
                add(HORIZON + 2 * usize::from(to_tables) + usize::from(node.can_tie()));
            }
            Input::Net(_) => add(SEEDS_TO_SHARE + usize::from(node.seeds)),
        }
        Ok(features)
    }

    /// The rows, each below [`ROWS`].
    #[inline(always)]
    pub fn rows(&self) -> &[u16] {
        &self.rows[..self.count]
    }
}
