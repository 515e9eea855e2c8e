//! The JSON forms of nets and costs. Bounds are proved, and an estimate stands only where they do not meet.

use kauri_analysis::{Bounded, Centiseeds};
use serde::{Deserialize, Serialize};

fn centiseeds(seeds: Option<f64>) -> Centiseeds {
    (100.0 * seeds.unwrap_or(0.0)).round() as Centiseeds
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Net {
    net_low: i8,
    net_high: i8,
    net_estimate: Option<f64>,
}

impl From<Bounded> for Net {
    fn from(net: Bounded) -> Net {
        Net { net_low: net.low, net_high: net.high, net_estimate: net.estimate() }
    }
}

impl From<&Net> for Bounded {
    fn from(net: &Net) -> Bounded {
        Bounded::new(net.net_low, net.net_high, centiseeds(net.net_estimate))
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Cost {
    cost_low: i8,
    cost_high: i8,
    cost_estimate: Option<f64>,
}

impl From<Bounded> for Cost {
    fn from(cost: Bounded) -> Cost {
        Cost { cost_low: cost.low, cost_high: cost.high, cost_estimate: cost.estimate() }
    }
}

impl From<&Cost> for Bounded {
    fn from(cost: &Cost) -> Bounded {
        Bounded::new(cost.cost_low, cost.cost_high, centiseeds(cost.cost_estimate))
    }
}

/// The mean cost of some moves.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Costs {
    proved_moves: u64,
    mean_proved: Option<f64>,
    estimated_moves: u64,
    mean_estimated: Option<f64>,
}

impl From<kauri_grading::Costs> for Costs {
    fn from(costs: kauri_grading::Costs) -> Costs {
        Costs {
            proved_moves: costs.proved_moves,
            mean_proved: costs.mean_proved(),
            estimated_moves: costs.estimated_moves,
            mean_estimated: costs.mean_estimated(),
        }
    }
}
