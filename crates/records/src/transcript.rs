//! The lines of the game in hand as the file has them, for an error to give back.

/// Whole lines, each with a line feed.
pub struct Transcript {
    text: String,
    /// The number of the first.
    first: usize,
}

impl Transcript {
    pub fn new() -> Transcript {
        Transcript { text: String::new(), first: 1 }
    }

    pub fn push(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// The lines above the one with this number.
    pub fn above(&self, line: usize) -> &str {
        let lines = self.text.split_inclusive('\n').take(line.saturating_sub(self.first));
        &self.text[..lines.map(str::len).sum()]
    }

    pub fn forget_above(&mut self, line: usize) {
        self.text.drain(..self.above(line).len());
        self.first = self.first.max(line);
    }

    pub fn take_all(&mut self) -> String {
        std::mem::take(&mut self.text)
    }
}
