//! Samples to an [`AnalysisFrame`]: a multi-resolution STFT cut into peak regions, the fundamental,
//! and the notes.

mod analyser;
mod band_choice;
mod cells;
mod downsampler;
mod f0;
mod forecast;
mod frame;
mod framer;
mod needs;
mod notes;
mod onsets;
mod parallel;
mod peak_region;
mod peak_tracking;
mod peaks;
mod phase_vocoder;
mod pitch;
mod regions;
mod repetition;
mod seams;
mod segment;
mod short_term_power;
mod sinusoids;
mod spectra;
mod spectrum;
mod undecimated;
mod voicing;

pub use analyser::Analyser;
pub(crate) use f0::F0Tracker;
pub use frame::AnalysisFrame;
pub(crate) use frame::MEASURED_HARMONICS;
pub use needs::{HarmonicGrouping, Material, Need, Needs};
pub use notes::{MAX_CHORD_NOTES, NO_NOTE, Note, NoteTracker, Notes};
pub(crate) use onsets::OnsetFinder;
pub use parallel::ParallelAnalyser;
pub use peak_region::{PeakRegion, PhaseLock, REGION_POWER_SHARE};
pub(crate) use peaks::{DB_PER_STEP, Peak, PeakList, SpectralFloor, rough_logarithm};
pub use pitch::Pitch;
