//! The bundled plugin's real window, as a screen reader finds it through AT-SPI.

use super::rig::Rig;
use super::screen::on_private_screen;
use super::window::{open, play_until};
use crate::Control;
use crate::editor::tabs::TABS;
use sinebank_test_support::desktop::{ScreenReader, start_session_bus, wait_for};
use sinebank_test_support::host::{Plugin, Setup, load_bundle};
use std::fs;

/// One of the files that Linux keeps for each of this process's threads.
fn of_each_thread(file: &str) -> Vec<String> {
    let threads = fs::read_dir("/proc/self/task").unwrap().flatten();
    Vec::from_iter(threads.flat_map(|it| fs::read_to_string(it.path().join(file))))
}

fn has_helper() -> bool {
    let children = of_each_thread("children").join(" ");
    let command = |child| fs::read_to_string(format!("/proc/{child}/cmdline"));
    let mut commands = children.split_whitespace().flat_map(command);
    commands.any(|it| it.contains("--serve-screen-readers"))
}

fn has_listener() -> bool {
    of_each_thread("comm").concat().contains("sinebank-reader")
}

#[test]
fn a_reader_finds_reads_and_changes_the_controls() {
    on_private_screen(|screen| {
        let (_bus, mut reader) = (start_session_bus(), ScreenReader::start());
        let (mut plugin, mut rig) = (Plugin::configured(&load_bundle(), "pitch=3"), Rig::new());
        plugin.activate(Setup::STEREO);
        open(screen, &mut plugin);

        let pitch = reader.read("Pitch");
        assert_eq!(
            (&pitch["role"], &pitch["value"]),
            (&"slider".into(), &3.0.into())
        );
        let spec = Control::PITCH.spec();
        assert_eq!(
            pitch["description"],
            format!("{}. {}", spec.format(3.0), spec.help)
        );
        let centre = rig.node("Pitch").rect().center();
        let distance =
            |axis: usize| (pitch["centre"][axis].as_f64().unwrap() as f32 - centre[axis]).abs();
        assert!(distance(0) <= 1.0 && distance(1) <= 1.0, "{pitch}");

        reader.set("Pitch", -5.0);
        play_until(&mut plugin, |plugin| plugin.get(Control::PITCH) == -5.0);
        reader.click("Bypass");
        play_until(&mut plugin, |plugin| plugin.get(Control::BYPASS) == 1.0);
        wait_for("the switch is on", || {
            reader.has_state("Bypass", "pressed").then_some(())
        });

        // With the pointer elsewhere and no click, the keys reach the window all the same.
        screen.xdotool("mousemove 2000 1300");
        reader.focus("Pitch");
        play_until(&mut plugin, |_| reader.has_state("Pitch", "focused"));
        screen.xdotool("key Up");
        play_until(&mut plugin, |_| reader.read("Pitch")["value"] == -4.0);

        for (_, tab) in TABS {
            let tab = format!("{tab} tab");
            reader.click(&tab);
            rig.click(&tab);
            let all = Control::all().map(|control| control.spec().name);
            let shown = Vec::from_iter(all.filter(|name| rig.has(name)));
            wait_for(&tab, || {
                let found = reader.names();
                (shown.iter().all(|&name| found.contains(&name.into()))).then_some(())
            });
        }

        reader.click("Tune tab");
        reader.click("Scale");
        reader.click("Dorian");
        let says_dorian =
            |menu: serde_json::Value| menu["description"].to_string().contains("Dorian");
        play_until(&mut plugin, |_| says_dorian(reader.read("Scale")));
        plugin.close_editor();
    });
}

#[test]
fn nothing_runs_without_a_reader_or_after_the_plugin_has_gone() {
    on_private_screen(|screen| {
        let _bus = start_session_bus();
        let is_idle = |_: &mut Plugin| !has_helper() && !has_listener();
        let mut plugin = Plugin::load();
        plugin.activate(Setup::STEREO);
        open(screen, &mut plugin);
        play_until(&mut plugin, is_idle);
        plugin.close_editor();
        drop(plugin);
        // The log and the graphics driver have started theirs by now.
        let threads = of_each_thread("comm").len();

        let mut plugin = Plugin::load();
        plugin.activate(Setup::STEREO);
        open(screen, &mut plugin);
        play_until(&mut plugin, is_idle);
        // A reader that starts later is noticed when the window next gains the focus.
        let mut reader = ScreenReader::start();
        screen.xdotool("mousemove 60 20 click 1");
        reader.read("Pitch");
        assert!(has_helper() && has_listener());
        reader.quit();
        play_until(&mut plugin, is_idle);
        plugin.close_editor();

        let mut reader = ScreenReader::start();
        open(screen, &mut plugin);
        reader.read("Pitch");
        plugin.close_editor();
        assert!(is_idle(&mut plugin));
        drop(plugin);
        wait_for("the threads end", || {
            (of_each_thread("comm").len() <= threads).then_some(())
        });
        wait_for("the window goes", || {
            reader.names().is_empty().then_some(())
        });
    });
}
