//! The completions and the man pages.

mod common;

use common::{kauri, run};

#[test]
fn each_shell_completes_the_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = run(kauri().args(["completions", shell]), "").exits(0).stdout;
        assert!(script.contains("position-only"), "{shell}");
    }
    run(kauri().args(["completions", "sh"]), "").exits(2);
}

#[test]
fn each_command_has_a_man_page() {
    let scratch = tempfile::tempdir().unwrap();
    let dir = scratch.path().join("man/man1");
    run(kauri().arg("man").arg(&dir), "").exits(0);
    let page = |name: &str| std::fs::read_to_string(dir.join(name)).unwrap();
    assert!(page("kauri.1").contains(r"kauri\-query(1)"));
    assert!(page("kauri-query.1").contains(r"\-\-margin"));

    let refused = run(kauri().arg("man").arg(dir.join("kauri.1")), "").exits(3);
    assert!(refused.stderr.contains("cannot write to"), "{}", refused.stderr);
}
