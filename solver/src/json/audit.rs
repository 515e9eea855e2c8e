//! The JSON form of an audit.

use crate::audit::{Counts, Match, Mistake, Tally};
use serde::Serialize;
use serde_json::{Value, json};

/// The figures of `kauri audit --json`. The program adds those that concern the engine's process and its files.
#[derive(Clone, Debug, Serialize)]
pub struct Audit(Value);

fn counts(counts: Counts) -> Value {
    json!({
        "positions": counts.kept + counts.thrown + counts.unknown, "kept": counts.kept, "thrown": counts.thrown,
        "unknown": counts.unknown, "share": counts.share().fraction(), "interval": counts.share().interval(),
    })
}

fn mistakes(mistakes: &[Mistake]) -> Value {
    let object = |m: &Mistake| {
        let better: Vec<char> = m.better.iter().map(|better| better.letter()).collect();
        json!({"position": m.position.to_string(), "move": m.played.letter(), "better": better, "cost": m.cost})
    };
    mistakes.iter().map(object).collect()
}

impl From<&Tally> for Audit {
    fn from(tally: &Tally) -> Audit {
        let groups = tally.groups.iter().map(|(group, &of_group)| {
            let mut object = counts(of_group);
            (object["min_seeds"], object["max_seeds"]) = (json!(group.min_seeds), json!(group.max_seeds));
            object["source"] = json!(if group.in_table { "table" } else { "search" });
            object
        });
        let mut object = counts(tally.all);
        (object["inaccuracies"], object["not_won"]) = (tally.inaccuracies.into(), tally.not_won.into());
        (object["by_seeds"], object["mistakes"]) = (groups.collect(), mistakes(&tally.mistakes));
        Audit(object)
    }
}

impl From<&Match> for Audit {
    fn from(games: &Match) -> Audit {
        Audit(json!({
            "games": games.lengths.len(), "wins": games.wins, "losses": games.losses, "level": games.level,
            "endless": games.endless, "score": games.score().fraction(), "interval": games.score().interval(),
            "thrown": games.thrown, "thrown_per_game": games.thrown_per_game(),
            "moves": games.moves, "unknown": games.unknown,
            "length": {"mean": games.mean_length(), "min": games.lengths.iter().min(), "max": games.lengths.iter().max()},
            "branching": games.branching(), "mistakes": mistakes(&games.mistakes),
        }))
    }
}
