//! Generates the page's types. After a change, run this test with `KAURI_WRITE_TYPES=1`.

use super::*;
use std::collections::BTreeMap;
use ts_rs::{Config, TS, TypeVisitor};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/types.d.ts");

/// The declarations of the types visited and of all that they name.
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_declared_by_us = T::output_path().is_some();
        if is_declared_by_us && self.by_name.insert(T::ident(&self.config), T::decl(&self.config)).is_none() {
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_pages_types_are_current() {
    let mut all = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    all.visit::<Query>();
    all.visit::<Replay>();
    all.visit::<Record>();
    all.visit::<Check>();
    all.visit::<check::Costing>();
    all.visit::<bounds::Net>();
    all.visit::<bounds::Cost>();
    all.visit::<Forecast>();
    all.visit::<GradedLine>();
    all.visit::<GameTree>();
    all.visit::<Table>();
    all.visit::<Limits>();
    let mut text = "// Generated from crates/api/src/json by its tests.\n".to_owned();
    for declaration in all.by_name.values() {
        text += &format!("export {declaration}\n");
    }
    if std::env::var_os("KAURI_WRITE_TYPES").is_some() {
        std::fs::write(FILE, &text).unwrap();
    }
    assert_eq!(std::fs::read_to_string(FILE).unwrap(), text, "run this test with KAURI_WRITE_TYPES=1");
}
