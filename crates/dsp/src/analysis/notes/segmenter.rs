//! Note segmentation: follows the centre of a sung note through its vibrato, and finds where the
//! singer steps to the next. Pitches are in semitones.
//!
//! A step is a departure from what the contour before it predicts. So the vibrato filter is kept
//! some way behind, where the beginning of a step cannot yet have bent it. Ornaments and speech fit
//! no vibrato, so the centre is also kept near the pitch, and never moves away from it.

use super::regularity::RegularVibrato;
use super::vibrato::{VibratoFilter, VibratoStep};
use crate::plan::Plan;
use std::collections::VecDeque;

/// The contour is sampled about this often.
const SAMPLE_SECONDS: f32 = 0.005;
const LAG_SECONDS: f32 = 0.11;
/// A departure of this much is a step once it has lasted longer than half a swing of the slowest
/// vibrato does, or sooner if it holds flatter than the crest of one.
const STEP_SEMITONES: f32 = 0.57;
const SWING_SECONDS: f32 = 0.085;
const FLAT_SECONDS: f32 = 0.041;
const FLAT_SHARE: f32 = 0.1;
/// One of this much is a step at once.
const LEAP_SEMITONES: f32 = 1.6;
/// A leap is not over while the pitch goes on departing at this pace.
const LEAP_SEMITONES_PER_SECOND: f32 = 30.0;
/// A prediction less sure than this, as in a young note, raises those limits.
const USUAL_DEVIATION: f32 = 0.29;
const ALLOWANCE_PER_DEVIATION: f32 = 2.0;
/// A flat departure is better evidence, and gets this share of that allowance.
const FLAT_ALLOWANCE_SHARE: f32 = 0.5;
const NEW_CENTRE_VARIANCE: f32 = 0.04;
/// A pitch is at rest if it has moved for this long by less than this share of its way from the centre.
const REST_SECONDS: f32 = 0.055;
const REST_SHARE: f32 = 0.15;
/// Anything less is no vibrato and no step.
const LEAST_DEPTH_SEMITONES: f32 = 0.3;
/// The furthest that the pitch gets from the centre, unless a regular vibrato is wider.
const REACH_SEMITONES: f32 = 1.15;

#[derive(Clone, Copy)]
struct Departure {
    semitones: f32,
    /// What the limits are raised by.
    allowance: f32,
}

pub struct NoteSegmenter {
    pub centre: f32,
    /// It has taken in the contour up to `recent`.
    lagging: VibratoFilter,
    recent: VecDeque<f32>,
    departures: Vec<Departure>,
    regular: RegularVibrato,
    /// 1 or −1 while a leap is under way, and otherwise 0.
    leap_direction: f32,
    step: VibratoStep,
    hops_per_sample: usize,
    hops_to_sample: usize,
    lag_samples: usize,
    swing_samples: usize,
    flat_samples: usize,
    rest_samples: usize,
}

impl NoteSegmenter {
    pub fn new(plan: &Plan) -> Self {
        let hops_per_sample = ((SAMPLE_SECONDS / plan.hop_seconds()).round() as usize).max(1);
        let sample_seconds = hops_per_sample as f32 * plan.hop_seconds();
        let samples = |seconds: f32| (seconds / sample_seconds).round() as usize + 1;
        Self {
            centre: 0.0,
            lagging: VibratoFilter::default(),
            recent: VecDeque::with_capacity(samples(LAG_SECONDS)),
            departures: Vec::with_capacity(samples(LAG_SECONDS)),
            regular: RegularVibrato::new(samples(LAG_SECONDS)),
            leap_direction: 0.0,
            step: VibratoStep::new(sample_seconds),
            hops_per_sample,
            hops_to_sample: 0,
            lag_samples: samples(LAG_SECONDS),
            swing_samples: samples(SWING_SECONDS),
            flat_samples: samples(FLAT_SECONDS),
            rest_samples: samples(REST_SECONDS),
        }
    }

    /// Begins a note that owes nothing to the one before.
    pub fn begin(&mut self, pitch: f32) {
        self.lagging = VibratoFilter::new(pitch);
        self.recent.clear();
        self.regular.begin(pitch);
        self.leap_direction = 0.0;
        (self.centre, self.hops_to_sample) = (pitch, self.hops_per_sample);
    }

