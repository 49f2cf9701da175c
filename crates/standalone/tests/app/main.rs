//! The built app on JACK and on ALSA, worked through a screen reader. It needs a display.
#![cfg(target_os = "linux")]

mod studio;

use parking_lot::Mutex;
use serde_json::{Value, json};
use sinebank_test_support::desktop::{
    BUS_VARIABLE, Running, ScreenReader, bus_address, start_session_bus, wait_for,
};
use sinebank_test_support::measure::{peak, transposed};
use sinebank_test_support::own_process::in_own_process;
use sinebank_test_support::signals::note_hz;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use studio::Studio;

/// With a home folder, a session bus and a JACK server's name of its own.
fn as_new_user(test: impl FnOnce(&mut ScreenReader)) {
    // JACK names a client's socket without its server, so two apps that start at once can collide.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let home = tempfile::tempdir().unwrap();
    let (bus, server) = (bus_address(home.path()), home.path().file_name().unwrap());
    let environment = [
        ("HOME", home.path().as_os_str()),
        ("XDG_CONFIG_HOME", home.path().as_os_str()),
        (BUS_VARIABLE, bus.as_ref()),
        ("JACK_DEFAULT_SERVER", server),
        ("JACK_NO_START_SERVER", "1".as_ref()),
    ];
    in_own_process(&environment, || {
        let _bus = start_session_bus();
        // ALSA has no devices but those that a test adds, so that no sound card is opened.
        fs::create_dir(home_file("sinebank")).unwrap();
        fs::write(home_file("alsa.conf"), "").unwrap();
        test(&mut ScreenReader::start());
    });
}

fn home_file(name: &str) -> PathBuf {
    std::env::home_dir().unwrap().join(name)
}

fn app_command() -> Command {
    let mut app = Command::new(env!("CARGO_BIN_EXE_sinebank-app"));
    app.env("ALSA_CONFIG_PATH", home_file("alsa.conf"));
    app
}

fn start_app() -> Running {
    Running::start(&mut app_command())
}

fn remember(settings: Value) {
    fs::write(home_file("sinebank/app.json"), settings.to_string()).unwrap();
}

fn remembered() -> Value {
    serde_json::from_slice(&fs::read(home_file("sinebank/app.json")).unwrap()).unwrap()
}

fn choose(reader: &mut ScreenReader, menu: &str, choice: &str) {
    reader.click(menu);
    reader.click(choice);
    let is_shown = || (reader.read(menu)["description"] == choice).then_some(());
    wait_for(choice, is_shown);
}

/// Returns once the window has opened again.
fn apply(reader: &mut ScreenReader) {
    reader.click("Apply");
    wait_to_read(reader, "Muted.");
}

#[track_caller]
fn wait_to_read(reader: &mut ScreenReader, words: &str) {
    wait_for(words, || {
        reader.names().concat().contains(words).then_some(())
    });
}

#[track_caller]
fn assert_muted_then_hear(reader: &mut ScreenReader, studio: &Studio, hz: f64) {
    assert!(reader.has_state("Mute", "pressed"));
    // On a starved machine, JACK can read a late block between the wrapper's copy and our clearing.
    wait_for("silence", || {
        (peak(&studio.listen().concat()) == 0.0).then_some(())
    });
    reader.click("Mute");
    studio.wait_to_hear(hz);
}

#[test]
fn a_new_user_chooses_an_input_and_finds_everything_again_but_muted() {
    as_new_user(|reader| {
        let studio = Studio::open();
        let mut app = start_app();
        choose(reader, "Input", "studio");
        choose(reader, "Channels", "2, mono");
        choose(reader, "MIDI keyboard", "studio:keys");
        reader.set("Tempo", 96.0);
        apply(reader);
        studio.listen_to_app("studio:mic_2");
        reader.set("Pitch", 7.0);
        let fifth_hz = transposed(studio.sung_hz, 7.0);
        assert_muted_then_hear(reader, &studio, fifth_hz);
        assert!(app.end().success());
        assert_eq!(remembered()["tempo_bpm"], 96.0);

        let _app = start_app();
        studio.listen_to_app("studio:mic_2");
        assert_muted_then_hear(reader, &studio, fifth_hz);

        // The note is in tune only if the plugin knows the server's rate.
        reader.set("Pitch", 0.0);
        reader.click("MIDI tab");
        reader.click("MIDI Mode: Absolute");
        wait_for("the mode", || {
            reader
                .has_state("MIDI Mode: Absolute", "checked")
                .then_some(())
        });
        studio.press_key(60);
        studio.wait_to_hear(note_hz(60.0));
    });
}

#[test]
fn alsa_plays_the_chosen_channel_of_an_interface_with_four() {
    as_new_user(|reader| {
        let studio = Studio::open();
        let devices = r#"
            pcm.default { type jack playback_ports { 0 studio:ear_1 1 studio:ear_2 } }
            pcm.interface {
                type jack
                capture_ports { 0 studio:mic_1 1 studio:mic_2 2 studio:mic_1 3 studio:mic_1 }
                hint.description Interface
            }"#;
        fs::write(home_file("alsa.conf"), devices).unwrap();
        let _app = start_app();
        choose(reader, "Driver", "ALSA");
        choose(reader, "Input", "Interface");
        choose(reader, "Channels", "2, mono");
        choose(reader, "Buffer", "2048 samples");
        apply(reader);
        reader.set("Pitch", 4.0);
        assert_muted_then_hear(reader, &studio, transposed(studio.sung_hz, 4.0));
    });
}

#[test]
fn what_is_missing_or_stops_is_named_and_stays_chosen() {
    as_new_user(|reader| {
        let devices = json!({"driver": "jack", "input": "studio", "channels": {"mono": 1}, "midi_input": "piano:out"});
        remember(json!({ "devices": devices }));
        let mut app = start_app();
        wait_to_read(reader, "There is no sound. JACK is not running.");

        let mut studio = Studio::open();
        reader.click("Apply");
        wait_to_read(reader, "“piano:out” is not connected.");
        studio.listen_to_app("studio:mic_2");
        reader.click("Close");
        wait_to_read(reader, "Muted.");
        assert_muted_then_hear(reader, &studio, studio.sung_hz);

        studio.server.end();
        wait_to_read(reader, "The sound has stopped.");
        reader.click("Apply");
        wait_to_read(reader, "JACK is not running.");
        assert!(app.end().success());
        assert_eq!(remembered()["devices"]["midi_input"], "piano:out");
        // A client cannot be closed once its server has gone.
        std::mem::forget(studio);
    });
}

#[test]
fn an_unreadable_file_is_kept_and_a_missing_display_is_reported() {
    as_new_user(|reader| {
        fs::write(home_file("sinebank/app.json"), "{\"devices\": ").unwrap();
        let mut app = start_app();
        wait_to_read(reader, "The last settings could not be read");
        assert!(app.end().success());
        let kept = fs::read_to_string(home_file("sinebank/app.json.unreadable"));
        assert_eq!(kept.unwrap(), "{\"devices\": ");

        let outcome = app_command().env_remove("DISPLAY").output().unwrap();
        let complaint = String::from_utf8_lossy(&outcome.stderr);
        assert!(!outcome.status.success() && complaint.contains("could not open its window"));
    });
}
