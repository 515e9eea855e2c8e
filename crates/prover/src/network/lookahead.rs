//! The captures of the next three plies, which the network cannot work out from the pits.

#[cfg(test)]
use kauri_rules::Board;

/// What the opponent's replies to one move can do. A pass counts as one reply that sows nothing.
///
/// The *follow-up* of a reply is the most unguarded seeds that the cowries of the next move land on. That move
/// captures at least as many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Replies {
    /// The most seeds that a reply wins.
    pub most_won: u8,
    /// The most that a reply gains in lead.
    pub gain: i8,
    /// The same, less the reply's follow-up.
    pub lasting_gain: i8,
    /// The fewest seeds that a reply gives up, by handing them over and by its follow-up.
    pub least_lost: u8,
    /// The replies that give up fewer seeds than the other player needs.
    pub open: u8,
}

#[cfg(test)]
fn follow_up(board: &Board) -> u8 {
    let seeds = board.seeds();
    let cowries = board.cowries();
    let reach = |pit: usize| {
        let targets = (1..=cowries[pit]).map(|nth| (pit + usize::from(seeds[pit] + nth)) % 12);
        targets.filter(|&target| target >= 6 && cowries[target] == 0).map(|target| seeds[target]).sum()
    };
    board.playable().map(reach).max().unwrap_or(0)
}

/// The replies of the player to move on `board`, whose opponent needs `need` more seeds. It is the plain twin of the vector forms.
#[cfg(test)]
pub fn replies(board: &Board, need: i8) -> Replies {
    let pass = (!board.can_move()).then(|| (board.flipped(), 0, 0));
    let sowings = board.playable().map(|pit| board.sow(pit)).map(|sown| (sown.board, sown.won, sown.given));
    let none = Replies { most_won: 0, gain: i8::MIN, lasting_gain: i8::MIN, least_lost: u8::MAX, open: 0 };
    sowings.chain(pass).fold(none, |all, (next, won, given)| {
        let lost = given + follow_up(&next);
        Replies {
            most_won: all.most_won.max(won),
            gain: all.gain.max(won as i8 - given as i8),
            lasting_gain: all.lasting_gain.max(won as i8 - lost as i8),
            least_lost: all.least_lost.min(lost),
            open: all.open + u8::from((lost as i8) < need),
        }
    })
}
