//! Makes the built-in book from the files of proved positions of one or more work directories.
//!
//! ```text
//! cargo run --release --example book -- crates/analysis/src/book/book.bin data/opening/{proved,sidelines,margin-proved}.txt
//! ```

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (book, files) =
        args.split_first().filter(|(_, files)| !files.is_empty()).ok_or("usage: book BOOK PROVED...")?;
    Ok(std::fs::write(book, kauri_solver::Work::book_from(files)?)?)
}
