//! Makes the built-in book from the proved part of a work directory.
//!
//! ```text
//! cargo run --release --example book -- data/opening solver/src/book/book.bin
//! ```

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [dir, book] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: book WORK BOOK".into());
    };
    Ok(std::fs::write(book, kauri_solver::Work::book_from(dir.as_ref())?)?)
}
