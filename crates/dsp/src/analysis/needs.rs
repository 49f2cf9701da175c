//! What must be measured of a frame. The default is the least: its peak regions.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    /// Use the main window alone and hide no onset, so that the bins add up to the input exactly.
    pub is_exact: bool,
    pub grouping: HarmonicGrouping,
    pub fundamental: Need,
    pub notes: Need,
    /// The notes of a frozen or blurred sound, which is no longer the input.
    pub model_notes: bool,
    /// All that the formant filter reads.
    pub formants: bool,
    pub envelope: bool,
}

/// A tracker starts afresh when it is first needed `ToPlay`, so that what was only shown until then
/// cannot change the sound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    #[default]
    No,
    /// For a transcription, which has hindsight, and needs neither every frame nor the notes' centres.
    ToKeep,
    ToShow,
    ToPlay,
}

impl Need {
    pub fn to_play(is_needed: bool) -> Self {
        if is_needed { Self::ToPlay } else { Self::No }
    }

    /// Takes the `next` frame's need, and returns whether its tracker must forget the past.
    pub(crate) fn restarts_for(&mut self, next: Self) -> bool {
        let last = std::mem::replace(self, next);
        next == Self::No || (next == Self::ToPlay && last != next)
    }
}

/// Which frames with a pitch count as voiced, and so will be grouped by harmonic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HarmonicGrouping {
    #[default]
    Never,
    /// Those whose spectrum bears the pitch out.
    IfConfirmed(Material),
    Always,
}

/// What the settings suggest that the input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Material {
    Any,
    Voice,
}
