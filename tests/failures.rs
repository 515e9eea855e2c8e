//! No failure ends with exit code 0, and no work is lost to one.
#![cfg(unix)]

mod common;

use common::{Run, data, files, kauri, run, tables};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// South wins at once with f.
const WON: &str = "0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s";
const BLUNDER: &str = "1. d B";

#[test]
fn a_mistyped_directory_of_tables_is_an_error() {
    let dir = tempfile::tempdir().unwrap();
    let mistyped = dir.path().join("tabels");
    let commands =
        ["query start", "solve start", "check - --strict", "sample", "engine", "audit --engine true", "serve --port 0"];
    for command in commands.into_iter().chain(["verify", "stats"]) {
        let by_flag = run(kauri().args(command.split(' ')).arg("--tables").arg(&mistyped), BLUNDER);
        let by_variable = run(kauri().args(command.split(' ')).env("KAURI_TABLES", &mistyped), BLUNDER);
        for refused in [by_flag.exits(3), by_variable.exits(3)] {
            assert!(refused.stderr.contains("tabels") && refused.stdout.is_empty(), "{command}: {refused:?}");
        }
    }
    let said = run(kauri().arg("engine"), format!("setoption name tables value {}", mistyped.display())).stdout;
    assert!(said.contains("info string error") && said.contains("tabels"), "{said}");
}

#[test]
fn no_tables_ignores_them_and_an_unbuilt_default_is_no_error() {
    let endgame = ["query", "0:6,0:1,0:0,0:0,0:1,0:0/0:0,0:0,0:1,0:0,0:0,0:3 30-30 s", "--json", "--time", "0"];
    let source = |command: &mut Command| run(command, "").exits(0).json()[0]["source"].clone();
    assert_eq!(source(kauri().args(endgame).env("KAURI_TABLES", tables())), "table");
    assert_eq!(source(kauri().args(endgame).arg("--no-tables").env("KAURI_TABLES", tables())), "none");
    assert_eq!(source(kauri().args(endgame).arg("--no-tables").env("KAURI_TABLES", "mistyped")), "none");
    let home = tempfile::tempdir().unwrap();
    let unbuilt = [("HOME", home.path()), ("XDG_DATA_HOME", home.path())];
    assert_eq!(source(kauri().args(endgame).env_remove("KAURI_TABLES").envs(unbuilt)), "none");
}

/// The exit code of a command whose stdout has no reader.
fn into_closed_pipe(command: &mut Command, input: &str) -> Option<i32> {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let stdin = tempfile::tempfile().unwrap();
    std::os::unix::fs::FileExt::write_all_at(&stdin, input.as_bytes(), 0).unwrap();
    command.stdin(stdin).stdout(writer).stderr(Stdio::null()).status().unwrap().code()
}

#[test]
fn a_closed_pipe_never_turns_a_failure_into_success() {
    let dir = tempfile::tempdir().unwrap();
    for (name, bytes) in files(&data("format-v1")) {
        let kept = if name == "c02-s02.values" { bytes.len() - 1 } else { bytes.len() };
        std::fs::write(dir.path().join(name), &bytes[..kept]).unwrap();
    }
    let sound_then_blunder = format!("1. a B *\n\n[Round \"2\"]\n{BLUNDER}");
    let invalid = std::fs::read_to_string(data("certificates/illegal-move.txt")).unwrap();
    let after_d = kauri_solver::Position::START.play_line("d").unwrap().to_string();
    let answers_b =
        "while read -r w r; do case $w in ugi) echo ugiok;; isready) echo readyok;; go) echo bestmove B;; esac; done";
    let cases: [(&[&str], &str, i32); 9] = [
        (&["verify", "--tables", dir.path().to_str().unwrap()], "", 1),
        (&["verify", "--certificate", "-"], &invalid, 1),
        (&["check", "-", "--strict", "--time", "0"], &sound_then_blunder, 1),
        (&["check", "-", "--strict", "--time", "0", "--json"], &sound_then_blunder, 1),
        (&["check", "-", "--time", "0", "--json"], "1. f D 2. f", 2),
        (&["query", "-", "--time", "0"], "nonsense\nstart\n", 2),
        (&["audit", "--strict", "--positions", "-", "--engine", answers_b], &after_d, 1),
        (&["solve", WON, "--certificate", "-"], "", 3),
        (&["query", "start", "--time", "0"], "", 0),
    ];
    for (args, input, code) in cases {
        assert_eq!(into_closed_pipe(kauri().args(args), input), Some(code), "{args:?}");
    }
    let proof = dir.path().join("proof.txt");
    assert_eq!(into_closed_pipe(kauri().args(["solve", WON, "--certificate"]).arg(&proof), ""), Some(0));
    assert!(proof.exists());
}

#[test]
fn verify_keeps_its_cap_on_memory_or_refuses() {
    let refused = run(kauri().args(["verify", "--deep", "--memory", "1MiB", "--tables"]).arg(tables()), "").exits(3);
    assert!(refused.stderr.contains("too little memory") && refused.stdout.is_empty(), "{refused:?}");
}

