//! `sinebank devices` and `sinebank bench`.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub fn sinebank(arguments: &[&str]) -> Output {
    let mut command = Command::new(program());
    command.args(arguments).output().unwrap()
}

pub fn text(arguments: &[&str]) -> String {
    let output = sinebank(arguments);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn json(arguments: &[&str]) -> Value {
    serde_json::from_str(&text(arguments)).unwrap()
}

/// The command belongs to another package, and `cargo build` leaves it beside the helper.
pub fn program() -> PathBuf {
    let name = format!("sinebank{}", std::env::consts::EXE_SUFFIX);
    Path::new(env!("CARGO_BIN_EXE_sinebank-driver")).with_file_name(name)
}

#[test]
fn devices_lists_each_with_its_limits() {
    let device = &json(&["devices", "--json"])["devices"][0];
    for field in ["name", "vendor", "type", "platform", "version", "driver"] {
        assert!(!device[field].as_str().unwrap().is_empty(), "{field}");
    }
    for field in [
        "compute_units",
        "memory_bytes",
        "max_allocation_bytes",
        "max_work_group_size",
    ] {
        assert!(device[field].as_u64() > Some(0), "{field}");
    }
    assert!(text(&["devices"]).contains(device["name"].as_str().unwrap()));
}

#[test]
fn a_device_can_be_made_the_default() {
    let folder = tempfile::tempdir().unwrap();
    let run = |variable: &str, arguments: &[&str]| {
        let output = (Command::new(program()).arg("devices"))
            .env("SINEBANK_PRESETS", folder.path().join("new/presets"))
            .env("SINEBANK_DEVICE", variable)
            .args(arguments)
            .output();
        output.unwrap()
    };
    let report = |variable| serde_json::from_slice::<Value>(&run(variable, &["--json"]).stdout);
    assert_eq!(report("").unwrap()["default"], "auto");
    assert!(run("", &["--default", "0"]).status.success());
    assert!(!run("", &["--default", "not there"]).status.success());
    let listed = report("").unwrap();
    assert_eq!(listed["default"], listed["devices"][0]["name"]);
    assert_eq!(report("cpu").unwrap()["default"], "cpu");
}

#[test]
fn bench_times_all_three_methods() {
    let report = json(&["bench", "--json", "--time-ms", "1"]);
    for (table, rows, fields) in [
        (
            "hop",
            6,
            &["plain_us", "tiled_us", "kernel_us", "cpu_us"][..],
        ),
        ("batched", 2, &["kernel_rate", "round_trip_rate"]),
        ("swarm", 6, &["copies", "oscillators"]),
        ("growth", 15, &["window", "voices", "cpu_us", "device_us"]),
    ] {
        let table = report[table].as_array().unwrap();
        assert_eq!(table.len(), rows);
        for row in table {
            assert!(
                fields.iter().all(|&field| row[field].as_f64() > Some(0.0)),
                "{row}"
            );
        }
    }
    let fewest = &report["swarm"][0];
    assert!(
        ["cpu_us", "kernel_us", "round_trip_us"]
            .iter()
            .all(|&field| fewest[field].as_f64() > Some(0.0))
    );
}

#[test]
fn bench_runs_without_a_device_and_refuses_a_missing_one() {
    assert!(text(&["bench", "--device", "cpu", "--time-ms", "1"]).contains("Device: none"));
    let output = sinebank(&["bench", "--device", "not there"]);
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("\"not there\" was not found"));
}
