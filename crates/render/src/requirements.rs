//! Refuses a flag or an automation column that could not take effect, and says what it needs.

use crate::options::Options;
use crate::settings::Settings;
use anyhow::{Result, bail, ensure};
use sinebank_engine::controls::{Control, Group, VoiceControl};
use sinebank_engine::kernels::Field;

pub fn check_requirements(settings: &Settings) -> Result<()> {
    let options = &settings.options;
    for &control in &settings.given {
        // A zero that turns a thing off asks for nothing. The key's zero is C.
        let is_off = !settings.ever(control, |value| value != 0.0)
            && (control.spec().default == 0.0 || control == Control::SHED)
            && control != Control::KEY;
        if let Some((false, need)) = requirement(control, options, settings).filter(|_| !is_off) {
            match settings.lanes().iter().all(|lane| lane.control != control) {
                true => bail!("--{} needs {need}", control.id()),
                false => bail!("the `{}` column needs {need}", control.id()),
            }
        }
    }
    ensure!(
        options.midi.is_none()
            || settings.uses(Control::MIDI_MODE)
            || settings.uses(Control::FOLLOW),
        "--midi needs --midi-mode relative or absolute, or --follow"
    );
    ensure!(
        options.bpm.is_none()
            || settings.uses(Control::SYNC)
            || kernel_reads(settings, Field::Beats)
            || kernel_reads(settings, Field::Bpm),
        "--bpm needs --sync, or a --kernel that counts beats; --tempo changes a file's tempo"
    );
    ensure!(
        options.automation.stretches.is_empty() || options.duration_seconds.is_none(),
        "--duration cannot be used with a `stretch` column, which sets the length itself"
    );
    Ok(())
}

/// Whether the control has what it needs, and what that is.
fn requirement(
    control: Control,
    options: &Options,
    settings: &Settings,
) -> Option<(bool, &'static str)> {
    let ever_is = |choice: Control, labels: &[&str]| {
        settings.ever(choice, |it| labels.contains(&&*choice.spec().format(it)))
    };
    let has_scale = settings.uses(Control::SCALE);
    let has_midi = settings.uses(Control::MIDI_MODE);
    let snaps = has_scale || settings.scala.is_some() || settings.uses(Control::FOLLOW);
    let scale = (snaps, "a scale, such as --scale major");
    let has_voices = ever_is(Control::MIDI_MODE, &["off"]);
    Some(match (control, control.spec().group) {
        (Control::KEY, _) if settings.scala.is_some() => return None,
        (Control::KEY, _) if has_scale => (
            settings.ever(Control::SCALE, |it| {
                !["off", "custom"].contains(&&*Control::SCALE.spec().format(it))
            }),
            "a scale other than custom, whose notes are the same in any key",
        ),
        (Control::KEY, _) => (false, scale.1),
        (Control::SNAP | Control::SNAP_SPEED, _) => scale,
        (Control::TUNING, _) => (
            snaps
                || options.to_note.is_some()
                || options.notes.is_some()
                || ever_is(Control::MIDI_MODE, &["absolute"]),
            "--scale, --to-note, --notes or --midi-mode absolute",
        ),
        (Control::SCALE | Control::SWARM | Control::DRIFT, _) => return None,
        (_, Group::Scale) => (ever_is(Control::SCALE, &["custom"]), "--scale custom"),
        (Control::MIDI_OUT, _) => (
            false,
            "the plugin; `sinebank notes IN --midi OUT.mid` writes the notes of a file",
        ),
        (_, Group::Midi) if options.midi.is_none() => (false, "notes, from --midi FILE"),
        (Control::FOLLOW, _) => (
            has_voices,
            "--midi-mode off, since notes cannot both play and be followed",
        ),
        (Control::ROOT, _) => (
            ever_is(Control::MIDI_MODE, &["relative"]),
            "--midi-mode relative",
        ),
        (Control::MIDI_MODE, _) => return None,
        (_, Group::Midi) => (has_midi, "--midi-mode relative or absolute"),
        (_, Group::Voice(voice)) if !settings.ever_plays(control, voice) => (
            false,
            match voice == 0 && control != Control::voice(0, VoiceControl::Delay) {
                true => "--midi-lead or --midi-mode off, since notes take the place of the voices",
                false => "--midi-mode off, since notes take the place of the voices",
            },
        ),
        (_, Group::Voice(voice)) => {
            let of_scale = [VoiceControl::Degree, VoiceControl::Snap];
            let of_scale = of_scale.map(|it| Control::voice(voice, it));
            of_scale.contains(&control).then_some(scale)?
        }
        (Control::DETUNE, _) => (
            has_midi || settings.of_voices(VoiceControl::On).count() > 1,
            "a second voice, such as --voice2-on; --fine tunes a single one",
        ),
        (Control::SYNC, _) => (
            (settings.of_voices(VoiceControl::Delay)).any(|delay| settings.uses(delay)),
            "a delay, such as --voice1-delay 1/8",
        ),
        (Control::LIVE_LATENCY, _) => (ever_is(Control::MODE, &["live"]), "--mode live"),
        (Control::KEEP, _) => (settings.uses(Control::BINS), "--bins, such as --bins 20"),
        (_, Group::Swarm) => (settings.uses(Control::SWARM), "--swarm 2 or more"),
        (_, Group::Kernel) => {
            let knob = control.knob_index()?;
            (
                kernel_reads(settings, Field::Knob(knob as u8)),
                "a --kernel that has this knob; `sinebank kernels` lists them",
            )
        }
        (Control::SHED, _) => (false, "the plugin, since a file has no deadline to miss"),
        _ => return None,
    })
}

fn kernel_reads(settings: &Settings, field: Field) -> bool {
    (settings.kernel.iter()).any(|it| it.kernel().reads(field))
}
