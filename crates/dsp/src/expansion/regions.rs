//! What every copy needs to know of each region: its phase's ancestry, its level and its age.

use crate::analysis::AnalysisFrame;
use crate::formants::Envelope;
use crate::plan::Plan;
use sinebank_bank::{ENVELOPE_POINTS, Expansion, NO_PAST, PhaseLink};

/// A region that stands 9 dB above the recent power on its track is a new partial.
const BIRTH_POWER_RISE: f32 = 8.0;
const RECENT_SECONDS: f32 = 0.05;
/// Times the square root of a frequency in cycles per sample, this is its place on the envelope.
pub const ENVELOPE_GRID: f32 = (ENVELOPE_POINTS - 1) as f32 * std::f32::consts::SQRT_2;

#[derive(Clone, Copy)]
struct RegionTrack {
    age_seconds: f32,
    recent_power: f32,
}

pub struct CopyRegions {
    tracks: Vec<RegionTrack>,
    past_tracks: Vec<RegionTrack>,
    /// For each region, the turns from its root's phase to its own, for a shift of its frequency.
    lock_turns: Vec<f32>,
    was_voiced: bool,
    half_hop_samples: f32,
    hop_seconds: f32,
    recent_coefficient: f32,
    furthest_meeting_samples: f32,
}

impl CopyRegions {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            tracks: Vec::with_capacity(max_regions),
            past_tracks: Vec::with_capacity(max_regions),
            lock_turns: Vec::with_capacity(max_regions),
            was_voiced: false,
            half_hop_samples: plan.hop_samples as f32 / 2.0,
            hop_seconds: plan.hop_seconds(),
            recent_coefficient: plan.one_pole_coefficient(RECENT_SECONDS),
            furthest_meeting_samples: plan.longest_window_samples() as f32 / 2.0,
        }
    }

    pub fn reset(&mut self) {
        self.tracks.clear();
        self.was_voiced = false;
    }

    pub fn fill(&mut self, analysis: &AnalysisFrame, expansion: &mut Expansion) {
        let (regions, channels) = (analysis.regions.iter(), analysis.channels as f32);
        (expansion.region_frequency).extend(regions.clone().map(|region| region.frequency));
        (expansion.region_level).extend(regions.map(|region| (region.power / channels).sqrt()));
        self.link(analysis, &mut expansion.region_links);
        self.keep_pulse(analysis, &mut expansion.region_links);
        self.age(analysis, &expansion.region_links);
        (expansion.region_age_seconds).extend(self.tracks.iter().map(|track| track.age_seconds));
    }

    /// Flattens the chains of phase locks, so that each region depends on only one other. The time
    /// at which the two meet gives what the chain would for any transposition.
    fn link(&mut self, analysis: &AnalysisFrame, links: &mut Vec<PhaseLink>) {
        links.extend(
            (0..)
                .zip(&analysis.regions)
                .map(|(root, region)| PhaseLink {
                    past: region.past,
                    lead_samples: self.half_hop_samples,
                    root,
                    meet_samples: 0.0,
                }),
        );
        for &region in &analysis.restarts {
            let link = &mut links[region as usize];
            (link.past, link.lead_samples) =
                (NO_PAST, analysis.onset_age_samples.unwrap_or(0) as f32);
        }
        self.lock_turns.clear();
        self.lock_turns.resize(links.len(), 0.0);
        let furthest = self.furthest_meeting_samples;
        for lock in &analysis.locks {
            let (region, leader) = (lock.region as usize, lock.leader as usize);
            let distance =
                |to: usize| analysis.regions[to].frequency - analysis.regions[region].frequency;
            let turns = self.lock_turns[leader] + distance(leader) * lock.meet_samples;
            let root = links[leader].root;
            let meet_samples = turns / distance(root as usize);
            self.lock_turns[region] = turns;
            links[region].root = root;
            // Regions at one frequency give no answer, and need none.
            links[region].meet_samples = if meet_samples.abs() < furthest {
                meet_samples
            } else {
                0.0
            };
        }
    }

    /// A copy turns harmonic `k` by `k` times the fundamental's step, which keeps the shape of the
    /// glottal pulse if they all set out from one phase. So a sung note begins with every harmonic
    /// at the phase of the loudest.
    fn keep_pulse(&mut self, analysis: &AnalysisFrame, links: &mut [PhaseLink]) {
        let (harmonics, is_voiced) = (analysis.harmonics(), analysis.fundamental.is_some());
        let was_voiced = std::mem::replace(&mut self.was_voiced, is_voiced);
        let keeps_numbers = || (0..).zip(harmonics).all(|(number, it)| it.past == number);
        if !is_voiced || (was_voiced && keeps_numbers()) {
            return;
        }
        let loudest = (0..).zip(harmonics);
        if let Some((root, _)) = loudest.max_by(|(_, a), (_, b)| a.power.total_cmp(&b.power)) {
            for link in &mut links[..harmonics.len()] {
                (link.root, link.meet_samples) = (root, 0.0);
            }
        }
    }

    fn age(&mut self, analysis: &AnalysisFrame, links: &[PhaseLink]) {
        std::mem::swap(&mut self.tracks, &mut self.past_tracks);
        self.tracks.clear();
        self.tracks
            .extend(analysis.regions.iter().zip(links).map(|(region, link)| {
                match self.past_tracks.get(link.past as usize) {
                    Some(past) if region.power <= BIRTH_POWER_RISE * past.recent_power => {
                        RegionTrack {
                            age_seconds: past.age_seconds + self.hop_seconds,
                            recent_power: past.recent_power
                                + self.recent_coefficient * (region.power - past.recent_power),
                        }
                    }
                    _ => RegionTrack {
                        age_seconds: 0.0,
                        recent_power: region.power,
                    },
                }
            }));
        // A breath copy comes and goes, but its sound is as old as its source.
        let first_copy = analysis.own_regions().len();
        for (copy, &source) in (first_copy..).zip(&analysis.breath_sources) {
            self.tracks[copy] = self.tracks[source as usize];
        }
    }
}

pub fn sample_envelope(envelope: &Envelope, levels: &mut Vec<f32>) {
    levels.extend(
        (0..ENVELOPE_POINTS).map(|point| envelope.level((point as f32 / ENVELOPE_GRID).powi(2))),
    );
}
