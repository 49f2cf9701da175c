//! Formants: what is measured of a frame for all voices, and the filter that reshapes each.

mod envelope;
mod filter;
mod minimum_phase;
mod noisiness;
mod smoothed_power;
mod sounding_regions;
mod timbre;

pub(crate) use envelope::Envelope;
pub use filter::FormantSettings;
pub(crate) use filter::{FormantFilter, Warp};
pub(crate) use timbre::{FormantInput, Timbre};
