//! The manual's pictures of the editor. `cargo xtask pictures` makes them, and otherwise they are checked.

use super::screen::{Screen, on_private_screen};
use super::window::open;
use crate::editor::layout::Areas;
use crate::editor::state::DEFAULT_SIZE;
use egui::{Pos2, Rect, pos2};
use serde_json::{Value, json};
use sinebank_engine::song::HostPosition;
use sinebank_test_support::host::{Plugin, Setup, load_bundle};
use sinebank_test_support::signals::{note_hz, pulses, samples, silence};
use std::f64::consts::TAU;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const PICTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/images");
const SETTINGS: &str = "key=G scale=major formants=100 snap-speed=150 \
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

/// The window while the phrase plays.
fn capture(screen: &Screen) -> Vec<u8> {
    let mut plugin = Plugin::configured(&load_bundle(), SETTINGS);
    let mut state = plugin.save_json();
    state["fields"]["editor"] = json!(r#"{"open_panel":"harmonise","voice":1}"#);
    assert!(plugin.restore_json(state));
    plugin.activate(Setup::STEREO);
    screen.xdotool("mousemove 2000 1200");
    open(screen, &mut plugin);

    plugin.player().position = HostPosition::Playing(0.0);
    for block in phrase()[..samples(4.3)].chunks(BLOCK_SAMPLES) {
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
    on_private_screen(|screen| check("editor", &capture(screen), 60.0));
}

/// Each note's start and end in seconds, its pitch and its level.
const PHRASE: [(f64, f64, f64, f64); 9] = [
    (0.5, 0.95, 57.05, 0.6),
    (0.95, 1.45, 59.95, 0.8),
    (1.45, 2.3, 61.62, 1.0),
    (2.55, 3.0, 64.08, 0.8),
    (3.0, 3.5, 62.05, 0.7),
    (3.5, 4.5, 65.9, 1.0),
    (4.5, 5.0, 63.95, 0.7),
    (5.25, 5.7, 60.1, 0.6),
    (5.7, 6.5, 56.95, 0.7),
];

/// A singer who glides from note to note, with a vibrato that grows in each.
fn phrase() -> Vec<f32> {
    let step = |seconds: f64| 0.5 + 0.5 * (seconds / 0.025).tanh();
    let mean = move |time: f64, value: &dyn Fn(f64, f64, f64) -> f64| {
        let notes = PHRASE.iter().map(|&(start, end, pitch, level)| {
            (step(time - start) - step(time - end)) * value(time - start, pitch, level)
        });
        notes.sum::<f64>()
    };
    let hz = |time: f64| {
        let sung = mean(time, &|age, pitch, _| {
            let scoop = 0.5 * (-age.max(0.0) / 0.05).exp();
            pitch - scoop + (0.5 * age).clamp(0.0, 0.3) * (TAU * 5.5 * age).sin()
        });
        note_hz((sung / mean(time, &|_, _, _| 1.0).max(1e-9)).max(50.0))
    };
    let level = |time| {
        mean(time, &|age, _, level| {
            level * (0.55 + 0.45 * (3.2 * age).sin())
        })
    };
    let mut sound = pulses(6.7, hz, |_, hz| 0.05 / (1.0 + (hz / 700.0).powi(2)));
    for (index, sample) in sound.iter_mut().enumerate() {
        *sample *= (level(index as f64 / 48_000.0) as f32 - 0.01).max(0.0);
    }
    sound
}

/// It also shows that a real window takes a drag and the keys, and keeps them from the host.
#[test]
fn the_manuals_picture_of_notes_is_made_by_the_mouse_and_the_keys() {
    on_private_screen(|screen| {
        let mut plugin = Plugin::configured(&load_bundle(), "formants=100");
        plugin.activate(Setup::MONO);
        plugin.player().position = HostPosition::Playing(0.0);
        plugin.play(&[phrase()], &[]);
        plugin.player().position = HostPosition::Standing(0.2);
        plugin.play(&[silence(0.2)], &[]);
        plugin.open_editor(screen.parent);
        // Input that comes while baseview is still opening the window may leave it blank.
        let has_logo = (0..1800).any(|_| {
            std::thread::sleep(Duration::from_millis(50));
            plugin.serve_requests();
            screen.accent_pixels([0, 0], [100, 90]) > 20
        });
        assert!(has_logo);
        // A slow frame may swallow a gesture, so all but the last are repeated.
        let mut make = |gesture: &str, retry_seconds: u64, is_done: &dyn Fn(&Value) -> bool| {
            let (start, mut tries) = (Instant::now(), 0);
            while !is_done(&plugin.saved_field("notes")["edits"]) {
                assert!(start.elapsed().as_secs() < 180, "{gesture} did nothing");
                if start.elapsed().as_secs() >= tries * retry_seconds {
                    screen.xdotool(gesture);
                    tries += 1;
                }
                plugin.play(&[silence(0.05)], &[]);
                std::thread::sleep(Duration::from_millis(50));
            }
        };
        for (count, x) in [(1, 180), (2, 400)] {
            let frame = format!(
                "mousemove {x} 152 sleep 0.3 mousedown 1 sleep 0.3 mousemove {} 480 sleep 0.6 mouseup 1",
                x + 10
            );
            make(&format!("{frame} sleep 0.3 key Return"), 4, &|edits| {
                edits.get(count - 1).is_some()
            });
        }
        screen.take_host_keys();
        for (keys, pitch) in [("key Down", 65.0), ("key ctrl+z", 66.0), ("key Up", 67.0)] {
            make(&format!("sleep 1 {keys}"), 1000, &|edits| {
                edits[1]["to"]["pitch"] == pitch
            });
        }
        assert_eq!(screen.take_host_keys(), [""; 0]);
        screen.xdotool("mousemove 2000 1200 sleep 3");
        let pixels = screen.pixels([0, 0], DEFAULT_SIZE.map(|length| length as u16));
        plugin.close_editor();
        check("notes", &pixels, 80.0);
    });
}

/// The top of the side panel, down to `moving_points`, changes with what is heard.
fn check(name: &str, pixels: &[u8], moving_points: f32) {
    let (picture, [width, height]) = (&*format!("{PICTURES}/{name}.png"), DEFAULT_SIZE);
    if std::env::var_os("SINEBANK_WRITE_PICTURES").is_some() {
        let size = format!("{width}x{height}");
        let raw = ["-f", "rawvideo", "-pix_fmt", "bgr0", "-s", &size, "-i", "-"];
        ffmpeg(
            &[&raw[..], &["-pix_fmt", "rgb24", picture]].concat(),
            pixels,
        );
    }
    let saved = ffmpeg(
        &["-i", picture, "-f", "rawvideo", "-pix_fmt", "bgr0", "-"],
        &[],
    );
    assert_eq!(saved.len(), pixels.len(), "run `cargo xtask pictures`");

    // The roll, the voices' glow, the meters and the status move with the sound.
    let areas = Areas::new(Rect::from_min_size(Pos2::ZERO, DEFAULT_SIZE.into()));
    let still = [
        areas.header.union(areas.tabs),
        areas.side.with_min_y(areas.side.top() + moving_points),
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
}
