//! The small table from which an engine expands a frame's voices into copies, grouped into buses.
//! A swarm gives a voice many copies. A delay, drift or a kernel needs one.
//!
//! A copy plays a row of its voice's regions, each with a further shift, gain and phase. That is all
//! of them, or in a large swarm only the peaks (`reduction`). For a region `h` with link `l`, where
//! `hop` is half the span:
//!
//! ```text
//! extra[h]  = ratio_less_one * (region_frequency[h] + region_shift[voice][h]) + a kernel's change
//! own[h]    = past[copy.past][l.past], or else start_phase,  + extra[h] * l.lead_samples
//! centre[h] = own[l.root] + (extra[l.root] - extra[h]) * l.meet_samples
//! next[copy][h] = centre[h] + extra[h] * hop / 2
//! ```
//!
//! `past` and `next` are the only state that an engine carries from frame to frame. Phases are
//! fixed-point turns in a `u32`, and every engine does the same float operations on the way to
//! them. So they agree to the bit, and one engine can take over from another at any frame.

use crate::nyquist_fade::NyquistFade;
use crate::resident::resident_room;
use bytemuck::{Pod, Zeroable};
use sinebank_kernel::{KNOBS, Kernel};
use std::ops::Range;
use std::sync::Arc;

/// The most copies of all voices together.
pub const MAX_COPIES: usize = 1024;
/// The most buses in a frame.
pub const MAX_BUSES: usize = 32;
/// During a crossfade between two kernels, each copy is played with both.
pub const KERNELS_AT_ONCE: usize = 2;
/// The envelope's points are evenly spaced in the square root of frequency.
pub const ENVELOPE_POINTS: usize = 256;
/// How far the envelope may raise or lower a region, in octaves of amplitude.
pub const MOST_TIMBRE_CHANGE: f32 = 4.0;
/// As a `past`, this starts a phase afresh.
pub const NO_PAST: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct VoiceCopy {
    /// Its place in `Frame::voices`.
    pub voice: u32,
    /// Which of the eight voices or sixteen notes that is.
    pub slot: u32,
    /// Its number among that voice's copies.
    pub index: u32,
    /// Its place in `Expansion::kernels`.
    pub kernel: u32,
    /// Its place among the last frame's copies.
    pub past: u32,
    pub start_phase: u32,
    /// How far its phases move towards zero in this frame.
    pub relax_phase: i32,
    /// On top of its voice's shift.
    pub ratio_less_one: f32,
    /// These two replace its voice's `channel_gains`. The pan is from −1 to 1, at constant power.
    pub gain: f32,
    pub pan: f32,
    /// Times the square root of a region's frequency, these give two places on the envelope. The
    /// region's gain changes as the envelope does between them, and the copy keeps its power.
    pub envelope_from: f32,
    pub envelope_to: f32,
}

/// Which regions a copy plays, and where its phases lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CopyRow {
    pub first_region: u32,
    pub regions: u32,
    pub first_phase: u32,
    /// Its row in the last frame's phases, which is empty if it has no past.
    pub first_past_phase: u32,
    pub past_regions: u32,
}

impl CopyRow {
    pub fn regions(self) -> Range<usize> {
        span(self.first_region, self.regions)
    }

    pub fn phases(self) -> Range<usize> {
        span(self.first_phase, self.regions)
    }

    pub fn past_phases(self) -> Range<usize> {
        span(self.first_past_phase, self.past_regions)
    }
}

fn span(first: u32, count: u32) -> Range<usize> {
    first as usize..first as usize + count as usize
}

/// Where a region takes its phase from. Regions are counted from the start of their row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PhaseLink {
    /// The region of the last frame that it continues.
    pub past: u32,
    /// From the moment when that phase held to the frame's centre.
    pub lead_samples: f32,
    /// The region that it is locked to, or itself.
    pub root: u32,
    /// When the two agree, from the frame's centre.
    pub meet_samples: f32,
}

/// What all the copies of a frame share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CopyUniforms {
    /// Of each voice.
    pub copies: u32,
    pub sample_rate_hz: f32,
    /// Its inverse, since a device need not divide exactly.
    pub sample_seconds: f32,
    pub fundamental_hz: f32,
    pub seconds: f32,
    pub beats: f32,
    pub bpm: f32,
    pub knobs: [f32; KNOBS],
}

/// Copies that are rendered into one block, because they share a delay. Those that play only the
/// peaks come last.
#[derive(Clone, Debug, PartialEq)]
pub struct Bus {
    pub copies: Range<usize>,
    pub nyquist_fade: NyquistFade,
    pub route: BusRoute,
}

/// Where a bus goes once it is rendered. The engines do not read this.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BusRoute {
    /// The same from frame to frame for one stream of sound.
    pub id: usize,
    /// At the frame's centre.
    pub delay_samples: f64,
    pub feeds_back: bool,
}

/// The part of a frame that is for copies that play only the peaks. It is all 0 if there are none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Peaks {
    /// The frame's last so many layers and regions.
    pub layers: usize,
    pub regions: usize,
    /// Of all voices together.
    pub copies: usize,
}