fn certify(position: &[&str], path: &Path) -> Run {
    run(kauri().arg("solve").args(position).arg("--certificate").arg(path), "")
}

#[test]
fn only_a_whole_certificate_replaces_an_old_one() {
    let dir = tempfile::tempdir().unwrap();
    let old = std::fs::read(data("certificates/tie-break.txt")).unwrap();
    let proof = dir.path().join("proof.txt");
    let link = dir.path().join("link.txt");
    std::fs::write(&proof, &old).unwrap();
    std::os::unix::fs::symlink("proof.txt", &link).unwrap();
    for path in [&proof, &link] {
        certify(&["start", "--time", "0.2"], path).exits(3);
        assert!(std::fs::read(&proof).unwrap() == old && files(dir.path()).len() == 2);
    }
    certify(&[WON], &link).exits(0);
    assert!(link.is_symlink() && std::fs::read_to_string(&proof).unwrap().contains(WON));
}

#[test]
fn a_file_with_other_content_is_refused_and_stdout_gets_the_proof_alone() {
    let dir = tempfile::tempdir().unwrap();
    let notes = dir.path().join("notes.txt");
    std::fs::write(&notes, "my notes").unwrap();
    let later = dir.path().join("later.txt");
    std::fs::write(&later, "kauri-certificate 12\n").unwrap();
    for path in [&notes, &later, dir.path()] {
        assert!(certify(&[WON], path).exits(2).stderr.contains("left alone"));
    }
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "my notes");
    let printed = certify(&[WON], "/dev/stdout".as_ref()).exits(0);
    assert_eq!(printed.stdout, format!("kauri-certificate 1\n{WON} south f\nend\n"));
    assert!(printed.stderr.contains("South wins"));
}

fn signal(child: &Child, signal: i32) {
    // SAFETY: the child has not been waited for, so the number is still its own.
    unsafe { libc::kill(child.id() as i32, signal) };
}

fn wait_for(mut holds: impl FnMut() -> bool) {
    for _ in 0..60_000 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    panic!("it never happened");
}

#[test]
fn a_refused_second_run_leaves_the_first_unharmed() {
    let dir = tempfile::tempdir().unwrap();
    let solve = || {
        let mut command = kauri();
        command.current_dir(&dir).args("solve start --moves e --work w --certificate e.zst".split(' '));
        command
    };
    let mut first = solve().stdout(Stdio::null()).spawn().unwrap();
    wait_for(|| dir.path().join("w/open.txt").exists() && files(dir.path()).keys().any(|name| name.ends_with(".part")));
    signal(&first, libc::SIGSTOP);
    let second = run(&mut solve(), "");
    signal(&first, libc::SIGCONT);
    assert!(first.wait().unwrap().success());
    assert!(second.exits(3).stderr.contains("in use by another process"));
    run(kauri().args(["verify", "--certificate"]).arg(dir.path().join("e.zst")), "").exits(0);
}

#[test]
fn a_hang_up_stops_work_unless_it_began_ignored() {
    for (trap, code) in [("trap '' HUP", 0), (":", 130)] {
        for (args, sign_of_life) in [
            ("build --seeds 3 --cowries 8 --threads 1 --tables .", "c08-s00.values"),
            ("solve start --moves e --no-book --no-tables --threads 1 --memory 64MiB --work .", "open.txt"),
        ] {
            let dir = tempfile::tempdir().unwrap();
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("{trap}; exec \"$0\" {args}"), env!("CARGO_BIN_EXE_kauri")]);
            let mut child =
                common::with_default_signals(&mut shell).current_dir(&dir).stdout(Stdio::null()).spawn().unwrap();
            wait_for(|| dir.path().join(sign_of_life).metadata().is_ok_and(|file| file.len() > 20));
            signal(&child, libc::SIGHUP);
            assert_eq!(child.wait().unwrap().code(), Some(code), "{trap}: {args}");
        }
    }
}

#[test]
fn an_unreadable_game_is_passed_through_annotation() {
    let unreadable = "[Round \"2\"]\n1. f D\t2. f  F {my idea}\n3. b";
    let record = format!("[Round \"1\"]\n{BLUNDER}\n\n{unreadable}\n\n[Round \"3\"]\n1. d A\n");
    let annotate = |text: &str| run(kauri().args(["check", "-", "--annotate", "--time", "0"]), text).exits(2).stdout;
    let once = annotate(&record);
    assert!(once.contains(&format!("# kauri: not checked: pit f holds no cowrie\n{unreadable}\n")), "{once}");
    assert!(once.contains("B??") && once.ends_with("[Round \"3\"]\n1. d A\n"), "{once}");
    assert_eq!(annotate(&once), once);
    let mended = once.replace("2. f  F", "2. e F");
    let checked = run(kauri().args(["check", "-", "--annotate", "--time", "0"]), mended).exits(0).stdout;
    assert!(checked.contains("my idea") && !checked.contains("not checked"), "{checked}");
}
