//! The notes that sound in a frame.

use super::series::Series;

pub const MAX_CHORD_NOTES: usize = 15;
/// The owner of a region that belongs to no note.
pub const NO_NOTE: usize = MAX_CHORD_NOTES;
/// By then the window has filled with a note, and its pitch can be relied on.
const SETTLING_SECONDS: f32 = 0.08;
/// Its centre takes longer, since the first swing of a vibrato cannot be told from a bend.
const CENTRING_SECONDS: f32 = 0.25;
const MISSING_SECONDS: f32 = 0.02;
/// The doubt of a note that has not settled: 14 cents, squared.
const UNSETTLED_VARIANCE: f32 = 0.02;
/// A note that has lasted this long has as much doubt as variance.
const DISTURBANCE_SECONDS: f32 = 2.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Note {
    pub series: Series,
    /// Tells it from the others that have had its slot.
    pub serial: u32,
    /// Its frequency without the vibrato, in cycles per sample.
    pub centre: f32,
    /// Changes when it steps to another note without a break.
    pub step_count: u32,
    /// Whether it is all that sounds, and its pitch is the waveform's.
    pub is_solo: bool,
    /// How long it has sounded.
    pub heard_seconds: f32,
    pub missed_seconds: f32,
    /// The frequency that its partials give, smoothed, and their variance about that in square
    /// semitones.
    pub(super) fitted: f32,
    pub(super) variance: f32,
}

impl Note {
    pub fn is_settled(&self) -> bool {
        self.heard_seconds >= SETTLING_SECONDS
    }

    pub fn has_settled_centre(&self) -> bool {
        self.heard_seconds >= CENTRING_SECONDS
    }

    /// Whether it is only being kept in case it comes back.
    pub fn is_missing(&self) -> bool {
        self.missed_seconds > MISSING_SECONDS
    }

    /// How far its centre may be off, in square semitones. In a chord, other notes' partials disturb
    /// the measure, and that averages out as the note goes on.
    pub fn doubt(&self) -> f32 {
        let disturbance =
            self.variance * DISTURBANCE_SECONDS / self.heard_seconds.max(CENTRING_SECONDS);
        let unsettled = UNSETTLED_VARIANCE * f32::from(!self.is_settled());
        f32::from(!self.is_solo) * (disturbance + unsettled)
    }

    /// How far a frequency lies from its own, as a share of that.
    pub(super) fn distance(&self, frequency: f32) -> f32 {
        (frequency / self.series.frequency - 1.0).abs()
    }
}

/// A note keeps its slot for as long as it sounds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notes {
    pub(super) slots: [Option<Note>; MAX_CHORD_NOTES],
}

impl Notes {
    /// With their slots.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Note)> {
        let notes = self.slots.iter().enumerate();
        notes.filter_map(|(slot, note)| Some((slot, note.as_ref()?)))
    }

    pub fn loudest(&self) -> Option<(usize, &Note)> {
        (self.iter()).max_by(|a, b| a.1.series.power.total_cmp(&b.1.series.power))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Note> {
        self.slots.iter().flatten()
    }

    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = &mut Note> {
        self.slots.iter_mut().flatten()
    }

    pub(super) fn end_if(&mut self, has_ended: impl Fn(&Note) -> bool) {
        for slot in &mut self.slots {
            slot.take_if(|note| has_ended(note));
        }
    }
}
