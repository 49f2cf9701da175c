//! What is done to each file: a preset, under the flags, under the automation, and the notes.

use super::RenderArgs;
use crate::automation::{self, Automation, Lane};
use crate::messages;
use crate::midi::{Notes, Song};
use anyhow::{Result, bail, ensure};
use sinebank_engine::controls::{Control, Controls, MidiMode};
use sinebank_engine::kernels::{KernelChoice, Transport};
use sinebank_engine::presets::{Preset, PresetError, PresetLibrary};
use std::iter::Peekable;
use std::path::Path;

const DEFAULT_TEMPO_BPM: f64 = 120.0;

pub struct Performance {
    pub controls: Controls,
    pub kernel: Option<KernelChoice>,
    /// Of the output, for the kernel.
    tempo_bpm: f64,
    pub lanes: Vec<Lane>,
    pub stretches: Vec<(f64, f64)>,
    song: Option<Song>,
}

impl Performance {
    pub fn load(args: &RenderArgs) -> Result<Self> {
        let mut controls = Controls::default();
        let preset = args.preset.as_deref().map(load_preset).transpose()?;
        let preset = preset.unwrap_or_default();
        preset.apply_to(&mut controls);
        args.controls.apply_to(&mut controls);
        let Automation {
            mut lanes,
            stretches,
        } = args
            .automation
            .as_deref()
            .map_or(Ok(Automation::default()), automation::load)?;
        ensure!(
            stretches.is_empty() || args.timing.duration.is_none(),
            "--duration cannot be used with a `stretch` column, which sets the length itself"
        );
        let song = args.midi.as_deref().map(Song::load).transpose()?;

        let mode_was_chosen =
            controls.midi_mode() != MidiMode::Off || args.controls.sets(Control::MIDI_MODE);
        if args.midi.is_some() && !mode_was_chosen {
            controls.set_midi_mode(MidiMode::Relative);
        }
        if controls.midi_mode() != MidiMode::Off && !song.as_ref().is_some_and(Song::has_notes) {
            messages::say(
                "warning: midi-mode is on and --midi gives no notes, so the shifted sound is silent",
            );
        }
        // A file has no deadline to shed for.
        controls.set(Control::SHED, 0.0);
        lanes.retain(|lane| lane.control != Control::SHED);
        Ok(Self {
            controls,
            kernel: args.kernel.choice(preset.kernel)?,
            tempo_bpm: (args.kernel.bpm.or(args.timing.output_bpm())).unwrap_or(DEFAULT_TEMPO_BPM),
            lanes,
            stretches,
            song,
        })
    }

    pub fn notes(&self) -> Option<Peekable<Notes<'_>>> {
        self.song.as_ref().map(|song| song.notes().peekable())
    }

    pub fn transport_at(&self, seconds: f64) -> Transport {
        Transport {
            seconds: Some(seconds),
            beats: Some(seconds * self.tempo_bpm / 60.0),
            tempo_bpm: Some(self.tempo_bpm),
        }
    }

    pub fn first_controls(&self) -> Controls {
        let mut controls = self.controls;
        for lane in &self.lanes {
            controls.set(lane.control, lane.points[0].value);
        }
        controls
    }
}

/// A name comes before a file, so that a stray file called `choir` changes nothing.
fn load_preset(name_or_file: &Path) -> Result<Preset> {
    match PresetLibrary::user().load(&name_or_file.to_string_lossy()) {
        Err(PresetError::NotFound(name)) if !name_or_file.exists() => {
            bail!("`{name}` is neither a preset nor a file; `sinebank presets` lists the presets")
        }
        Err(PresetError::NotFound(_)) => Ok(PresetLibrary::load_file(name_or_file)?),
        found => Ok(found?),
    }
}
