//! Pipes, links, owners and batches.

use crate::support::*;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;

const NOBODY: u32 = 65_534;

#[test]
fn a_dash_is_standard_input_or_output() {
    let dir = TestDir::new();
    dir.succeeds("render tone.wav file.flac --pitch 3");
    dir.shell(
        "cat tone.wav | \"$0\" render - - --pitch 3 --format flac | cat > piped.flac
        ff -i tone.wav -c alac a.m4a; cat a.m4a | \"$0\" render - - --bypass > piped.wav",
    );
    assert!(dir.read("piped.flac") == dir.read("file.flac"));
    assert_eq!(dir.read_wav("piped.wav").channels[0].len(), 48_000);
}

#[test]
fn an_input_is_never_replaced_however_it_arrives() {
    let dir = TestDir::new();
    dir.succeeds("render tone.wav a.wav");
    let before = dir.read("a.wav");
    for script in [
        "$0 render - a.wav --overwrite < a.wav",
        "$0 render /dev/stdin a.wav < a.wav",
        "cat a.wav | $0 render - a.wav --pitch 2",
        "$0 render a.wav - --pitch 2 1<> a.wav",
    ] {
        let run = dir.command("sh", "-c").args([script, BINARY]).output();
        assert_one_line_error(&run.unwrap(), "also an input");
        assert!(dir.read("a.wav") == before, "{script}");
    }
    dir.shell("cat tone.wav | $0 render - a.wav");
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let dir = TestDir::new();
    dir.shell("\"$0\" render tone.wav - 2> errors | head -c 4");
    assert_eq!(dir.read("errors"), b"");
}

#[test]
fn a_batch_goes_on_with_standard_error_closed() {
    let dir = TestDir::new();
    dir.shell("for name in a b c; do cp tone.wav $name.wav; done");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = dir.command(BINARY, "render a.wav b.wav c.wav out/");
    assert!(command.stderr(writer).status().unwrap().success());
    assert_eq!(fs::read_dir(dir.path("out")).unwrap().count(), 3);
}

#[test]
fn several_jobs_write_what_one_does() {
    let dir = TestDir::new();
    dir.shell(
        "for n in 1 2 3 4 5; do sox tone.wav $n.wav trim 0 0.$n; done
        \"$0\" render ?.wav one/ --pitch 2; \"$0\" render ?.wav three/ --pitch 2 --jobs 3
        diff -r one three",
    );
    assert_eq!(fs::read_dir(dir.path("three")).unwrap().count(), 5);
}

#[test]
fn a_dangling_link_is_written_through() {
    let dir = TestDir::new();
    fs::create_dir(dir.path("links")).unwrap();
    symlink("../real.wav", dir.path("links/second.wav")).unwrap();
    symlink("links/second.wav", dir.path("out.wav")).unwrap();
    dir.render("tone.wav", "");
    assert!(dir.path("out.wav").is_symlink() && dir.path("real.wav").is_file());
}

/// Only root can give a file away, so any other user tests with files of their own.
#[test]
fn replacing_a_file_keeps_its_owner_and_respects_its_permissions() {
    let dir = TestDir::new();
    let owner = |name| {
        fs::metadata(dir.path(name))
            .map(|it| (it.uid(), it.gid()))
            .unwrap()
    };
    let set_mode =
        |name, mode| fs::set_permissions(dir.path(name), fs::Permissions::from_mode(mode)).unwrap();
    let is_root = owner("tone.wav").0 == 0;
    dir.write("out.wav", "precious");
    if is_root {
        chown(dir.path("out.wav"), Some(1234), Some(5678)).unwrap();
    }
    let before = owner("out.wav");
    dir.render("tone.wav", "--overwrite");
    assert_eq!(owner("out.wav"), before);

    dir.shell("cp \"$0\" sinebank");
    let render_as_user = || {
        let mut command = dir.command(
            "./sinebank",
            "render tone.wav out.wav --bits 16 --overwrite",
        );
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.output().unwrap()
    };
    set_mode(".", 0o777);
    set_mode("out.wav", 0o464);
    assert_one_line_error(&render_as_user(), "Permission denied");
    set_mode("out.wav", 0o666);
    for folder_mode in [0o555, 0o777] {
        dir.write("out.wav", vec![0; 500_000]);
        set_mode(".", folder_mode);
        assert!(render_as_user().status.success());
        assert_eq!(owner("out.wav"), before);
        assert!((96_044..96_200).contains(&dir.read("out.wav").len()));
    }
}
