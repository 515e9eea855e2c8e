//! The difference between two players' shares on the same positions.

use crate::share::Share;

/// Who kept the win, in the positions where both players' moves are judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Paired {
    /// Both did.
    pub both: u64,
    /// Only the first.
    pub only_first: u64,
    /// Only the second.
    pub only_second: u64,
    /// Neither.
    pub neither: u64,
}

impl Paired {
    /// The number of positions.
    pub fn pairs(self) -> u64 {
        self.both + self.only_first + self.only_second + self.neither
    }

    fn shares(self) -> [Share; 2] {
        [self.only_first, self.only_second].map(|only| Share { hits: self.both + only, trials: self.pairs() })
    }

    /// The first player's share less the second's; `None` without positions.
    pub fn difference(self) -> Option<f64> {
        let [first, second] = self.shares();
        Some(first.fraction()? - second.fraction()?)
    }

    /// Its 95% interval, by Newcombe's method for paired shares: the two Wilson intervals, joined by their correlation.
    pub fn interval(self) -> Option<[f64; 2]> {
        let reach = |share: Share| {
            let (fraction, [low, high]) = share.fraction().zip(share.interval())?;
            Some([fraction - low, high - fraction])
        };
        let [first, second] = self.shares().map(reach);
        let difference = self.difference()?;
        let [a, b, c, d] = [self.both, self.only_first, self.only_second, self.neither].map(|count| count as f64);
        let margins = ((a + b) * (c + d) * (a + c) * (b + d)).sqrt();
        let cross = a * d - b * c;
        let corrected = if cross > 0.0 { (cross - self.pairs() as f64 / 2.0).max(0.0) } else { cross };
        let correlation = if margins > 0.0 { corrected / margins } else { 0.0 };
        let join = |x: f64, y: f64| (x * x - 2.0 * correlation * x * y + y * y).max(0.0).sqrt();
        Some([difference - join(first?[0], second?[1]), difference + join(first?[1], second?[0])])
    }

    /// McNemar's exact test, two-sided: the chance that equal players would split their disagreements this unevenly.
    pub fn p_value(self) -> f64 {
        let split = (self.only_first + self.only_second) as f64;
        let fewer = self.only_first.min(self.only_second);
        let log_chances = (0..=fewer).scan(-split * std::f64::consts::LN_2, |log, k| {
            Some(std::mem::replace(log, *log + ((split - k as f64) / (k as f64 + 1.0)).ln()))
        });
        (2.0 * log_chances.map(f64::exp).sum::<f64>()).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_covers_the_true_difference_95_times_in_100() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (chances, pairs) in [([0.6, 0.2, 0.1], 100), ([0.9, 0.05, 0.03], 200), ([0.3, 0.25, 0.25], 30)] {
            let covers = |_: &u32| {
                let mut counts = [0; 4];
                for draw in (0..pairs).map(|_| rng.f64()) {
                    counts[(1..=3).filter(|&kinds| draw >= chances[..kinds].iter().sum()).count()] += 1;
                }
                let [both, only_first, only_second, neither] = counts;
                let [low, high] = Paired { both, only_first, only_second, neither }.interval().unwrap();
                (low..=high).contains(&(chances[1] - chances[2]))
            };
            let covered = (0..4000).filter(covers).count();
            assert!((3740..3920).contains(&covered), "{covered} of 4000 at {chances:?}");
        }
    }

    #[test]
    fn the_p_value_is_the_binomial_tail() {
        let p_value = |only_first, only_second| Paired { only_first, only_second, ..Paired::default() }.p_value();
        assert!((p_value(9, 1) - 22.0 / 1024.0).abs() < 1e-12);
        assert_eq!([p_value(0, 0), p_value(5, 5)], [1.0, 1.0]);
        assert!((0.04..0.05).contains(&p_value(5100, 4900)));
    }
}
