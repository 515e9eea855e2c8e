//! Showing users' text in messages.

/// `text` made safe to show: control and direction codes are escaped, and it is cut at `most` characters.
pub fn printable(text: &str, most: usize) -> String {
    let mut shown = String::new();
    for (count, c) in text.chars().enumerate() {
        if count == most {
            shown.push('…');
            break;
        }
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// `text` as one word of a suggested shell command.
pub fn shell_word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "/._-+:,@".contains(c)) {
        text.to_owned()
    } else {
        format!("'{}'", printable(text, usize::MAX).replace('\'', "'\\''"))
    }
}
