//! The words that go to a device and come back. `crates/opencl/kernels` has the same structs in C.
//!
//! An upload is a [`BatchHeader`], each frame's arrays (with the bins once for all voices), and
//! tables of [`VoiceJob`]s, [`CopyJob`]s and [`BlockJobs`]. Fields that end in `_at` are offsets in
//! words.
//!
//! The results are a block for each `BlockJobs`: its samples, padded to whole groups, and then a
//! checksum for each group. That is the [`checksum`] of its samples plus one of the [`upload_sums`].

use crate::{CopyUniforms, NyquistFade};
use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BatchHeader {
    pub voice_jobs_at: u32,
    pub copy_jobs_at: u32,
    pub blocks_at: u32,
}

/// Neighbouring bins of one layer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BinRun {
    pub frequencies_at: u32,
    pub regions_at: u32,
    pub phasors_at: u32,
    pub count: u32,
    pub layer: u32,
}

/// A frame's voices.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PackedVoices {
    pub voices_at: u32,
    pub count: u32,
    pub shifts_at: u32,
    pub rotors_at: u32,
    pub region_count: u32,
}

/// Some bins, in all voices.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct VoiceJob {
    pub bins: BinRun,
    pub voices: PackedVoices,
}

/// Some bins, in all the copies of one bus that play them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CopyJob {
    pub bins: BinRun,
    pub first_record: u32,
    pub copy_count: u32,
    /// Of each copy's row.
    pub first_region: u32,
    pub region_count: u32,
    pub nyquist_fade: NyquistFade,
}

/// A frame's `Expansion`. Its records begin at `first_record`, and are laid out as its phases.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ExpansionHeader {
    pub voices: PackedVoices,
    pub copies_at: u32,
    pub rows_at: u32,
    pub frequencies_at: u32,
    pub levels_at: u32,
    pub ages_at: u32,
    pub links_at: u32,
    pub envelope_at: u32,
    pub envelope_points: u32,
    pub first_record: u32,
    pub uniforms: CopyUniforms,
}

/// The jobs that add up to one block of samples, counted through both tables.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BlockJobs {
    pub first_job: u32,
    pub job_count: u32,
    /// Seeds the block's checksums, so that a stale block fails them.
    pub tag: u32,
}

pub const fn words_of<T>() -> usize {
    size_of::<T>() / size_of::<u32>()
}

/// Of one group of a block's samples, as bits. Each is weighted by its place in the block.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn checksum(tag: u32, first_sample: usize, samples: &[u32]) -> u32 {
    let terms = (samples.iter().zip(first_sample as u32..))
        .map(|(bits, sample)| bits.wrapping_mul(2 * sample + 1));
    terms.fold(tag, u32::wrapping_add)
}

/// The upload, dealt out in runs of `group_items` words to all the groups of the results, and added
/// up for each. They show that the device was given the right words.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn upload_sums(upload: &[u32], group_items: usize, groups: usize) -> Vec<u32> {
    let mut sums = vec![0; groups];
    for (group, words) in (0..groups).cycle().zip(upload.chunks(group_items)) {
        let sum = &mut sums[group];
        *sum = words.iter().copied().fold(*sum, u32::wrapping_add);
    }
    sums
}
