//! Braces within a comment, which are written as in HTML.

/// A comment's text as a record has it.
pub fn escape(text: &str) -> String {
    text.replace("&#", "&#38;#").replace('{', "&#123;").replace('}', "&#125;")
}

/// The inverse.
pub fn unescape(text: &str) -> String {
    text.replace("&#123;", "{").replace("&#125;", "}").replace("&#38;#", "&#")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back() {
        let parts = ["{", "}", "&", "#", "&#123;", "&#38;", "125;", ""];
        for number in 0..8usize.pow(4) {
            let text: String = (0..4).map(|place| parts[number >> (3 * place) & 7]).collect();
            assert!(unescape(&escape(&text)) == text && !escape(&text).contains(['{', '}']), "{text}");
        }
    }
}
