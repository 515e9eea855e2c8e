//! The board as text, and the colours that go with it.
//!
//! Styled text must be written through `anstream`, which drops the colour off a terminal and under `NO_COLOR`.

use anstyle::{AnsiColor, Style};
use kauri_solver::{Move, Outcome, Position, Side};

/// For headings.
pub const STRONG: Style = Style::new().bold();

/// Green for a win, red for a loss, yellow for unknown.
pub fn outcome_style(outcome: Option<Outcome>) -> Style {
    match outcome {
        Some(Outcome::Win) => AnsiColor::Green.on_default(),
        Some(Outcome::Loss) => AnsiColor::Red.on_default(),
        None => AnsiColor::Yellow.on_default(),
    }
}

/// The board from South's seat, without colour. Each pit shows `SEEDS:COWRIES`; every line ends in a newline.
pub fn board(position: &Position) -> String {
    let seeds = position.seeds();
    let cowries = position.cowries();
    let order = |side| (0..6).map(move |place| if side == Side::South { place } else { 5 - place });
    let letters = |side| {
        let cells = order(side).filter_map(|pit| Move::new(side, pit)).map(|pit| format!("    {pit}   "));
        format!("       {}", cells.collect::<String>().trim_end())
    };
    let pits = |side| {
        let cells = order(side).map(|pit| match (seeds[6 * side as usize + pit], cowries[6 * side as usize + pit]) {
            (0, 0) => "|   .   ".to_owned(),
            (seeds, cowries) => format!("| {seeds:>2}:{cowries:<2} "),
        });
        cells.collect::<String>() + "|"
    };
    let rule = "+-------".repeat(6) + "+";
    let south = position.store(Side::South);
    let north = position.store(Side::North);
    [
        letters(Side::North),
        format!("       {rule}"),
        format!(" North {}", pits(Side::North)),
        format!(" {north:^5} {rule} {south:^5}").trim_end().to_owned(),
        format!("       {} South", pits(Side::South)),
        format!("       {rule}"),
        letters(Side::South) + "\n",
    ]
    .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn north_runs_right_to_left_with_its_store_on_the_left() {
        let position = "2:0,2:0,0:1,0:0,0:2,0:1/14:3,0:0,1:3,0:0,2:2,0:0 8-31 s".parse().unwrap();
        let expected = "           F       E       D       C       B       A
       +-------+-------+-------+-------+-------+-------+
 North |   .   |  2:2  |   .   |  1:3  |   .   | 14:3  |
  31   +-------+-------+-------+-------+-------+-------+   8
       |  2:0  |  2:0  |  0:1  |   .   |  0:2  |  0:1  | South
       +-------+-------+-------+-------+-------+-------+
           a       b       c       d       e       f
";
        assert_eq!(board(&position), expected);
    }
}
