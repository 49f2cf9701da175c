//! What the audio thread reports, gathered for drawing.

use super::meters::{Meters, VoiceMeters};
use super::picture::PictureData;
use sinebank_engine::{DisplayLink, DisplayWatch};

pub struct LiveSound {
    pub picture: PictureData,
    pub meters: Meters,
    pub voice_meters: VoiceMeters,
    watch: DisplayWatch,
    seconds_since_picture: f32,
}

impl LiveSound {
    pub fn new(link: &DisplayLink) -> Self {
        Self {
            picture: PictureData::default(),
            meters: Meters::default(),
            voice_meters: VoiceMeters::default(),
            watch: link.watch(),
            seconds_since_picture: 0.0,
        }
    }

    /// Takes in the reports of the last `seconds`.
    pub fn advance(&mut self, seconds: f32) {
        self.seconds_since_picture += seconds;
        let data = &mut self.picture;
        data.traces.fall(seconds);
        self.voice_meters.fall(seconds);
        self.watch.take_picture(|picture| {
            let seconds = std::mem::take(&mut self.seconds_since_picture);
            data.traces.raise_to(picture, seconds);
            self.voice_meters.raise_to(picture);
        });
        data.spectrogram.advance(&data.traces, seconds);
        for step in self.watch.take_pitches() {
            data.pitches.push(step);
        }
        data.pitches.gather_live_notes();
        self.meters.advance(self.watch.take_peaks(), seconds);
    }

    pub fn is_moving(&self) -> bool {
        let data = &self.picture;
        !(data.traces.is_silent() && data.spectrogram.is_silent() && self.meters.is_silent())
    }

    pub fn is_freeze_waiting(&self) -> bool {
        self.picture.pitches.latest.is_freeze_waiting
    }
}
