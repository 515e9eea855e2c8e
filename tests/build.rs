//! `kauri build`, `stats` and `verify`, as a user runs them.

mod common;

use common::{Run, data, files, json_lines, kauri, run, tables};
use std::path::Path;

fn in_dir(dir: &Path, args: &str) -> Run {
    run(kauri().args(args.split(' ')).arg("--tables").arg(dir), "")
}

/// Compares every table in `dir` that has reference figures, and returns how many that was.
fn compare_stats(dir: &Path) -> usize {
    let found = in_dir(dir, "stats --json").exits(0).json();
    let pairs: Vec<_> = found.iter().zip(json_lines(&data("tables.jsonl"))).collect();
    for (found, expected) in &pairs {
        for field in ["cowries", "seeds", "positions", "values"] {
            assert_eq!(found[field], expected[field]);
        }
        let distances = found["distances"].as_array().unwrap().iter().zip(0..);
        assert_eq!(
            distances.map(|(count, distance)| distance * count.as_u64().unwrap()).sum::<u64>(),
            expected["distance_sum"]
        );
        for table in [found, expected] {
            let answer = run(
                kauri().args(["query", "--json", table["longest"]["position"].as_str().unwrap(), "--tables"]).arg(dir),
                "",
            );
            assert_eq!(answer.json()[0]["distance"], expected["longest"]["distance"]);
        }
        assert_eq!(found["longest"]["distance"], expected["longest"]["distance"]);
    }
    pairs.len()
}

#[test]
fn real_tables_have_the_reference_statistics_and_pass_the_deep_check() {
    assert_eq!(compare_stats(tables()), 2);
    assert!(in_dir(tables(), "stats").exits(0).stdout.contains("16,224,936 boards"));
    for table in in_dir(tables(), "verify --deep --json --memory 120MiB").exits(0).json() {
        assert!(table["hash_published"] == true && table["positions_checked"].as_u64() > Some(1_000_000));
    }
}

#[test]
#[ignore = "needs larger tables in KAURI_TABLES"]
fn full_tables_have_the_reference_statistics() {
    assert!(compare_stats(Path::new(&std::env::var("KAURI_TABLES").unwrap())) > 2);
}

#[cfg(unix)]
#[test]
fn the_sample_query_can_be_pasted_whatever_the_path() {
    let parent = tempfile::tempdir().unwrap();
    let dir = parent.path().join("Jürgen's $tables 表/new");
    let built = in_dir(&dir, "build --cowries 3 --seeds 2").exits(0).stdout;
    let sample = built.lines().find_map(|line| line.strip_prefix("  kauri query")).unwrap();
    let mut shell = std::process::Command::new("sh");
    let answer = run(shell.args(["-c", &format!("\"$0\" query --json {sample}"), env!("CARGO_BIN_EXE_kauri")]), "");
    assert_eq!(answer.exits(0).json()[0]["source"], "table");

    let before = files(&dir);
    let statuses: Vec<_> =
        in_dir(&dir, "build --cowries 3 --seeds 3 --json").json().iter().map(|table| table["status"].clone()).collect();
    assert_eq!(statuses, ["skipped", "skipped", "skipped", "built"]);
    assert!(before.iter().all(|(name, bytes)| files(&dir)[name] == *bytes));
}

