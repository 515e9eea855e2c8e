//! The table of a position's moves.

use super::{final_stores, plies};
use crate::draw::outcome_style;
use crate::figures::{range, signed};
use anstyle::Style;
use kauri_solver::{Analysis, Horizon, MoveAnalysis, Outcome};

/// The first columns are coloured by the outcome, and aligned to the left.
const COLOURED: usize = 2;

struct Column {
    heading: &'static str,
    cells: Vec<String>,
}

impl Column {
    fn width(&self) -> usize {
        self.cells.iter().map(|cell| cell.chars().count()).fold(self.heading.len(), usize::max)
    }
}

fn proved_net(m: &MoveAnalysis) -> Option<i8> {
    m.value.map(|value| value.net).or_else(|| m.net?.exact())
}

fn within(m: &MoveAnalysis) -> Option<String> {
    let goal = if m.within_to == Some(Horizon::Table) { "to a table" } else { "to the end" };
    Some(format!("{} {goal}", plies(m.within?)))
}

/// A column that no move fills is left out.
fn columns(analysis: &Analysis) -> Vec<Column> {
    let position = &analysis.position;
    let column = |heading, cell: &dyn Fn(&MoveAnalysis) -> Option<String>| Column {
        heading,
        cells: analysis.moves.iter().map(|m| cell(m).unwrap_or_default()).collect(),
    };
    let distance = if position.seeds_on_board() == 0 { "Plies to the end" } else { "Plies to a capture" };
    let mut columns = vec![
        column("Move", &|m| Some(m.played.to_string())),
        column("Outcome", &|m| Some(Outcome::name_or_unknown(m.outcome).to_owned())),
        column("Seeds", &|m| Some(m.sowing.note().replace(['(', ')'], ""))),
        column("Score", &|m| Some(final_stores(position, proved_net(m)?).to_string())),
        column("Net", &|m| proved_net(m).map(signed).or_else(|| Some(range(m.net?, signed)))),
        column("Guessed net", &|m| Some(format!("{:+.1}", m.net?.estimate()?))),
        column("Cost", &|m| Some(range(m.cost?, |cost| cost.to_string()))),
        column("Tie-break", &|m| Some(m.value?.tiebreak.name().to_owned())),
        column(distance, &|m| Some(m.distance?.to_string())),
        column("Winning replies", &|m| m.replies.map(|replies| format!("{} of {}", replies.winning, replies.all))),
        column("Within", &within),
    ];
    columns.retain(|column| column.cells.iter().any(|cell| !cell.is_empty()));
    columns
}

fn row<'a>(columns: &'a [Column], style: Style, cell: impl Fn(&'a Column) -> &'a str) -> String {
    let cells = columns.iter().enumerate().map(|(at, column)| {
        let cell = cell(column);
        let padding = " ".repeat(column.width() - cell.chars().count());
        if at < COLOURED { format!("  {style}{cell}{style:#}{padding}") } else { format!("  {padding}{cell}") }
    });
    cells.collect::<String>().trim_end().to_owned()
}

/// The moves in aligned columns, under a heading.
pub fn table(analysis: &Analysis) -> Vec<String> {
    let columns = columns(analysis);
    let heading = row(&columns, Style::new(), |column| column.heading);
    let moves = analysis.moves.iter().enumerate();
    let body = moves.map(|(at, m)| row(&columns, outcome_style(m.outcome), |column| &column.cells[at]));
    [heading].into_iter().chain(body).collect()
}
