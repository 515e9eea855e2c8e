//! Tokens whose neighbours show them to be something other than they look.

use crate::lex::{Kind, LONG_RUN, Token, is_move, is_number, is_pit, is_wordlike};

/// `Move 1: South f, North D` has nothing but moves in it.
pub(crate) fn drop_side_labels(tokens: &mut Vec<Token>, text: &str) {
    let is_label = |token: &Token| {
        let word = text[token.span.clone()].to_lowercase();
        let initial = (word == "s" || word == "n") && text[token.span.end..].starts_with(':');
        initial || ["south", "north", "süd", "nord", "move", "ply", "zug"].contains(&word.as_str())
    };
    let only_labels = tokens.iter().enumerate().all(|(at, token)| {
        let labels_a_move =
            || tokens.get(at + 1).is_some_and(|next| is_move(next) || is_number(next) || next.kind == Kind::Pass);
        token.kind != Kind::Word || (is_label(token) && labels_a_move())
    });
    if only_labels {
        tokens.retain(|token| !is_label(token));
    }
}

/// Among moves written singly, `bad` is a word; and in `2. e Fx 3. b`, `Fx` is a mistyped move.
pub(crate) fn relabel_by_neighbours(tokens: &mut [Token], text: &str) {
    let is_single = |token: &Token| is_move(token) && token.span.len() == 1;
    let singles = tokens.iter().filter(|token| is_single(token)).count();
    let run_together = tokens.iter().any(|token| is_move(token) && !is_single(token) && !is_wordlike(token));
    let long = tokens.iter().filter(|token| is_move(token) && token.span.len() >= LONG_RUN);
    let one_compact_game = long.count() == 1 && text.contains(char::is_uppercase) && text.contains(char::is_lowercase);
    let numbered = |token: Option<&Token>| matches!(token, Some(Token { kind: Kind::Number { bare: false, .. }, .. }));
    for at in 0..tokens.len() {
        let back = |steps: usize| at.checked_sub(steps).map(|at| &tokens[at]);
        let (token, next) = (&tokens[at], tokens.get(at + 1));
        let written = &text[token.span.clone()];
        let odd =
            token.kind == Kind::Word && written.len() <= 2 || matches!(token.kind, Kind::Number { bare: true, .. });
        let slip = token.kind == Kind::Word && written.starts_with(is_pit) && back(2).is_some_and(|t| t.span.start > 0);
        let second =
            numbered(back(2)) && back(1).is_some_and(is_single) && (numbered(next) || (next.is_none() && slip));
        let first = numbered(back(1)) && next.is_some_and(is_single) && numbered(tokens.get(at + 2));
        if odd && (first || second) {
            tokens[at].kind = Kind::Foreign(written.to_owned());
        } else if is_wordlike(token)
            && (singles > 0 && !run_together || one_compact_game)
            && at > 0
            && !back(1).is_some_and(is_number)
        {
            let is_pair = written.len() == 2 && next.is_none_or(is_move);
            tokens[at].kind = if is_pair { token.kind.clone() } else { Kind::Word };
        }
    }
}