#[test]
fn a_bad_file_is_named_with_its_remedy_and_replaced_only_if_it_is_damaged() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    let build = "build --cowries 2 --seeds 2";
    in_dir(dir, build).exits(0);
    let sound = files(dir);
    let path = dir.join("c02-s01.values");
    let query = || {
        let position = "1:1,0:0,0:0,0:0,0:0,0:0/0:0,0:0,0:0,0:0,0:1,0:0 0-0 s";
        run(kauri().args(["query", "--reduced", position, "--tables"]).arg(dir), "")
    };
    let values = &sound["c02-s01.values"];
    let changed = |at: usize, bits: u8| [&values[..at], &[values[at] ^ bits], &values[at + 1..]].concat();
    let mut other_rules = changed(12, 2);
    let header = kauri_tablebase::HEADER_BYTES - 4;
    let checksum = crc32fast::hash(&other_rules[..header]);
    other_rules[header..header + 4].copy_from_slice(&checksum.to_le_bytes());
    for (bytes, cause) in [
        (Vec::new(), "empty"),
        (values[..values.len() - 9].to_vec(), "cut short"),
        (b"<html>404 Not Found</html>".to_vec(), "not a Kauri table"),
        (sound["c02-s02.values"].clone(), "renamed"),
        (sound["c02-s01.distances"].clone(), "renamed"),
        (other_rules, "rule set 3"),
        (changed(values.len() - 1, 1), "fails its checksum"),
    ] {
        std::fs::write(&path, &bytes).unwrap();
        for message in [query().exits(3).stderr, in_dir(dir, "verify").exits(1).stdout] {
            assert!(
                ["c02-s01.values", cause, "kauri build --seeds 1 --cowries 2"]
                    .iter()
                    .all(|part| message.contains(part)),
                "{message}"
            );
        }
        if ["not a Kauri table", "renamed", "rule set 3"].contains(&cause) {
            assert!(in_dir(dir, build).exits(3).stderr.contains(cause));
            assert!(files(dir)["c02-s01.values"] == bytes, "a file that is some other file is left alone");
            std::fs::remove_file(&path).unwrap();
            in_dir(dir, build).exits(0);
        } else {
            assert!(in_dir(dir, build).exits(0).stderr.contains(cause));
        }
        assert!(files(dir) == sound);
    }

    std::fs::write(&path, changed(8, 1)).unwrap();
    for refused in [query(), in_dir(dir, build), in_dir(dir, "stats")] {
        assert!(refused.exits(3).stderr.contains("format version 3, newer"));
    }
    assert_eq!(files(dir)["c02-s01.values"], changed(8, 1));
}

#[test]
fn gaps_strays_and_empty_directories_are_reported() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    assert!(in_dir(dir, "verify").exits(3).stderr.contains("kauri build"));
    assert!(in_dir(dir, "stats").exits(0).stderr.contains("no tables"));
    in_dir(dir, "build --cowries 2 --seeds 2").exits(0);
    assert!(in_dir(dir, "verify --sample 500").exits(0).stdout.contains("500 random boards agree"));
    std::fs::rename(dir.join("c02-s01.values"), dir.join("old.values")).unwrap();
    std::fs::remove_file(dir.join("c02-s02.distances")).unwrap();
    let report = in_dir(dir, "verify --deep").exits(1).stdout;
    for fault in ["c02-s01.values is missing", "c02-s02.distances is missing", "old.values is never read"] {
        assert!(report.contains(fault), "{report}");
    }
    assert!(in_dir(dir, "stats --json").exits(0).json()[1]["distance_bytes"].is_null());
    assert!(in_dir(&dir.join("old.values"), "stats").exits(3).stderr.contains("not a directory"));
}

#[test]
fn what_cannot_fit_is_refused_before_it_starts() {
    let dir = tempfile::tempdir().unwrap();
    let refusal = in_dir(dir.path(), "build --seeds 5 --memory 1GiB");
    assert!(cfg!(not(unix)) || files(dir.path()).is_empty());
    let message = refusal.exits(3).stderr;
    assert!(message.contains("GiB needed, 1.0 GiB available"), "{message}");
    for bad in ["build --seeds 11", "build --cowries 0", "build --memory lots", "build --threads 0", "build --ranks 2"]
    {
        in_dir(dir.path(), bad).exits(2);
    }
    let forecast = |ranks| {
        in_dir(dir.path(), &format!("build --seeds 8 --dry-run --json --ranks {ranks}")).exits(0).json().remove(0)
    };
    let one = forecast("1");
    let many = forecast("64 --machines 64");
    assert!(many["memory_bytes"].as_u64().unwrap() * 10 < one["memory_bytes"].as_u64().unwrap());
    let available = |plan: &serde_json::Value| plan["memory_available_bytes"].as_u64().unwrap();
    assert!(available(&forecast("64")) * 20 < available(&many), "ranks of one machine share its memory");
    assert!(one["traffic_bytes"] == 0 && many["traffic_bytes"].as_u64() > one["disk_bytes"].as_u64());
}

