//! Draws the plot of `docs/performance.md`: it turns the output of `kauri build --json` into `docs/scaling.svg`.

use serde::Deserialize;
use std::error::Error;

const WIDTH: f64 = 330.0;
const HEIGHT: f64 = 230.0;
const TOP: f64 = 44.0;

/// A line of `kauri build --json`.
#[derive(Deserialize)]
struct Built {
    seeds: f64,
    seconds: f64,
    value_bytes: f64,
    distance_bytes: f64,
    peak_memory_bytes: f64,
}

/// A name, a colour, and a table's figure.
type Series = (&'static str, &'static str, fn(&Built) -> f64);

/// One panel with a logarithmic axis, which has a label for each power of ten from `lowest` up.
fn panel(left: f64, title: &str, (lowest, labels): (f64, &[&str]), series: &[Series], tables: &[Built]) {
    let most = tables.iter().map(|table| table.seeds).fold(1.0, f64::max);
    let x = |seeds: f64| left + 10.0 + (WIDTH - 20.0) * seeds / most;
    let y = |figure: f64| TOP + HEIGHT * (1.0 - (figure / lowest).log10() / (labels.len() - 1) as f64);
    println!(r#"<text x="{left}" y="24" font-weight="bold">{title}</text>"#);
    for (power, label) in (0..).zip(labels) {
        let y = y(lowest * 10f64.powi(power));
        println!(r##"<path d="M{left} {y:.1}h{WIDTH}" stroke="#ddd"/>"##);
        println!(r#"<text x="{}" y="{:.1}" text-anchor="end">{label}</text>"#, left - 6.0, y + 4.0);
    }
    let below = |x: f64, drop: f64, text: &str| {
        println!(r#"<text x="{x:.1}" y="{}" text-anchor="middle">{text}</text>"#, TOP + HEIGHT + drop)
    };
    tables.iter().for_each(|table| below(x(table.seeds), 18.0, &table.seeds.to_string()));
    below(left + WIDTH / 2.0, 38.0, "Seeds on the board");
    for (row, &(name, colour, figure)) in series.iter().enumerate() {
        let points: Vec<(f64, f64)> = tables.iter().map(|table| (x(table.seeds), y(figure(table)))).collect();
        let path: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        println!(r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="2"/>"#, path.join(" "));
        points.iter().for_each(|(x, y)| println!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{colour}"/>"#));
        println!(r#"<text x="{}" y="{}" fill="{colour}">{name}</text>"#, left + 8.0, TOP + 16.0 * (row + 1) as f64);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let lines = serde_json::Deserializer::from_reader(std::io::stdin().lock()).into_iter();
    let tables: Vec<Built> = lines
        .collect::<Result<_, _>>()
        .map_err(|error| format!("expected the JSON of a build into an empty directory: {error}"))?;
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 830 325" font-family="sans-serif" font-size="13">"#
    );
    println!(r#"<title>Build time and size of each table</title><rect width="830" height="325" fill="white"/>"#);
    let time: [Series; 1] = [("Wall time", "#0072b2", |table| table.seconds)];
    let labels = ["0.1 s", "1 s", "10 s", "100 s", "1,000 s", "10,000 s"];
    panel(65.0, "Time to build one table", (0.1, &labels), &time, &tables);
    let sizes: [Series; 3] = [
        ("Peak memory", "#555", |table| table.peak_memory_bytes),
        ("Distance file", "#d55e00", |table| table.distance_bytes),
        ("Value file", "#0072b2", |table| table.value_bytes),
    ];
    let labels = ["100 kB", "1 MB", "10 MB", "100 MB", "1 GB", "10 GB", "100 GB"];
    panel(480.0, "Size of one table", (1e5, &labels), &sizes, &tables);
    println!("</svg>");
    Ok(())
}
