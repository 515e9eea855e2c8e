//! The JSON form of an audit.

use super::bounds::{Cost, Costs};
use kauri_audit::{Counts, Match, Mistake, Row, Tally, Trial};
use kauri_rules::Outcome;
use serde::Serialize;
use serde_json::{Value, json};

/// The figures of `kauri audit --json`. The program adds those that concern the engine's process and its files.
#[derive(Clone, Debug, Serialize)]
pub struct Audit(Value);

fn counts(counts: Counts) -> Value {
    json!({
        "positions": counts.kept + counts.thrown + counts.unknown, "kept": counts.kept, "thrown": counts.thrown,
        "unknown": counts.unknown, "share": counts.share().fraction(), "interval": counts.share().interval(),
        "random_share": counts.random_share(),
    })
}

fn mistakes(mistakes: &[Mistake]) -> Value {
    let object = |m: &Mistake| {
        let better: Vec<char> = m.better.iter().map(|better| better.letter()).collect();
        let mut object = json!(Cost::from(m.cost_bounds));
        object["position"] = m.position.to_string().into();
        object["move"] = json!(m.played.letter());
        object["better"] = json!(better);
        object["cost"] = m.cost.into();
        object
    };
    mistakes.iter().map(object).collect()
}

fn tally(tally: &Tally, name: &str, not_won: u64) -> Value {
    let groups = tally.groups.iter().map(|(group, &of_group)| {
        let mut object = counts(of_group);
        object["min_seeds"] = group.min_seeds.into();
        object["max_seeds"] = group.max_seeds.into();
        object["source"] = json!(if group.in_table { "table" } else { "search" });
        object
    });
    let mut object = counts(tally.all);
    object["engine"] = name.into();
    object["not_won"] = not_won.into();
    object["inaccuracies"] = tally.inaccuracies.into();
    object["costs"] = json!(Costs::from(tally.costs));
    object["by_seeds"] = groups.collect();
    object["mistakes"] = mistakes(&tally.mistakes);
    object
}

fn row(row: &Row) -> Value {
    let winning: Vec<char> = row.winning.iter().map(|winning| winning.letter()).collect();
    let (moves, outcomes): (Vec<char>, Vec<&str>) =
        row.played.iter().map(|&(played, outcome)| (played.letter(), Outcome::name_or_unknown(outcome))).unzip();
    let costs: Vec<Cost> = row.costs.iter().copied().map(Cost::from).collect();
    json!({"position": row.position.to_string(), "seeds": row.position.seeds_on_board(), "winning": winning,
        "moves": moves, "outcomes": outcomes, "costs": costs})
}

impl Audit {
    /// The form of a trial, given each player's name. That of two players always has its rows.
    ///
    /// ```
    /// use kauri_solver::{audit::Trial, json::Audit};
    ///
    /// let object = serde_json::to_value(Audit::of_trial(&Trial::new(2), &["old", "new"], false))?;
    /// assert!(object["engines"][1]["engine"] == "new" && object["paired"]["difference"].is_null());
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn of_trial(trial: &Trial, names: &[impl AsRef<str>], with_rows: bool) -> Audit {
        let mut players = trial.tallies.iter().zip(names).map(|(own, name)| tally(own, name.as_ref(), trial.not_won));
        let mut object = match trial.paired() {
            None => players.next().unwrap_or_default(),
            Some(paired) => json!({"engines": players.collect::<Value>(), "paired": {
                "positions": paired.pairs(), "both": paired.both, "only_first": paired.only_first,
                "only_second": paired.only_second, "neither": paired.neither, "difference": paired.difference(),
                "interval": paired.interval(), "p_value": paired.p_value(),
            }}),
        };
        if with_rows || trial.tallies.len() > 1 {
            object["rows"] = trial.rows.iter().map(row).collect();
        }
        Audit(object)
    }
}

impl From<&Match> for Audit {
    fn from(games: &Match) -> Audit {
        Audit(json!({
            "games": games.lengths.len(), "wins": games.wins, "losses": games.losses, "level": games.level,
            "endless": games.endless, "score": games.score().fraction(), "interval": games.score().interval(),
            "thrown": games.thrown, "hidden": games.hidden, "thrown_per_game": games.thrown_per_game(),
            "moves": games.moves, "unknown": games.unknown, "costs": Costs::from(games.costs),
            "opponent_level": games.opponent.as_ref().map(|opponent| opponent.level().number()),
            "length": {"mean": games.mean_length(), "min": games.lengths.iter().min(), "max": games.lengths.iter().max()},
            "branching": games.branching(), "mistakes": mistakes(&games.mistakes),
        }))
    }
}