#[test]
fn the_disk_forecast_is_within_a_fifth() {
    let dir = tempfile::tempdir().unwrap();
    let forecast =
        in_dir(dir.path(), "build --seeds 1 --dry-run --json").exits(0).json()[0]["disk_bytes"].as_f64().unwrap();
    let real = files(tables()).values().map(Vec::len).sum::<usize>() as f64;
    assert!((forecast / real - 1.0).abs() < 0.2, "{forecast} against {real}");
    assert!(files(dir.path()).is_empty());
}

#[cfg(not(feature = "mpi"))]
#[test]
fn several_tasks_are_refused_with_the_remedy() {
    for (name, one, several) in [
        ("OMPI_COMM_WORLD_SIZE", "1", "2"),
        ("PMI_SIZE", "1", "2"),
        ("PMIX_RANK", "0", "1"),
        ("SLURM_NTASKS", "1", "4"),
    ] {
        let launch = |value| run(kauri().args(["build", "--dry-run"]).env(name, value), "");
        launch(one).exits(0);
        assert!(launch(several).exits(2).stderr.contains("--features mpi"));
    }
}

#[test]
fn each_table_fits_the_memory_that_the_manual_gives() {
    let dir = tempfile::tempdir().unwrap();
    for (seeds, gib) in [(4, 1), (5, 3), (6, 8), (7, 22)] {
        let plan = in_dir(dir.path(), &format!("build --dry-run --json --threads 2 --seeds {seeds} --memory {gib}GiB"));
        let plan = plan.exits(0).json().remove(0);
        assert!(
            plan["memory_bytes"].as_u64().unwrap() <= gib << 30 && plan["tables"][seeds]["spooled"] == true,
            "{plan}"
        );
    }
}

#[test]
fn a_set_with_only_values_is_whole_and_seeds_says_which_tables_to_expect() {
    check_values_alone("format-v1");
    check_values_alone("format-v2");
}

fn check_values_alone(fixture: &str) {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    assert!(in_dir(dir, "verify --seeds 0").exits(1).stdout.contains("c12-s00.values is missing"));
    let sound = files(&data(fixture));
    for (name, bytes) in sound.iter().filter(|(name, _)| name.ends_with(".values")) {
        std::fs::write(dir.join(name), bytes).unwrap();
    }
    assert_eq!(in_dir(dir, "verify").exits(0).stdout.matches("there are no distances").count(), 3);
    assert!(in_dir(dir, "verify --deep").exits(3).stderr.contains("c02-s00.distances is missing"));
    assert!(in_dir(dir, "verify --seeds 3").exits(1).stdout.contains("c02-s03.values is missing"));

    let mut flipped = sound["c02-s02.values"].clone();
    *flipped.last_mut().unwrap() ^= 1;
    std::fs::write(dir.join("c02-s02.values"), flipped).unwrap();
    assert!(in_dir(dir, "verify").exits(1).stdout.contains("c02-s02.values is damaged"));
    assert_eq!(in_dir(dir, "verify --seeds 1 --json").exits(0).json().len(), 2);
}

#[test]
fn tables_of_an_older_format_are_pointed_out_and_renewed() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    files(&data("format-v1")).iter().for_each(|(name, bytes)| std::fs::write(dir.join(name), bytes).unwrap());
    assert_eq!(in_dir(dir, "stats").exits(0).stdout.matches("kauri build renews it").count(), 3);
    let build = "build --cowries 2 --seeds 2";
    assert_eq!(in_dir(dir, &format!("{build} --dry-run --json")).exits(0).json()[0]["tables"][2]["seeds"], 2);
    assert_eq!(in_dir(dir, build).exits(0).stderr.matches("has an older format").count(), 3);
    assert!(in_dir(dir, "stats --json").exits(0).json().iter().all(|table| table["format_version"] == 2));
}
