//! What the voices will make of a note once they have settled on it, without playing it.

use crate::controls::{Controls, Follow};
use crate::notes::{Destination, NoteEdit};
use crate::stream::frame_settings;
use sinebank_dsp::SynthesisSettings;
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
        let SynthesisSettings {
            follow, mut voices, ..
        } = frame_settings(controls, table).synthesis;
        // Where a voice goes by the chord that will be held, it has no forecast.
        for voice in &mut voices.harmony.voices {
            voice.take_if(|voice| match follow.mode {
                Follow::Off => false,
                Follow::Scale => true,
                Follow::Chord => voice.degree != 0,
            });
        }
        voices.snap.take_if(|_| !follow.has_scale);
        Self(voices)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::controls::{Control, VoiceControl};

    #[test]
    fn beside_a_followed_chord_only_the_lead_is_known() {
        let mut controls = Controls::default();
        controls.set(Control::FOLLOW, f32::from(Follow::Chord as u8));
        controls.set(Control::voice(1, VoiceControl::On), 1.0);
        controls.set(Control::voice(1, VoiceControl::Degree), 2.0);
        let voices = Forecaster::new(&controls, None).voices(&NoteEdit::new(0.0, 1.0, 60.3), 60.3);
        assert_eq!(Vec::from_iter(voices.iter().map(|it| it.centre)), [60.3]);
    }
}
