//! The bundled plugin's real window in a CLAP host, with real clicks and keys, while it plays.

use super::devices::first_device;
use super::rig::Rig;
use super::screen::{Screen, on_private_screen};
use crate::Control;
use clack_extensions::gui::{GuiSize, PluginGui};
use sinebank_test_support::host::{Plugin, Setup};
use std::time::{Duration, Instant};

/// Plays a tone until `is_done`. The limit is only there to end a test that has failed.
#[track_caller]
pub fn play_until(plugin: &mut Plugin, mut is_done: impl FnMut(&mut Plugin) -> bool) {
    let tone: Vec<f32> = (0..1000)
        .map(|n| 0.5 * (n as f32 * std::f32::consts::TAU / 50.0).sin())
        .collect();
    let deadline = Instant::now() + Duration::from_secs(90);
    while !is_done(plugin) {
        assert!(Instant::now() < deadline, "it never happened");
        plugin.play(&[tone.clone(), tone.clone()], &[]);
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// egui drops a click that lasts over two slow frames, as it can on a loaded machine.
#[track_caller]
fn click_until(
    screen: &Screen,
    gesture: &str,
    plugin: &mut Plugin,
    mut is_done: impl FnMut(&mut Plugin) -> bool,
) {
    let mut next_click = Instant::now();
    play_until(plugin, |plugin| {
        let is_done = is_done(plugin);
        if !is_done && Instant::now() >= next_click {
            screen.xdotool(gesture);
            next_click = Instant::now() + Duration::from_secs(20);
        }
        is_done
    });
}

pub fn open(screen: &Screen, plugin: &mut Plugin) -> [u32; 2] {
    let GuiSize { width, height } = plugin.open_editor(screen.parent);
    // The logo.
    play_until(plugin, |_| screen.accent_pixels([0, 0], [100, 90]) > 20);
    [width, height]
}

fn has_size(screen: &Screen, plugin: &mut Plugin, size: [u16; 2]) -> bool {
    screen.editor_size() == size
        && plugin.saved_field("editor")["size"] == serde_json::json!(size.map(f32::from))
}

/// Where the same editor, without a window, has a widget.
fn move_to(rig: &Rig, name: &str) -> String {
    let centre = rig.node(name).rect().center().round();
    format!("mousemove {} {}", centre.x, centre.y)
}

fn point_at(screen: &Screen, rig: &Rig, name: &str) {
    screen.xdotool(&move_to(rig, name));
}

#[test]
fn the_window_draws_takes_clicks_and_leaves_the_host_its_keys() {
    on_private_screen(|screen| {
        let (mut plugin, mut rig) = (Plugin::load(), Rig::new());
        plugin.activate(Setup::STEREO);
        open(screen, &mut plugin);
        point_at(screen, &rig, "View: Spectrum");
        click_until(screen, "click 1", &mut plugin, |plugin| {
            plugin.saved_field("editor")["view"] == "spectrum"
        });
        // The tone is 960 Hz, a little right of the middle, and an octave is 82 pixels.
        play_until(&mut plugin, |_| {
            screen.accent_pixels([447, 130], [26, 200]) > 50
        });
        point_at(screen, &rig, "Octave up");
        click_until(screen, "click 1", &mut plugin, |plugin| {
            plugin.get(Control::PITCH) == 12.0
        });
        play_until(&mut plugin, |_| {
            screen.accent_pixels([529, 130], [26, 200]) > 50
        });

        screen.xdotool("key space ctrl+z");
        let mut keys = Vec::new();
        play_until(&mut plugin, |_| {
            keys.extend(screen.take_host_keys());
            keys.len() >= 2
        });
        assert_eq!(keys, ["space", "ctrl+z"]);

        // The selected text shows that the field is open.
        point_at(screen, &rig, "Pitch");
        let field = rig.node("Pitch").rect().center();
        let field = |screen: &Screen| {
            screen.accent_pixels([field.x as i16 - 20, field.y as i16 - 22], [40, 8])
        };
        click_until(screen, "click 3", &mut plugin, |_| field(screen) > 20);
        screen.xdotool("key minus 5 space s t Return");
        play_until(&mut plugin, |plugin| plugin.get(Control::PITCH) == -5.0);
        assert_eq!(screen.take_host_keys(), [""; 0]);

        let device = first_device();
        point_at(screen, &rig, "Device");
        // The button is lit while the panel is open.
        click_until(screen, "click 1", &mut plugin, |_| {
            screen.accent_pixels([900, 656], [150, 20]) > 20
        });
        rig.click("Device");
        point_at(screen, &rig, &device);
        // The list takes a moment to appear, and a second click does no harm.
        play_until(&mut plugin, |plugin| {
            screen.xdotool("click 1 sleep 0.3");
            plugin.saved_field("device").to_string().contains(&device)
        });
        plugin.close_editor();

        let mut reloaded = Plugin::load();
        assert!(reloaded.restore(&plugin.save()));
        assert!(reloaded.saved_field("device").to_string().contains(&device));
    });
}

#[test]
fn the_window_resizes_and_reopens_at_its_saved_size() {
    on_private_screen(|screen| {
        let mut plugin = Plugin::load();
        plugin.activate(Setup::STEREO);
        assert_eq!(open(screen, &mut plugin), [1120, 680]);
        let default_state = plugin.save();

        screen.xdotool("mousemove 1112 672 mousedown 1 mousemove 892 572");
        play_until(&mut plugin, |_| screen.editor_size() == [900, 580]);
        screen.xdotool("mouseup 1");
        play_until(&mut plugin, |plugin| has_size(screen, plugin, [900, 580]));

        let gui: PluginGui = plugin.extension();
        let smallest = gui
            .adjust_size(
                &plugin.handle(),
                GuiSize {
                    width: 10,
                    height: 10,
                },
            )
            .unwrap();
        gui.set_size(&plugin.handle(), smallest).unwrap();
        play_until(&mut plugin, |plugin| has_size(screen, plugin, [615, 405]));
        plugin.close_editor();

        let mut reloaded = Plugin::load();
        assert!(reloaded.restore(&plugin.save()));
        reloaded.activate(Setup::STEREO);
        assert_eq!(open(screen, &mut reloaded), [615, 405]);
        assert!(reloaded.restore(&default_state));
        play_until(&mut reloaded, |plugin| {
            has_size(screen, plugin, [1120, 680])
        });

        let mut rig = Rig::new();
        let button = move_to(&rig, "Zoom");
        rig.click("Zoom");
        // The first click can meet the layout from before the resize, so both are repeated.
        let entry = move_to(&rig, "150 %");
        let gesture = format!("sleep 1 {button} click 1 sleep 1 {entry} click 1");
        click_until(screen, &gesture, &mut reloaded, |plugin| {
            has_size(screen, plugin, [1680, 1020])
        });
        // The logo has grown.
        play_until(&mut reloaded, |_| {
            screen.accent_pixels([48, 30], [20, 20]) > 10
        });
        assert!(reloaded.restore(&default_state));
        play_until(&mut reloaded, |plugin| {
            has_size(screen, plugin, [1120, 680])
        });

        let gui: PluginGui = reloaded.extension();
        gui.set_scale(&reloaded.handle(), 2.0).unwrap();
        play_until(&mut reloaded, |_| screen.editor_size() == [2240, 1360]);
        assert_eq!(
            gui.get_size(&reloaded.handle()),
            Some(GuiSize {
                width: 2240,
                height: 1360
            })
        );
        assert_eq!(reloaded.saved_field("editor")["size"][0], 1120.0);
        reloaded.close_editor();
        assert_eq!(open(screen, &mut reloaded), [2240, 1360]);
        play_until(&mut reloaded, |_| screen.editor_size() == [2240, 1360]);
        reloaded.close_editor();
    });
}

#[test]
fn the_window_never_outgrows_a_host_that_does_not_resize_its_own() {
    on_private_screen(|screen| {
        let mut plugin = Plugin::load();
        plugin.activate(Setup::STEREO);
        screen.resize_host([1150, 700]);
        open(screen, &mut plugin);
        for (corner, granted) in [("1112 672", [1150, 700]), ("1142 692", [1300, 800])] {
            let drag = format!("mousemove {corner} mousedown 1 mousemove 1292 792");
            screen.xdotool(&drag);
            play_until(&mut plugin, |_| screen.editor_size() == [1300, 800]);
            screen.xdotool("mouseup 1");
            play_until(&mut plugin, |plugin| {
                has_size(screen, plugin, granted) && screen.size_of(screen.parent) == granted
            });
            // A top-level window can be resized without the host.
            screen.manage_host();
        }
        plugin.close_editor();
    });
}

/// The test host collects edits only when it plays a block.
#[test]
fn edits_are_saved_while_the_hosts_engine_is_stopped() {
    on_private_screen(|screen| {
        let (mut plugin, rig) = (Plugin::load(), Rig::new());
        plugin.activate(Setup::STEREO);
        open(screen, &mut plugin);
        point_at(screen, &rig, "Up a fifth");
        let is_set = (0..200).any(|_| {
            screen.xdotool("click 1 sleep 0.4");
            plugin.get(Control::PITCH) == 7.0
        });
        plugin.close_editor();
        let mut reopened = Plugin::load();
        assert!(is_set && reopened.restore(&plugin.save()));
        assert_eq!(reopened.get(Control::PITCH), 7.0);
    });
}
