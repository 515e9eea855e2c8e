//! Want of memory is reported as that, and a bug as a bug.
#![cfg(unix)]

use std::hint::black_box;
use std::process::Command;

#[global_allocator]
static ALLOCATOR: kauri_system::Allocator = kauri_system::Allocator;

const TOO_MUCH: usize = 1 << 60;
const CASE: &str = "KAURI_TEST_CASE";

fn fail(case: &str) {
    kauri_system::exit_on_refused_memory("no memory\n", 3);
    // A refusal that the program survives leaves `errno` at `ENOMEM`.
    assert!(black_box(&mut Vec::<u8>::new()).try_reserve(TOO_MUCH).is_err());
    match case {
        "refusal" => drop(black_box(vec![0u8; TOO_MUCH])),
        "stack" => panic!("failed to allocate an alternative stack: {}", std::io::Error::last_os_error()),
        _ => panic!("a bug"),
    }
}

#[test]
fn only_refused_memory_is_reported_as_want_of_memory() {
    if let Ok(case) = std::env::var(CASE) {
        return fail(&case);
    }
    for (case, code) in [("refusal", 3), ("stack", 3), ("bug", 101)] {
        let output =
            Command::new(std::env::current_exe().unwrap()).arg("--nocapture").env(CASE, case).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{case}: {stderr}");
        assert_eq!(stderr.contains("no memory"), code == 3, "{case}: {stderr}");
        assert_eq!(stderr.contains("a bug"), code == 101, "{case}: {stderr}");
    }
}
