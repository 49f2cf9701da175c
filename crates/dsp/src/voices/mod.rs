//! An `AnalysisFrame` to a `Frame`: each voice gives every region a shift, a gain and a phase.

mod ceiling;
mod frequency_shift;
mod note_shares;
mod pulse;
mod rotation;
mod snap;
mod target;
mod voice;
mod voice_bank;
mod voicing;

pub(crate) use ceiling::ceiling;
pub(crate) use frequency_shift::fade_at_zero_hz;
pub(crate) use note_shares::NoteShares;
pub(crate) use pulse::{MOST_DETUNING, PulseLock, ShiftedHarmonics};
pub use target::{HarmonySettings, SnapSettings, TargetSource, VOICE_COUNT, VoiceSettings};
pub(crate) use voice_bank::VoiceBank;
pub use voice_bank::{MAX_VOICES, VoiceBankSettings};