    /// Moves on one hop, and returns whether a new note has begun.
    pub fn follow(&mut self, pitch: f32) -> bool {
        self.hops_to_sample -= 1;
        if self.hops_to_sample > 0 {
            return false;
        }
        self.hops_to_sample = self.hops_per_sample;
        let is_full = self.recent.len() == self.lag_samples;
        if let Some(oldest) = self.recent.pop_front_if(|_| is_full) {
            self.lagging.follow(oldest, &self.step);
        }
        self.recent.push_back(pitch);
        // A wide vibrato can pass for a run of steps, in which the lagging filter learns nothing.
        if self.regular.follow(pitch, &self.step) && !is_full {
            self.lagging = self.regular.lagging;
            self.recent.clone_from(&self.regular.recent);
        }

        let (predicted, latest) = self.measure_departures();
        let has_stepped = self.follow_leap(latest) || self.has_stepped(latest);
        let mut centre = self.centre;
        if has_stepped {
            self.lagging = predicted;
            self.lagging
                .step_centre(latest.semitones, NEW_CENTRE_VARIANCE);
            self.recent.clear();
            centre = self.lagging.centre();
        } else if latest.semitones.abs() < STEP_SEMITONES + latest.allowance {
            // While a step is in doubt, the centre stays where it was.
            let mut present = self.lagging;
            for &pitch in &self.recent {
                present.follow(pitch, &self.step);
            }
            centre = present.centre();
        }
        let reach = REACH_SEMITONES.max(REACH_SEMITONES * self.regular.depth_semitones);
        if !has_stepped || self.regular.depth_semitones < LEAST_DEPTH_SEMITONES {
            centre = centre.clamp(self.centre.min(pitch), self.centre.max(pitch));
        }
        self.centre = centre.clamp(pitch - reach, pitch + reach);
        if self.holds_elsewhere(pitch) {
            self.begin(pitch);
            return true;
        }
        has_stepped
    }

    /// Whether the pitch has come to rest off the centre, as when the vibrato stops for a new note.
    fn holds_elsewhere(&self, pitch: f32) -> bool {
        let (contour, distance) = (&self.regular.recent, (pitch - self.centre).abs());
        let held = contour.iter().rev().take(self.rest_samples).copied();
        distance > LEAST_DEPTH_SEMITONES
            && contour.len() >= self.rest_samples
            && range_of(held) < REST_SHARE * distance
    }

    /// Returns the lagging filter run on to the present, and the latest departure from it.
    fn measure_departures(&mut self) -> (VibratoFilter, Departure) {
        let (mut predicted, weights) = (self.lagging, self.lagging.weights());
        let mut latest = Departure {
            semitones: 0.0,
            allowance: 0.0,
        };
        self.departures.clear();
        for pitch in &self.recent {
            predicted.predict(&self.step);
            let (expected, deviation) = predicted.expected(&weights);
            latest = Departure {
                semitones: pitch - expected,
                allowance: ALLOWANCE_PER_DEVIATION * (deviation - USUAL_DEVIATION).max(0.0),
            };
            self.departures.push(latest);
        }
        (predicted, latest)
    }

    /// Whether a leap begins or goes on.
    fn follow_leap(&mut self, latest: Departure) -> bool {
        let onward_semitones = latest.semitones * self.leap_direction;
        let is_leaping = latest.semitones.abs() > LEAP_SEMITONES + latest.allowance
            || onward_semitones > LEAP_SEMITONES_PER_SECOND * self.step.seconds;
        self.leap_direction = f32::from(is_leaping).copysign(latest.semitones);
        is_leaping
    }

    fn has_stepped(&self, latest: Departure) -> bool {
        let size = latest.semitones.abs();
        let last = |count: usize| self.departures.rchunks_exact(count).next();
        let has_lasted = last(self.swing_samples).is_some_and(|last| {
            let onward = |past: &Departure| past.semitones * latest.semitones.signum();
            last.iter()
                .all(|past| onward(past) > STEP_SEMITONES + past.allowance)
        });
        let is_flat = last(self.flat_samples).is_some_and(|last| {
            range_of(last.iter().map(|past| past.semitones)) < FLAT_SHARE * size
        });
        has_lasted || (is_flat && size > STEP_SEMITONES + FLAT_ALLOWANCE_SHARE * latest.allowance)
    }
}

