//! `rust-embed` notices a changed file of the page, but not a new one.

fn main() {
    println!("cargo::rerun-if-changed=web/page");
}
