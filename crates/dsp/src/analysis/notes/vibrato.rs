//! A pitch contour as a centre plus vibrato: a bank of Kalman filters, one for each vibrato rate,
//! weighted by how well each has predicted the contour. Pitches are in semitones.

use std::array::from_fn;
use std::f32::consts::TAU;

const RATES: usize = 8;
const RATES_HZ: [f32; RATES] = [4.0, 4.5, 5.0, 5.5, 6.0, 6.6, 7.3, 8.0];
/// Variances, in square semitones.
const FIRST_CENTRE_VARIANCE: f32 = 0.65;
const FIRST_VIBRATO_VARIANCE: f32 = 0.9;
const MEASUREMENT_VARIANCE: f32 = 0.0034;
/// How fast the centre and the vibrato may change, as variances for each second.
const CENTRE_DRIFT: f32 = 0.044;
const VIBRATO_DRIFT: f32 = 0.105;
/// How long a filter's errors count against it.
const MEMORY_SECONDS: f32 = 0.4;

type EachRate = [f32; RATES];

/// What one step of time does.
#[derive(Clone, Copy)]
pub struct VibratoStep {
    cosines: EachRate,
    sines: EachRate,
    pub seconds: f32,
}

impl VibratoStep {
    pub fn new(seconds: f32) -> Self {
        Self {
            cosines: RATES_HZ.map(|hz| (TAU * hz * seconds).cos()),
            sines: RATES_HZ.map(|hz| (TAU * hz * seconds).sin()),
            seconds,
        }
    }
}

/// The state is the centre `c` and the vibrato's phasor `a + ib`; the pitch is `c + a`.
#[derive(Clone, Copy, Default)]
pub struct VibratoFilter {
    state: [EachRate; 3],
    /// `cc`, `ca`, `cb`, `aa`, `ab` and `bb`.
    covariance: [EachRate; 6],
    /// Recent squared errors, each over its expected size.
    costs: EachRate,
}

impl VibratoFilter {
    pub fn new(pitch: f32) -> Self {
        let (centre, vibrato) = (FIRST_CENTRE_VARIANCE, FIRST_VIBRATO_VARIANCE);
        let mut filter = Self {
            state: [pitch, 0.0, 0.0].map(|value| [value; RATES]),
            covariance: [centre, 0.0, 0.0, vibrato, 0.0, vibrato].map(|value| [value; RATES]),
            costs: [0.0; RATES],
        };
        filter.correct(pitch);
        filter
    }

    /// Moves on one step, without a measurement.
    pub fn predict(&mut self, step: &VibratoStep) {
        let ([_, a, b], [cc, ca, cb, aa, ab, bb]) = (&mut self.state, &mut self.covariance);
        let drift = VIBRATO_DRIFT * step.seconds;
        for rate in 0..RATES {
            let (cos, sin) = (step.cosines[rate], step.sines[rate]);
            let turn = |x: f32, y: f32| (cos * x - sin * y, sin * x + cos * y);
            (a[rate], b[rate]) = turn(a[rate], b[rate]);
            (ca[rate], cb[rate]) = turn(ca[rate], cb[rate]);
            let (first, second) = (turn(aa[rate], ab[rate]), turn(ab[rate], bb[rate]));
            (aa[rate], ab[rate]) = turn(first.0, second.0);
            (aa[rate], bb[rate]) = (aa[rate] + drift, turn(first.1, second.1).1 + drift);
            cc[rate] += CENTRE_DRIFT * step.seconds;
            self.costs[rate] *= 1.0 - step.seconds / MEMORY_SECONDS;
        }
    }

    /// Moves on one step, to a measured pitch.
    pub fn follow(&mut self, pitch: f32, step: &VibratoStep) {
        self.predict(step);
        self.correct(pitch);
    }

    fn correct(&mut self, pitch: f32) {
        let ([c, a, b], [cc, ca, cb, aa, ab, bb]) = (&mut self.state, &mut self.covariance);
        for rate in 0..RATES {
            let [with_c, with_a, with_b] = [
                cc[rate] + ca[rate],
                ca[rate] + aa[rate],
                cb[rate] + ab[rate],
            ];
            let weight = 1.0 / (with_c + with_a + MEASUREMENT_VARIANCE);
            let error = pitch - c[rate] - a[rate];
            self.costs[rate] += error * error * weight;
            c[rate] += with_c * weight * error;
            a[rate] += with_a * weight * error;
            b[rate] += with_b * weight * error;
            cc[rate] -= with_c * with_c * weight;
            ca[rate] -= with_c * with_a * weight;
            cb[rate] -= with_c * with_b * weight;
            aa[rate] -= with_a * with_a * weight;
            ab[rate] -= with_a * with_b * weight;
            bb[rate] -= with_b * with_b * weight;
        }
    }

    /// Moves the centre to a new note, which is known to within `variance`. The vibrato carries on.
    pub fn step_centre(&mut self, semitones: f32, variance: f32) {
        self.state[0] = self.state[0].map(|centre| centre + semitones);
        self.covariance[0] = self.covariance[0].map(|own| own + variance);
    }

    /// Each rate's share, by its likelihood.
    pub fn weights(&self) -> EachRate {
        let least = self.costs.into_iter().fold(f32::MAX, f32::min);
        let likelihoods = self
            .costs
            .map(|cost| (0.5 * (least - cost)).max(-30.0).exp());
        let total: f32 = likelihoods.iter().sum();
        likelihoods.map(|likelihood| likelihood / total)
    }

    pub fn centre(&self) -> f32 {
        mean(self.state[0], &self.weights())
    }

    /// Of the vibrato, either side of the centre.
    pub fn depth(&self, weights: &EachRate) -> f32 {
        let [_, a, b] = &self.state;
        mean(
            from_fn(|rate| (a[rate] * a[rate] + b[rate] * b[rate]).sqrt()),
            weights,
        )
    }

    /// The pitch that it expects now, and the standard deviation of that.
    pub fn expected(&self, weights: &EachRate) -> (f32, f32) {
        let ([c, a, _], [cc, ca, _, aa, ..]) = (&self.state, &self.covariance);
        let variances = from_fn(|rate| cc[rate] + 2.0 * ca[rate] + aa[rate]);
        (
            mean(from_fn(|rate| c[rate] + a[rate]), weights),
            mean(variances, weights).max(0.0).sqrt(),
        )
    }
}

fn mean(values: EachRate, weights: &EachRate) -> f32 {
    values
        .iter()
        .zip(weights)
        .map(|(value, weight)| value * weight)
        .sum()
}
