//! A share of successes, with its uncertainty.

use std::fmt;

/// The normal quantile for 95% confidence.
const Z: f64 = 1.959_963_984_540_054;

/// A number of successes out of a number of trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// The successes.
    pub hits: u64,
    /// The trials.
    pub trials: u64,
}

impl Share {
    /// The share from 0 to 1; `None` without trials.
    pub fn fraction(self) -> Option<f64> {
        (self.trials > 0).then(|| self.hits as f64 / self.trials as f64)
    }

    /// Wilson's score interval at 95% confidence, which stays honest at 0% and 100%.
    pub fn interval(self) -> Option<[f64; 2]> {
        let p = self.fraction()?;
        let n = self.trials as f64;
        let spread = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
        let bound = |spread: f64| (p + Z * Z / (2.0 * n) + spread) / (1.0 + Z * Z / n);
        Some([
            if self.hits == 0 { 0.0 } else { bound(-spread) },
            if self.hits == self.trials { 1.0 } else { bound(spread) },
        ])
    }
}

/// `80.0% (49.0–94.3%)`. Only a faultless share shows as 100%.
impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((share, [low, high])) = self.fraction().zip(self.interval()) else {
            return f.write_str("none judged");
        };
        let percent = if share < 1.0 { (100.0 * share).min(99.9) } else { 100.0 };
        let width = f.width().unwrap_or(0);
        write!(f, "{percent:width$.1}% ({:.1}–{:.1}%)", 100.0 * low, 100.0 * high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_wilsons() {
        let shown = |hits, trials| Share { hits, trials }.to_string();
        assert_eq!(shown(8, 10), "80.0% (49.0–94.3%)");
        assert_eq!(shown(100, 100), "100.0% (96.3–100.0%)");
        assert_eq!(shown(0, 10), "0.0% (0.0–27.8%)");
        assert!(shown(99_999, 100_000).starts_with("99.9%"));
        assert_eq!(shown(0, 0), "none judged");
    }
}
