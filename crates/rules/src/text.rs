//! Showing users' text in messages.

/// `text` made safe to show: control and direction codes are escaped, and it is cut at `most` characters.
///
/// ```
/// assert_eq!(kauri_rules::printable("a\x1b[2J and more", 5), "a\\u{1b}[2J…");
/// ```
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

/// A path made safe to show.
pub fn shown(path: &std::path::Path) -> String {
    printable(&path.to_string_lossy(), usize::MAX)
}
