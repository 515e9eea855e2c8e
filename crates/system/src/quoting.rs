//! Words of suggested commands.

/// `word` as one argument for this system's shell. It must hold no control codes.
pub fn quoted(word: &str) -> String {
    if cfg!(windows) { for_windows(word) } else { for_posix(word) }
}

fn for_posix(word: &str) -> String {
    shlex::try_quote(word).expect("the word holds no zero byte").into_owned()
}

/// Double quotes suit both `cmd` and PowerShell, and no path on Windows holds one.
fn for_windows(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r"\/:._-".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // A backslash before the closing quote would escape it.
    let last_backslashes = &word[word.trim_end_matches('\\').len()..];
    format!("\"{word}{last_backslashes}\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shell_gets_its_own_quotes() {
        assert_eq!(for_posix("my tables"), "'my tables'");
        assert_eq!(for_windows(r"C:\kauri\tables"), r"C:\kauri\tables");
        assert_eq!(for_windows(r"C:\my tables\"), r#""C:\my tables\\""#);
        assert_eq!(for_windows("0:1,0:1 0-0 s"), "\"0:1,0:1 0-0 s\"");
    }
}
