//! A note from its start to its end.

/// Pitches are MIDI numbers with a fraction.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeardNote {
    pub start_seconds: f64,
    pub end_seconds: f64,
    /// Its centre: the interquartile mean of its pitch.
    pub pitch: f32,
    /// Its mean power, against a sine at full scale.
    pub level_db: f32,
    /// Its pitch at even steps of about 10 ms: the first at its start, and the last at its end.
    pub contour: Vec<f32>,
}

impl HeardNote {
    pub fn seconds(&self) -> f64 {
        self.end_seconds - self.start_seconds
    }
}
