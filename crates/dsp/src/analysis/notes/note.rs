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

#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub series: Series,
    /// Tells it from the others that have had its slot.
    pub serial: u32,
    /// Its frequency without the vibrato, in cycles per sample; 0 until it has been measured.
    pub centre: f32,
    /// Changes when it steps to another note without a break.
    pub step_count: u32,
    pub(super) is_solo: bool,
    pub(super) heard_seconds: f32,
    pub(super) missed_seconds: f32,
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
}

#[derive(Clone, Debug)]
pub struct Notes {
    /// A note keeps its slot for as long as it sounds.
    pub slots: [Option<Note>; MAX_CHORD_NOTES],
    /// For each region, its note's slot or `NO_NOTE`.
    pub owners: Vec<u8>,
}

impl Notes {
    pub fn new(max_regions: usize) -> Self {
        Self {
            slots: [None; MAX_CHORD_NOTES],
            owners: Vec::with_capacity(max_regions),
        }
    }

    /// With their slots.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Note)> {
        let notes = self.slots.iter().enumerate();
        notes.filter_map(|(slot, note)| Some((slot, note.as_ref()?)))
    }

    pub fn loudest(&self) -> Option<(usize, &Note)> {
        (self.iter()).max_by(|a, b| a.1.series.power.total_cmp(&b.1.series.power))
    }
}
