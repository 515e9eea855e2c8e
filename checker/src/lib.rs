#![doc = include_str!("../README.md")]

mod hashing;
mod rules;
mod text;

pub use text::Error;

use hashing::Keyed;
use rules::{Goal, PITS, Position, SIDES};
use std::collections::{HashMap, HashSet};
use std::io::BufRead;
use text::{Claim, Reader};

/// What a certificate of any version begins with.
pub const MAGIC: &str = "kauri-certificate ";
/// The most undecided positions in the walk of one claim. With [`MAX_CLAIMS`], it bounds the memory.
pub const MAX_WALK: u64 = 10_000_000;
/// The most claims in a certificate.
pub const MAX_CLAIMS: u64 = 25_000_000;

/// What a valid certificate proves.
#[derive(Debug)]
pub struct Theorem {
    /// The position of the last claim.
    pub position: String,
    /// `south` or `north`; `None` if its margins leave that open.
    pub winner: Option<&'static str>,
    /// What the claims of margins prove of it.
    pub net: Option<Net>,
    /// The number of claims.
    pub claims: u64,
    /// The undecided positions of all their walks.
    pub positions: u64,
}

/// Bounds on the seeds that the player to move will still gain, less those that the other will.
#[derive(Debug, PartialEq)]
pub struct Net {
    /// The least.
    pub low: i8,
    /// The greatest.
    pub high: i8,
}

/// What is still to do in a walk. The steps are kept in a list, so a deep proof cannot overflow the stack.
enum Step {
    Visit(Position),
    /// Everything below the position with this number has been walked.
    Finish(u128),
}

/// Positions, by their numbers.
type Set = HashSet<u128, Keyed>;

/// For one side, the rank of the highest goal that is proved from each position.
type Proved = HashMap<u128, i8, Keyed>;

/// Checks one claim, given what earlier claims prove for its side. Returns the size of its walk.
///
/// `met` has an empty set for each pair of stores: small sets stay in the processor's cache.
fn walk(text: &mut Reader<impl BufRead>, claim: Claim, proved: &Proved, met: &mut [Set]) -> Result<u64, Error> {
    // A position that has been met is finished, unless it is on the path from the root.
    let mut path = Set::default();
    let mut size = 0;
    let mut steps = vec![Step::Visit(claim.position)];
    let mut any_move = false;
    while let Some(step) = steps.pop() {
        let position = match step {
            Step::Visit(position) => position,
            Step::Finish(number) => {
                path.remove(&number);
                continue;
            }
        };
        match position.reaches(claim.side, claim.goal) {
            Some(true) => continue,
            Some(false) if claim.goal == Goal::Win => {
                return text.invalid(format!("{} has won in {position}", SIDES[1 - claim.side]));
            }
            Some(false) => return text.invalid(format!("the margin is out of reach in {position}")),
            None => {}
        }
        let number = position.number();
        let stores = 61 * usize::from(position.stores[0]) + usize::from(position.stores[1]);
        if path.contains(&number) {
            return text.invalid(format!("the moves allow a cycle through {position}"));
        } else if proved.get(&number) >= Some(&claim.goal.rank()) || !met[stores].insert(number) {
            continue;
        } else if size == MAX_WALK {
            return text.invalid(format!("the claim has more than {MAX_WALK} positions; cut it into smaller ones"));
        }
        size += 1;
        path.insert(number);
        steps.push(Step::Finish(number));
        if position.mover == claim.side {
            let letter = text.byte()?;
            match PITS.iter().position(|&pit| pit == letter) {
                Some(pit) if position.is_legal(pit) => steps.push(Step::Visit(position.play(pit))),
                None if letter == b'\n' || letter == b'-' => {
                    return text.invalid(format!("no move is given for {position}"));
                }
                _ => return text.invalid(format!("{:?} is not a legal move in {position}", char::from(letter))),
            }
            any_move = true;
        } else {
            // The last step added is the first taken.
            steps
                .extend((0..12).rev().filter(|&pit| position.is_legal(pit)).map(|pit| Step::Visit(position.play(pit))));
        }
    }
    if (!any_move && text.byte()? != b'-') || text.byte()? != b'\n' {
        return text.invalid(if any_move {
            "moves are left over"
        } else {
            "the claim needs no move, so its moves must be \"-\""
        });
    }
    Ok(size)
}

/// The bounds that follow from the margins which South and North can force.
fn net(position: &Position, margins: [Option<i8>; 2]) -> Net {
    let margin = |side: usize| margins[side].unwrap_or(-60).max(2 * position.stores[side] as i8 - 60);
    let lead = position.stores[position.mover] as i8 - position.stores[1 - position.mover] as i8;
    Net { low: margin(position.mover) - lead, high: -margin(1 - position.mover) - lead }
}

/// Reads a certificate to its end, and says what it proves.
pub fn check(source: impl BufRead) -> Result<Theorem, Error> {
    let mut text = Reader { bytes: source.bytes(), line: 1, has_margins: false };
    text.header()?;
    let mut proved = [Proved::default(), Proved::default()];
    let mut last = None;
    let mut claims = 0;
    let mut positions = 0;
    let mut met = vec![Set::default(); 61 * 61];
    while let Some(claim) = text.claim()? {
        if claims == MAX_CLAIMS {
            return text.invalid(format!("there are more than {MAX_CLAIMS} claims"));
        }
        positions += walk(&mut text, claim, &proved[claim.side], &mut met)?;
        for set in met.iter_mut().filter(|set| set.capacity() > 0) {
            // Keeping some of the memory spares the next claim from growing it.
            let room = 2 * set.len();
            set.clear();
            set.shrink_to(room);
        }
        let rank = proved[claim.side].entry(claim.position.number()).or_insert(i8::MIN);
        *rank = claim.goal.rank().max(*rank);
        last = Some(claim.position);
        claims += 1;
    }
    match (last, text.bytes.next().transpose().map_err(Error::Io)?) {
        (None, _) => text.invalid("there is no claim"),
        (_, Some(_)) => text.invalid("there is text after the line \"end\""),
        (Some(position), None) => {
            let ranks = proved.map(|of_side| of_side.get(&position.number()).copied());
            let winner = (0..2).find(|&side| ranks[side] >= Some(Goal::Win.rank())).map(|side| SIDES[side]);
            let net = text.has_margins.then(|| net(&position, ranks));
            Ok(Theorem { position: position.to_string(), winner, net, claims, positions })
        }
    }
}