fn range_of(values: impl Iterator<Item = f32> + Clone) -> f32 {
    values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Mode;
    use crate::testing::plan;
    use std::f32::consts::TAU;

    /// The time and the centre at each hop of 1.6 s of a contour.
    fn centres(mode: Mode, contour: impl Fn(f32) -> f32) -> Vec<(f32, f32)> {
        let plan = plan(mode);
        let mut segmenter = NoteSegmenter::new(&plan);
        segmenter.begin(contour(0.0));
        let times = (1..).map(|hop| hop as f32 * plan.hop_seconds());
        Vec::from_iter(times.take_while(|&time| time < 1.6).map(|time| {
            segmenter.follow(contour(time));
            (time, segmenter.centre)
        }))
    }

    fn worst(centres: &[(f32, f32)], from_seconds: f32, goal: f32) -> f32 {
        let judged = centres.iter().filter(|(time, _)| *time >= from_seconds);
        judged
            .map(|(_, centre)| (centre - goal).abs())
            .max_by(f32::total_cmp)
            .unwrap()
    }

    /// With its rate in Hz, its depth in semitones, and its phase in turns.
    type Vibrato = (Mode, f32, f32, f32);

    fn vibratos() -> impl Iterator<Item = Vibrato> {
        let mut random = fastrand::Rng::with_seed(1);
        (0..200).map(move |case| {
            let mode = [Mode::Studio, Mode::Live][case % 2];
            (
                mode,
                4.0 + 4.0 * random.f32(),
                (1.2 * random.f32()).min(1.0),
                random.f32(),
            )
        })
    }

    #[test]
    fn the_centre_holds_through_any_vibrato() {
        for case @ (mode, hz, depth, turns) in vibratos() {
            let got = centres(mode, |time| {
                57.0 + depth * (TAU * (hz * time + turns)).sin()
            });
            assert!(
                worst(&got, 0.15, 57.0) < 0.4,
                "{case:?} {}",
                worst(&got, 0.15, 57.0)
            );
            assert!(
                worst(&got, 0.5, 57.0) < 0.1,
                "{case:?} {}",
                worst(&got, 0.5, 57.0)
            );
        }
    }

    #[test]
    fn vibrato_that_sets_in_on_a_straight_note_is_no_step() {
        for case @ (mode, hz, depth, _) in vibratos() {
            let got = centres(mode, |time| {
                57.0 + depth * (TAU * hz * (time - 0.5).max(0.0)).sin()
            });
            assert!(
                worst(&got, 0.0, 57.0) < 0.5,
                "{case:?} {}",
                worst(&got, 0.0, 57.0)
            );
        }
    }

    #[test]
    fn an_operatic_vibrato_after_a_scoop_is_one_note() {
        let got = centres(Mode::Studio, |time| {
            79.0 - 3.0 * (-time / 0.04).exp() + 1.3 * (TAU * 5.7 * time).sin()
        });
        assert!(worst(&got, 0.5, 79.0) < 0.3, "{got:?}");
    }

    #[test]
    fn the_centre_follows_an_ornament_and_never_runs_against_it() {
        let contour = |time: f32| 57.0 + 2.0 * (TAU * 2.3 * time).sin() + (TAU * 3.1 * time).sin();
        for [(_, before), (time, now)] in centres(Mode::Studio, contour).array_windows() {
            let distance = |centre: &f32| (centre - contour(*time)).abs();
            assert!(distance(now) <= distance(before).min(1.5), "{time} s");
        }
    }

    /// After a step of 20 ms at 0.8 s.
    fn centres_after_step((mode, hz, depth, turns): Vibrato, step: f32) -> Vec<(f32, f32)> {
        centres(mode, |time| {
            let way = ((time - 0.8) / 0.02).clamp(0.0, 1.0);
            57.0 + step * way + depth * (TAU * (hz * time + turns)).sin()
        })
    }

    #[test]
    fn a_leap_is_followed_at_once() {
        for case in vibratos() {
            let error = worst(&centres_after_step(case, 4.0), 0.821, 61.0);
            assert!(error < 1.5, "{case:?}: {error}");
        }
    }

    /// Now and then a step falls so that it passes for a swing, until the next one shows otherwise.
    #[test]
    fn of_400_semitones_all_but_two_are_followed_within_100_ms() {
        let mut late = Vec::new();
        for (case, step) in vibratos().flat_map(|case| [(case, 1.0), (case, -1.0)]) {
            let got = centres_after_step(case, step);
            assert!(worst(&got, 1.15, 57.0 + step) < 0.4, "{case:?} {step}");
            late.extend((worst(&got, 0.9, 57.0 + step) >= 0.4).then_some((case, step)));
        }
        assert!(late.len() <= 2, "{late:?}");
    }
}
