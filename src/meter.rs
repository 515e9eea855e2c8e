//! A line of progress for long work.

use crate::failure::note;
use indicatif::{ProgressBar, ProgressStyle};
use std::time::{Duration, Instant};

/// Off a terminal, the first note comes after this long, and later ones after twice as long each, up to a minute.
const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Shows a line on a terminal as it changes, and elsewhere now and then.
pub struct Meter {
    spinner: ProgressBar,
    last_note: Instant,
    wait: Duration,
}

impl Meter {
    pub fn new() -> Meter {
        let style = ProgressStyle::with_template("{elapsed}: {wide_msg}").expect("the template is valid");
        Meter { spinner: ProgressBar::new_spinner().with_style(style), last_note: Instant::now(), wait: FIRST_WAIT }
    }

    pub fn show(&mut self, line: impl FnOnce() -> String) {
        if !self.spinner.is_hidden() {
            self.spinner.set_message(line());
        } else if self.last_note.elapsed() >= self.wait {
            self.last_note = Instant::now();
            self.wait = LONGEST_WAIT.min(2 * self.wait);
            note(&line());
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.spinner.finish_and_clear();
    }
}
