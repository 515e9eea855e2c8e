//! The query string of an API request.

use crate::reply::Refusal;
use kauri_rules::{Position, printable};
use std::borrow::Cow;
use std::time::Duration;

const MAX_SECONDS: f64 = 366.0 * 86_400.0;

/// Reads a time in seconds.
pub fn seconds(text: &str) -> Result<Duration, String> {
    match text.trim().parse::<f64>() {
        Ok(seconds) if (0.0..=MAX_SECONDS).contains(&seconds) => Ok(Duration::from_secs_f64(seconds.abs())),
        _ => Err(format!("expected seconds from 0 to {MAX_SECONDS}, such as 2.5")),
    }
}

/// The names and values of a query string.
pub struct Parameters<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Parameters<'a> {
    /// Refuses unknown and repeated names, so that a slip is never answered as another question.
    pub fn read(query: &'a str, known: &[&str]) -> Result<Parameters<'a>, Refusal> {
        let mut read = Parameters(Vec::new());
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            if !known.contains(&&*name) {
                let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                let name = printable(&name, 24);
                return Err(Refusal::bad_input(format!("unknown parameter \"{name}\"; this route takes {known}")));
            }
            if read.get(&name).is_some() {
                return Err(Refusal::bad_input(format!("the parameter {name} is given twice")));
            }
            read.0.push((name, value));
        }
        Ok(read)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| given == name).map(|(_, value)| &**value)
    }

    /// The refusal of a value.
    pub(crate) fn wrong(&self, name: &str, expected: &str) -> Refusal {
        let found = printable(self.get(name).unwrap_or_default(), 24);
        Refusal::bad_input(format!("{name}: expected {expected}, found \"{found}\""))
    }

    /// A parameter that is on or off.
    pub fn switch(&self, name: &str, default: bool) -> Result<bool, Refusal> {
        match self.get(name) {
            None => Ok(default),
            Some("1" | "true" | "") => Ok(true),
            Some("0" | "false") => Ok(false),
            Some(_) => Err(self.wrong(name, "1 or 0")),
        }
    }

    /// The `position`, and whether its mover had to pass.
    pub(crate) fn position(&self) -> Result<(Position, bool), Refusal> {
        let text = self.get("position").ok_or_else(|| Refusal::bad_input("the parameter position is missing"))?;
        Position::read(text, self.switch("reduced", false)?).map_err(Refusal::bad_input)
    }

    /// The `seed`, by default 1.
    pub(crate) fn seed(&self) -> Result<u64, Refusal> {
        self.get("seed").unwrap_or("1").parse().map_err(|_| self.wrong("seed", "a whole number"))
    }

    /// The `time`, which may not exceed `most`.
    pub(crate) fn time(&self, default: Duration, most: Duration) -> Result<Duration, Refusal> {
        let Some(text) = self.get("time") else {
            return Ok(default.min(most));
        };
        let expected = || format!("seconds from 0 to {} (the server's --max-time)", most.as_secs_f64());
        seconds(text).ok().filter(|&time| time <= most).ok_or_else(|| self.wrong("time", &expected()))
    }
}
