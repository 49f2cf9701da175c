//! What the audio thread reports, gathered for drawing.

use super::meters::{Meters, VoiceMeters};
use super::picture::{PictureData, PitchHistory, Spectrogram, Traces};
use sinebank_engine::{DisplayLink, DisplayWatch};

pub struct LiveSound {
    traces: Traces,
    spectrogram: Spectrogram,
    pub pitches: PitchHistory,
    pub meters: Meters,
    pub voice_meters: VoiceMeters,
    watch: DisplayWatch,
    seconds_since_picture: f32,
}

impl LiveSound {
    pub fn new(link: &DisplayLink) -> Self {
        Self {
            traces: Traces::default(),
            spectrogram: Spectrogram::default(),
            pitches: PitchHistory::default(),
            meters: Meters::default(),
            voice_meters: VoiceMeters::default(),
            watch: link.watch(),
            seconds_since_picture: 0.0,
        }
    }

    /// Takes in the reports of the last `seconds`.
    pub fn advance(&mut self, seconds: f32) {
        self.seconds_since_picture += seconds;
        self.traces.fall(seconds);
        self.voice_meters.fall(seconds);
        self.watch.take_picture(|picture| {
            self.traces
                .raise_to(picture, std::mem::take(&mut self.seconds_since_picture));
            self.voice_meters.raise_to(picture);
        });
        self.spectrogram.advance(&self.traces, seconds);
        for step in self.watch.take_pitches() {
            self.pitches.push(step);
        }
        self.meters.advance(self.watch.take_peaks(), seconds);
    }

    pub fn picture_data(&self) -> PictureData<'_> {
        PictureData {
            pitches: &self.pitches,
            traces: &self.traces,
            spectrogram: &self.spectrogram,
        }
    }

    pub fn is_moving(&self) -> bool {
        !(self.traces.is_silent() && self.spectrogram.is_silent() && self.meters.is_silent())
    }

    pub fn is_freeze_waiting(&self) -> bool {
        self.pitches.latest.is_freeze_waiting
    }
}
