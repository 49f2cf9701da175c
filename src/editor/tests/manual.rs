//! The manual's picture of the editor. `cargo xtask pictures` makes it, and otherwise it is checked.

use super::screen::{Screen, on_private_screen};
use super::window::open;
use crate::editor::layout::Areas;
use crate::editor::state::DEFAULT_SIZE;
use crate::{Controls, render_clip};
use egui::{Pos2, Rect, pos2};
use serde_json::json;
use sinebank_test_support::host::{Plugin, Setup, load_bundle};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

const PICTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/images/editor.png");
/// Debian has no sung phrase, so a spoken word is slowed down until it is a tune.
const RECORDING: &str = "/usr/share/sounds/alsa/Rear_Right.wav";
const WORD_SECONDS: &str = "0.56";
const STRETCH: f64 = 6.5;
const SETTINGS: &str = "key=E scale=major formants=100 snap-speed=20 \
    voice2-on=on voice2-degree=2 voice2-pan=-50 voice2-gain=-6 \
    voice3-on=on voice3-degree=4 voice3-pan=50 voice3-gain=-6 gain=-3";
const BLOCK_SAMPLES: usize = 2400;

fn ffmpeg(arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-y"]).args(arguments);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.expect("ffmpeg is needed: see `cargo xtask test`");
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout
}

/// The window while the recording plays.
fn capture(screen: &Screen) -> Vec<u8> {
    let mut plugin = Plugin::configured(&load_bundle(), SETTINGS);
    let mut state = plugin.save_json();
    state["fields"]["editor"] = json!(r#"{"open_panel":"harmonise","voice":1}"#);
    assert!(plugin.restore_json(state));
    plugin.activate(Setup::STEREO);
    screen.xdotool("mousemove 2000 1200");
    open(screen, &mut plugin);

    let bytes = ffmpeg(
        &["-i", RECORDING, "-t", WORD_SECONDS, "-f", "f32le", "-"],
        &[],
    );
    let word = Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)));
    let tune = render_clip(&[word], 48_000, &Controls::default(), STRETCH)
        .unwrap()
        .remove(0);
    // The picture is taken before the tune dies away.
    for block in tune[..tune.len() * 19 / 20].chunks(BLOCK_SAMPLES) {
        plugin.play(&[block.to_vec(), block.to_vec()], &[]);
        // Slower than real time, so that a busy machine still draws enough frames.
        std::thread::sleep(Duration::from_secs_f32(BLOCK_SAMPLES as f32 / 32_000.0));
    }
    let pixels = screen.pixels([0, 0], DEFAULT_SIZE.map(|length| length as u16));
    plugin.close_editor();
    pixels
}

#[test]
fn the_manuals_picture_shows_this_editor() {
    on_private_screen(|screen| {
        let (pixels, [width, height]) = (capture(screen), DEFAULT_SIZE);
        if std::env::var_os("SINEBANK_WRITE_PICTURES").is_some() {
            let size = format!("{width}x{height}");
            let raw = ["-f", "rawvideo", "-pix_fmt", "bgr0", "-s", &size, "-i", "-"];
            ffmpeg(
                &[&raw[..], &["-pix_fmt", "rgb24", PICTURE]].concat(),
                &pixels,
            );
        }
        let saved = ffmpeg(
            &["-i", PICTURE, "-f", "rawvideo", "-pix_fmt", "bgr0", "-"],
            &[],
        );
        assert_eq!(saved.len(), pixels.len(), "run `cargo xtask pictures`");

        // The roll, the voices' glow, the meters and the status move with the sound.
        let areas = Areas::new(Rect::from_min_size(Pos2::ZERO, DEFAULT_SIZE.into()));
        let still = [
            areas.header.union(areas.tabs),
            areas.side.with_min_y(areas.side.top() + 60.0),
            areas.deck.with_max_x(0.8 * width),
        ];
        let differs = |(index, (old, new)): &(usize, (&[u8], &[u8]))| {
            let at = pos2(*index as f32 % width, (*index as f32 / width).floor());
            still.iter().any(|area| area.contains(at))
                && (0..3).any(|it| old[it].abs_diff(new[it]) > 24)
        };
        let changed = saved
            .chunks(4)
            .zip(pixels.chunks(4))
            .enumerate()
            .filter(differs)
            .count();
        assert!(
            changed < 20,
            "{changed} pixels differ: run `cargo xtask pictures`"
        );
    });
}