/// Without copies, a frame's voices play as they are, into one block.
#[derive(Debug, Default)]
pub struct Expansion {
    /// In the order of their buses.
    pub copies: Vec<VoiceCopy>,
    /// One for each copy, once the frame has been through a `Reducer`.
    pub rows: Vec<CopyRow>,
    /// How many phases the frame before left, or 0 if no copy has a past.
    pub(crate) past_phases: usize,
    pub peaks: Peaks,
    pub buses: Vec<Bus>,
    /// Cycles per sample, before any shift.
    pub region_frequency: Vec<f32>,
    /// Amplitude.
    pub region_level: Vec<f32>,
    pub region_age_seconds: Vec<f32>,
    pub region_links: Vec<PhaseLink>,
    /// The binary logarithm of amplitude, or empty if no copy changes its timbre.
    pub envelope: Vec<f32>,
    /// The current kernel, then the one that is fading out.
    pub kernels: [Option<Arc<Kernel>>; KERNELS_AT_ONCE],
    pub uniforms: CopyUniforms,
    /// Whether the buses beat against each other, so that their sum should be levelled.
    pub is_levelled: bool,
}

impl Expansion {
    pub(crate) fn new(max_copies: usize, max_regions: usize) -> Self {
        if max_copies == 0 {
            return Self::default();
        }
        Self {
            copies: resident_room(KERNELS_AT_ONCE * max_copies),
            rows: resident_room(KERNELS_AT_ONCE * max_copies),
            buses: Vec::with_capacity(MAX_BUSES),
            region_frequency: resident_room(max_regions),
            region_level: resident_room(max_regions),
            region_age_seconds: resident_room(max_regions),
            region_links: resident_room(max_regions),
            envelope: Vec::with_capacity(ENVELOPE_POINTS),
            ..Self::default()
        }
    }

    pub fn clear(&mut self) {
        self.copy_from(&Self::default());
    }

    /// Does not allocate if both are of one layout.
    pub fn copy_from(&mut self, other: &Self) {
        self.copies.clone_from(&other.copies);
        self.rows.clone_from(&other.rows);
        (self.past_phases, self.peaks) = (other.past_phases, other.peaks);
        self.buses.clone_from(&other.buses);
        self.region_frequency.clone_from(&other.region_frequency);
        self.region_level.clone_from(&other.region_level);
        (self.region_age_seconds).clone_from(&other.region_age_seconds);
        self.region_links.clone_from(&other.region_links);
        self.envelope.clone_from(&other.envelope);
        self.kernels.clone_from(&other.kernels);
        (self.uniforms, self.is_levelled) = (other.uniforms, other.is_levelled);
    }

    pub fn is_active(&self) -> bool {
        !self.copies.is_empty()
    }

    pub fn kernel(&self) -> Option<&Arc<Kernel>> {
        self.kernels[0].as_ref()
    }

    /// How many phases the frame leaves.
    pub fn phase_count(&self) -> usize {
        self.rows.last().map_or(0, |row| row.phases().end)
    }

    /// Which of them are a bus's.
    pub fn bus_phases(&self, bus: usize) -> Range<usize> {
        let copies = &self.buses[bus].copies;
        self.rows[copies.start].phases().start..self.rows[copies.end - 1].phases().end
    }

    /// How many it needs from the frame before.
    pub fn past_phase_count(&self) -> usize {
        self.past_phases
    }

    /// Of some of a bus's copies, those that play the whole frame and those that play its peaks.
    pub(crate) fn tiers(&self, copies: Range<usize>) -> [Range<usize>; 2] {
        let whole = self.rows[copies.clone()].partition_point(|row| row.first_region == 0);
        [
            copies.start..copies.start + whole,
            copies.start + whole..copies.end,
        ]
    }

    /// Whether every index is in range, which a device relies on.
    pub(crate) fn is_well_formed(&self, voices: usize, regions: usize) -> bool {
        let lengths = [
            self.region_frequency.len(),
            self.region_level.len(),
            self.region_age_seconds.len(),
            self.region_links.len(),
        ];
        let end = (self.buses.iter()).try_fold(0, |start, bus| {
            (bus.copies.start == start && bus.copies.end > start).then_some(bus.copies.end)
        });
        let is_in_range = |copy: &VoiceCopy| {
            (copy.voice as usize) < voices && (copy.kernel as usize) < KERNELS_AT_ONCE
        };
        let first_peak = regions.saturating_sub(self.peaks.regions);
        let tier_regions = [0..first_peak, first_peak..regions];
        let has_rows = |bus: &Bus| {
            let mut tiers = self
                .tiers(bus.copies.clone())
                .into_iter()
                .zip(&tier_regions);
            tiers.all(|(copies, own)| self.rows[copies].iter().all(|row| row.regions() == *own))
        };
        let last_phase = self.rows.iter().try_fold(0, |start, row| {
            let follows = row.phases().start == start && row.past_phases().end <= self.past_phases;
            follows.then_some(row.phases().end)
        });
        let has_roots = |own: &Range<usize>| {
            (self.region_links[own.clone()].iter()).all(|link| (link.root as usize) < own.len())
        };
        lengths == [regions; 4]
            && self.buses.len() <= MAX_BUSES
            && [end, Some(self.rows.len())] == [Some(self.copies.len()); 2]
            && [0, ENVELOPE_POINTS].contains(&self.envelope.len())
            && self.copies.iter().all(is_in_range)
            && last_phase.is_some()
            && self.buses.iter().all(has_rows)
            && tier_regions.iter().all(has_roots)
    }
}
