//! What the voices will make of a note once they have settled on it, without playing it.

use crate::controls::Controls;
use crate::notes::{Destination, NoteEdit};
use crate::stream::frame_settings;
use sinebank_dsp::pitch::TuningTable;
use sinebank_dsp::voices::{TargetSource, VoiceBankSettings};

pub struct VoiceForecast {
    pub voice: usize,
    pub centre: f32,
    /// The share of the singer's departures from the centre that is kept.
    pub swing: f32,
}

pub struct Forecaster(VoiceBankSettings);

impl Forecaster {
    pub fn new(controls: &Controls, table: Option<&'static TuningTable>) -> Self {
        Self(frame_settings(controls, table).synthesis.voices)
    }

    /// `centre` is where the edit puts the note. What MIDI notes and kernels will do is not known.
    pub fn voices(&self, edit: &NoteEdit, centre: f32) -> Vec<VoiceForecast> {
        let (harmony, snap) = (&self.0.harmony, self.0.snap);
        if harmony.source != TargetSource::Voices || edit.to == Destination::Mute {
            return Vec::new();
        }
        let voices = harmony.voices.iter().enumerate();
        let forecasts = voices.filter_map(|(voice, settings)| {
            let settings = settings.as_ref()?;
            let (mut centre, mut swing) = (
                centre + harmony.semitones + settings.semitones,
                edit.vibrato,
            );
            let doubles_input = settings.degree == 0 && settings.semitones % 12.0 == 0.0;
            if let Some(snap) = snap.filter(|_| edit.to == Destination::Scale || !doubles_input) {
                let (scale, strength) = (snap.scale, snap.strength * settings.snap_share);
                let nearest = scale.nearest(centre, None);
                let interval =
                    scale.pitch(scale.step(nearest, settings.degree)) - scale.pitch(nearest);
                centre += interval + strength * (scale.pitch(nearest) - centre);
                swing *= 1.0 - strength * snap.vibrato_correction();
            }
            Some(VoiceForecast {
                voice,
                centre,
                swing,
            })
        });
        forecasts.collect()
    }
}
