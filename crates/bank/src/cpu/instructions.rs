//! Run-time dispatch to the best instruction set.
#![allow(unsafe_code)]

use super::block::LayerBins;
use super::spread::Spreader;
use rustfft::num_complex::Complex32;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstructionSet(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
}

impl InstructionSet {
    /// Slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let wider = (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"))
            .then_some(Self(Level::Avx2));
        #[cfg(not(target_arch = "x86_64"))]
        let wider = None;
        std::iter::once(Self(Level::Baseline)).chain(wider)
    }

    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self(Level::Baseline))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Baseline if cfg!(target_arch = "aarch64") => "NEON",
            Level::Baseline => "baseline",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "AVX2",
        }
    }

    pub(super) fn spread(
        self,
        spreader: &mut Spreader,
        parts: &[LayerBins],
        spectrum: &mut [Complex32],
    ) -> bool {
        match self.0 {
            Level::Baseline => spreader.spread::<[f32; 8]>(parts, spectrum),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `available` makes this level only where both features were detected.
            Level::Avx2 => unsafe { spread_avx2(spreader, parts, spectrum) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
fn spread_avx2(spreader: &mut Spreader, parts: &[LayerBins], spectrum: &mut [Complex32]) -> bool {
    spreader.spread::<super::lanes::Avx2>(parts, spectrum)
}
