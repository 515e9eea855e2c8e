//! The page's files, built into the program.

use super::reply::{self, Reply};

#[derive(rust_embed::Embed)]
#[folder = "web/page"]
struct Page;

/// The review's example.
const PUBLISHED: &str = include_str!("../../data/games/published.txt");

pub fn find(path: &str) -> Option<Reply> {
    let name = match path {
        "/published.txt" => return Some(reply::whole(reply::TEXT, PUBLISHED)),
        "/" => "index.html",
        _ => path.strip_prefix('/')?,
    };
    let content_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        "js" => "text/javascript; charset=utf-8",
        "txt" => reply::TEXT,
        _ => return None,
    };
    Some(reply::whole(content_type, Page::get(name)?.data.into_owned()))
}
