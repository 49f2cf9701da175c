//! A render that is fed through a pipe, so that it can be looked at half way.

use crate::support::*;
use std::fs;
use std::io::Write;
use std::process::{Child, Stdio};

/// `signals` is a flag of `env`, which sets what the command inherits.
pub fn start(dir: &TestDir, args: &str, signals: &str) -> Child {
    let mut command = dir.command("env", signals);
    let mut render = command
        .args([BINARY, "render", "/dev/stdin"])
        .args(args.split(' '))
        .args(["--pitch", "3", "--mode", "live", "--overwrite"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // Mono, 48 kHz and 16 bits, of unknown length.
    let header = b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0\x01\0\x01\0\x80\xbb\0\0\0\x77\x01\0\x02\0\x10\0data\xff\xff\xff\xff";
    render.stdin.as_mut().unwrap().write_all(header).unwrap();
    render
}

/// Returns once all but the pipe's own buffer has been read.
pub fn feed(render: &mut Child, seconds: usize) {
    let tone = loud_sine(440.0, RATE_HZ as usize);
    let second = Vec::from_iter(
        tone.iter()
            .flat_map(|sample| ((sample * 32768.0) as i16).to_le_bytes()),
    );
    render
        .stdin
        .as_mut()
        .unwrap()
        .write_all(&second.repeat(seconds))
        .unwrap();
}

fn peak_kilobytes(render: &Child) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", render.id())).unwrap();
    let (_, rest) = status.split_once("VmHWM:").unwrap();
    rest.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn memory_is_the_same_for_a_file_ten_times_as_long() {
    for output in ["out.wav", "out.flac"] {
        let dir = TestDir::new();
        let mut render = start(&dir, output, "");
        feed(&mut render, 6);
        let short = peak_kilobytes(&render);
        feed(&mut render, 54);
        let long = peak_kilobytes(&render);
        let finished = render.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&finished.stderr).contains("60.00 s"));
        // Keeping the audio would take 5 MB at the least; queues may fill by a few blocks.
        assert!(long < short + 2048, "{output}: {short} kB, then {long} kB");
    }
}

#[test]
fn an_interrupt_leaves_the_old_output_and_nothing_else() {
    for signal in ["INT", "TERM", "HUP"] {
        let dir = TestDir::new();
        dir.write("out.wav", "precious");
        let before = dir.names();
        let mut render = start(&dir, "out.wav", "--default-signal");
        feed(&mut render, 6);
        assert_eq!(
            dir.names().len(),
            before.len() + 1,
            "the render is under way"
        );
        let _still_open = render.stdin.take();
        dir.shell(&format!("kill -{signal} {}", render.id()));
        assert_one_line_error(&render.wait_with_output().unwrap(), "interrupted");
        assert_eq!(
            (dir.names(), dir.read("out.wav")),
            (before, b"precious".to_vec())
        );
    }
}

#[test]
fn under_nohup_a_hang_up_changes_nothing() {
    let dir = TestDir::new();
    let mut render = start(&dir, "out.wav", "--ignore-signal=HUP");
    feed(&mut render, 3);
    dir.shell(&format!("kill -HUP {}", render.id()));
    feed(&mut render, 3);
    assert!(render.wait_with_output().unwrap().status.success());
    assert_eq!(dir.read_wav("out.wav").channels[0].len(), 6 * 48_000);
}

#[test]
fn an_interrupt_is_heeded_with_standard_error_closed() {
    let dir = TestDir::new();
    let mut render = start(&dir, "out.wav", "--default-signal");
    feed(&mut render, 3);
    let _still_open = render.stdin.take();
    drop(render.stderr.take());
    dir.shell(&format!("kill -TERM {}", render.id()));
    assert_eq!(render.wait().unwrap().code(), Some(130));
    assert_eq!(dir.names(), ["tone.wav"]);
}
