//! The seeds that moves give up.

use kauri_analysis::{Bounded, Centiseeds, Margins, Subject};
use kauri_rules::{Move, Position};

/// Another move is suggested only if the guessed cost is at least this.
const WORTH_A_SUGGESTION: Centiseeds = 100;

/// What a move gave up, for the player who made it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MoveCost {
    /// The best move's net less its own. A seed that goes to the other store counts twice.
    pub seeds: Bounded,
    /// Its own net, with its captures.
    pub net: Bounded,
    /// The moves that are proved to have a greater net, the most promising first.
    pub cheaper: Vec<Move>,
    /// Where there is none, a guess at a better move.
    pub suggested: Option<Move>,
}

impl MoveCost {
    /// From its parts, as a client hands them back.
    #[doc(hidden)]
    pub fn from_parts(seeds: Bounded, net: Bounded, cheaper: Vec<Move>, suggested: Option<Move>) -> MoveCost {
        MoveCost { seeds, net, cheaper, suggested }
    }

    /// Of a legal move, given the margins of its position.
    #[doc(hidden)]
    pub fn of(position: &Position, played: Move, margins: &Margins) -> MoveCost {
        let net_of = |chosen: Move| margins.net(Subject::Move(chosen.pit() as u8));
        let net = net_of(played);
        let seeds = margins.cost(played.pit() as u8);
        let mut others: Vec<Move> = position.moves().filter(|&other| other != played).collect();
        others.sort_by_key(|&other| -net_of(other).centiseeds());
        let cheaper: Vec<Move> = others.iter().copied().filter(|&other| net_of(other).low > net.high).collect();
        let has_a_guess = cheaper.is_empty() && seeds.centiseeds() >= WORTH_A_SUGGESTION;
        MoveCost { seeds, net, cheaper, suggested: others.first().copied().filter(|_| has_a_guess) }
    }

    /// The cost, if it is proved.
    pub fn proved(&self) -> Option<u8> {
        self.seeds.exact().map(i8::unsigned_abs)
    }

    /// In words, such as `costs 6 seeds of margin; a gets more`. A guess is called one.
    pub fn describe(&self) -> String {
        let Bounded { low, high, .. } = self.seeds;
        let cost = match self.seeds.estimate() {
            None => format!("costs {low} seeds of margin"),
            Some(guess) if low > 0 => format!("costs {low} to {high} seeds of margin, at a guess {guess:.0}"),
            Some(guess) => format!("may cost about {guess:.0} seeds of margin (a guess)"),
        };
        match (self.cheaper.first(), self.suggested) {
            (Some(cheaper), _) => format!("{cost}; {cheaper} gets more"),
            (None, Some(suggested)) => format!("{cost}; {suggested} looks better"),
            (None, None) => cost,
        }
    }
}

/// The costs of some moves, with the proved and the estimated ones apart.
///
/// ```
/// use kauri_solver::{Bounded, Costs};
///
/// let costs: Costs = [Bounded::exactly(4), Bounded::exactly(0), Bounded::new(0, 20, 350)].into_iter().collect();
/// assert_eq!((costs.mean_proved(), costs.mean_estimated()), (Some(2.0), Some(3.5)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Costs {
    /// The moves whose cost is proved.
    pub proved_moves: u64,
    /// The others.
    pub estimated_moves: u64,
    proved_seeds: f64,
    estimated_seeds: f64,
}

impl Costs {
    /// Counts one more move.
    pub fn add(&mut self, cost: Bounded) {
        match cost.estimate() {
            Some(guess) => {
                self.estimated_moves += 1;
                self.estimated_seeds += guess;
            }
            None => {
                self.proved_moves += 1;
                self.proved_seeds += f64::from(cost.low);
            }
        }
    }

    /// The mean cost of the moves where it is proved.
    pub fn mean_proved(&self) -> Option<f64> {
        (self.proved_moves > 0).then(|| self.proved_seeds / self.proved_moves as f64)
    }

    /// The mean guess at the cost of the others.
    pub fn mean_estimated(&self) -> Option<f64> {
        (self.estimated_moves > 0).then(|| self.estimated_seeds / self.estimated_moves as f64)
    }
}

impl FromIterator<Bounded> for Costs {
    fn from_iter<I: IntoIterator<Item = Bounded>>(all: I) -> Costs {
        let mut costs = Costs::default();
        all.into_iter().for_each(|cost| costs.add(cost));
        costs
    }
}

/// Such as `1.50 seeds over 20 moves (proved), 2.10 seeds over 9 moves (estimated)`.
impl std::fmt::Display for Costs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let part = |mean: Option<f64>, moves: u64, kind: &str| {
            let unit = if moves == 1 { "move" } else { "moves" };
            mean.map(|mean| format!("{mean:.2} seeds over {moves} {unit} ({kind})"))
        };
        let proved = part(self.mean_proved(), self.proved_moves, "proved");
        let estimated = part(self.mean_estimated(), self.estimated_moves, "estimated");
        let parts: Vec<String> = proved.into_iter().chain(estimated).collect();
        f.write_str(&if parts.is_empty() { "no moves".to_owned() } else { parts.join(", ") })
    }
}
