//! Generates the header. After a change, run this test with `KAURI_WRITE_HEADER=1`.

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap().write(&mut header);
    let header = String::from_utf8(header).unwrap();
    if std::env::var_os("KAURI_WRITE_HEADER").is_some() {
        std::fs::write("include/kauri.h", &header).unwrap();
    }
    assert_eq!(std::fs::read_to_string("include/kauri.h").unwrap(), header, "run this test with KAURI_WRITE_HEADER=1");
}
