//! The one thing most worth saying about the sound at present, in plain words.

use super::edits::Edits;
use super::live::LiveSound;
use super::theme;
use egui::Color32;
use sinebank_engine::controls::{Control, Follow, VoiceControl};
use sinebank_engine::{DeviceState, DeviceStatus};

pub struct Notice {
    pub text: String,
    pub colour: Color32,
    /// A button's text, and the value that it sets.
    pub remedy: Option<(&'static str, Control, f32)>,
}

impl Notice {
    fn new(colour: Color32, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            colour,
            remedy: None,
        }
    }
}

pub fn most_urgent(edits: &Edits, live: &LiveSound, device: &DeviceStatus) -> Notice {
    if let Some(text) = edits.host.fault() {
        return Notice::new(theme::DANGER, text);
    }
    let warning = || {
        overload(edits, device)
            .or_else(|| silence(edits, live))
            .or_else(|| device_fault(device))
    };
    let all_is_well = || match (device.state, live.meters.has_input()) {
        (DeviceState::Idle, _) => Notice::new(theme::FAINT, "The host is not running the plugin"),
        (_, true) => Notice::new(theme::ACCENT, "Playing"),
        _ if edits.is_on(Control::FREEZE) => Notice::new(theme::ACCENT, "Holding a frozen sound"),
        _ => Notice::new(theme::FAINT, "No sound is coming in"),
    };
    match edits.is_on(Control::BYPASS) {
        true => Notice::new(theme::WARNING, "Bypassed"),
        false => clipping(edits, live)
            .or_else(|| warning().map(|text| Notice::new(theme::WARNING, text)))
            .unwrap_or_else(all_is_well),
    }
}

fn clipping(edits: &Edits, live: &LiveSound) -> Option<Notice> {
    let excess_db = live.meters.excess_db()?;
    let gain_db = (edits.get(Control::GAIN) - excess_db - 0.5).floor();
    let text = format!("The output peaks {excess_db:.1} dB over full scale");
    Some(Notice {
        remedy: Some(("Turn it down", Control::GAIN, gain_db)),
        ..Notice::new(theme::DANGER, text)
    })
}

fn overload(edits: &Edits, device: &DeviceStatus) -> Option<String> {
    let has_swarm = edits.get(Control::SWARM) > 1.0;
    let text = match (device.shedding, has_swarm) {
        (true, true) => "This swarm is too much for the CPU: some copies are left out",
        (true, false) => "The CPU is overloaded: the quietest partials are left out",
        (false, true) if device.needs_gpu => {
            "This swarm is too much for the CPU: use fewer copies, or a GPU"
        }
        _ => return None,
    };
    Some(text.to_owned())
}

/// Why something that is switched on may not be heard.
fn silence(edits: &Edits, live: &LiveSound) -> Option<String> {
    let voices = || edits.voices_on();
    let has_degree = |voice| edits.get(Control::voice(voice, VoiceControl::Degree)) != 0.0;
    let has_no_chord = live
        .picture
        .pitches
        .latest
        .followed_keys
        .iter()
        .next()
        .is_none();

    let text = match edits.solo() {
        Some(voice) => return Some(format!("Voice {} is soloed", voice + 1)),
        _ if edits.is_on(Control::MIDI_OUT) && edits.host.lacks_midi_output() => {
            "This instance has no MIDI output: add a new Sinebank to send notes"
        }
        _ if live.is_freeze_waiting() => "Freeze is waiting for a sound to catch",
        _ if edits.is_midi() && live.picture.pitches.has_no_notes() => {
            "No MIDI notes are coming in: hold some, or check the routing"
        }
        _ if edits.is_midi() => return None,
        _ if voices().next().is_none() => "All voices are off: turn one on under Harmonise",
        _ if edits.follow() != Follow::Off && has_no_chord && live.meters.has_input() => {
            "Follow has had no MIDI notes: hold a chord, or check the routing"
        }
        _ if voices().any(has_degree) && !edits.has_scale() => {
            "Harmony by degree needs a scale: choose one"
        }
        _ => return None,
    };
    Some(text.to_owned())
}

fn device_fault(device: &DeviceStatus) -> Option<String> {
    let fault = match device.state {
        DeviceState::Missing => "is missing",
        DeviceState::Failed => "has failed",
        DeviceState::Stalled => "has stopped answering",
        _ => return None,
    };
    Some(format!(
        "The chosen device {fault}, so the CPU plays in its place"
    ))
}
