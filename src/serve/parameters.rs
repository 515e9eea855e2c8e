//! The query string of an API request.

use super::reply::Refusal;
use kauri_solver::Position;
use kauri_solver::printable;
use std::borrow::Cow;
use std::time::Duration;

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

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| given == name).map(|(_, value)| &**value)
    }

    pub fn switch(&self, name: &str, default: bool) -> Result<bool, Refusal> {
        match self.get(name) {
            None => Ok(default),
            Some("1" | "true" | "") => Ok(true),
            Some("0" | "false") => Ok(false),
            Some(other) => {
                Err(Refusal::bad_input(format!("{name}: expected 1 or 0, found \"{}\"", printable(other, 24))))
            }
        }
    }

    /// The `position`, and whether its mover had to pass.
    pub fn position(&self) -> Result<(Position, bool), Refusal> {
        let text = self.get("position").ok_or_else(|| Refusal::bad_input("the parameter position is missing"))?;
        Position::read(text, self.switch("reduced", false)?).map_err(Refusal::bad_input)
    }

    /// The `time`, which may not exceed `most`.
    pub fn time(&self, default: Duration, most: Duration) -> Result<Duration, Refusal> {
        let Some(text) = self.get("time") else {
            return Ok(default.min(most));
        };
        crate::options::seconds(text).ok().filter(|&time| time <= most).ok_or_else(|| {
            let (most, found) = (most.as_secs_f64(), printable(text, 24));
            Refusal::bad_input(format!(
                "time: expected seconds from 0 to {most} (the server's --max-time), found \"{found}\""
            ))
        })
    }
}
