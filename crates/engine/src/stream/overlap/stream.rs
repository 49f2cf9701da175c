//! One bus's blocks, joined into a stream and read at a delay that may glide.

use multiversion::multiversion;
use sinebank_bank::BusRoute;

/// The interpolation is Lagrange's, through six points: this many before its place, and the rest
/// after.
const POINTS_BEFORE: usize = 2;
const POINTS: usize = 6;
/// One more than it needs, for rounding.
const HISTORY_SAMPLES: usize = POINTS_BEFORE + 1;
/// A delay that changes faster than this, in samples a sample, has jumped and does not glide.
const GLIDES: std::ops::Range<f64> = -0.75..1.5;
/// So a hop is stretched to fewer than this many.
pub const MOST_STRETCHED_HOPS: usize = 3;

pub struct BusStream {
    /// For each channel in turn: the end of the hop before, the finished hop, and the last frame's
    /// later half. That is close to the next hop's start, so the interpolation can look ahead in it.
    samples: Vec<f32>,
    hop_samples: usize,
    /// At the start and the end of the finished hop.
    pub routes: [BusRoute; 2],
}

impl BusStream {
    pub fn new(channels: usize, hop_samples: usize) -> Self {
        Self {
            samples: vec![0.0; channels * (HISTORY_SAMPLES + 2 * hop_samples)],
            hop_samples,
            routes: Default::default(),
        }
    }

    pub fn restart(&mut self, route: BusRoute) {
        self.samples.fill(0.0);
        self.routes = [route; 2];
    }

    pub fn leads_to(&self, route: BusRoute) -> bool {
        let last = self.routes[1];
        let slope = (route.delay_samples - last.delay_samples) / self.hop_samples as f64;
        last.id == route.id && GLIDES.contains(&slope)
    }

    /// Finishes a hop with the next block, or without one fades out.
    pub fn join(&mut self, fade: &[f32], next: Option<(BusRoute, &[f32])>) {
        let hop = self.hop_samples;
        let last = self.routes[1];
        self.routes = [last, next.map_or(last, |(route, _)| route)];
        let channels = self.samples.chunks_exact_mut(HISTORY_SAMPLES + 2 * hop);
        for (channel, samples) in channels.enumerate() {
            samples.copy_within(hop..hop + HISTORY_SAMPLES, 0);
            let (finished, held) = samples[HISTORY_SAMPLES..].split_at_mut(hop);
            if let Some((_, block)) = next {
                let (earlier, later) = block[channel * 2 * hop..][..2 * hop].split_at(hop);
                crossfade(finished, held, earlier, fade);
                held.copy_from_slice(later);
            } else {
                let outputs = finished.iter_mut().zip(&*held).zip(fade);
                outputs.for_each(|((out, held), fade)| *out = held - fade * held);
                held.fill(0.0);
            }
        }
    }

    fn channel(&self, channel: usize) -> &[f32] {
        let length = HISTORY_SAMPLES + 2 * self.hop_samples;
        &self.samples[channel * length..][..length]
    }

    pub fn finished(&self, channel: usize) -> &[f32] {
        &self.channel(channel)[HISTORY_SAMPLES..][..self.hop_samples]
    }

    /// Resamples the finished hop to where its delays, less `lead_samples`, put it. Each channel
    /// goes to the start of its part of `delayed`. Returns the samples that it covers, counted from
    /// the start of the hop.
    pub fn delay(&self, lead_samples: usize, delayed: &mut [Vec<f32>]) -> std::ops::Range<usize> {
        let [from, to] =
            (self.routes).map(|route| (route.delay_samples - lead_samples as f64).max(0.0));
        let hop = self.hop_samples as f64;
        let covered = from.ceil() as usize..self.hop_samples + to.ceil() as usize;
        let rate = hop / (hop + to - from);
        for (channel, delayed) in delayed.iter_mut().enumerate() {
            let delayed = &mut delayed[..covered.len()];
            if from == to && from.fract() == 0.0 {
                delayed.copy_from_slice(self.finished(channel));
            } else {
                let offset = (from.ceil() - from) * rate;
                resample(self.channel(channel), offset, rate - 1.0, delayed);
            }
        }
        covered
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn crossfade(outputs: &mut [f32], from: &[f32], to: &[f32], fade: &[f32]) {
    for (((output, from), to), fade) in outputs.iter_mut().zip(from).zip(to).zip(fade) {
        *output = from + fade * (to - from);
    }
}

/// Output `n` is the hop at `n + offset + n * slope`. Between two changes of the whole part of that
/// the points are neighbours in memory, so each such run vectorises.
#[multiversion(targets("x86_64+avx2+fma"))]
fn resample(samples: &[f32], offset: f64, slope: f64, outputs: &mut [f32]) {
    let mut done = 0;
    while done < outputs.len() {
        let lead = offset + done as f64 * slope;
        let fraction = lead - lead.floor();
        let room = if slope > 0.0 {
            1.0 - fraction
        } else {
            fraction
        };
        let count = ((room / slope.abs()).ceil() as usize).clamp(1, outputs.len() - done);
        let first =
            (done as f64 + lead.floor() + (HISTORY_SAMPLES - POINTS_BEFORE) as f64) as usize;
        let points: [&[f32]; POINTS] =
            std::array::from_fn(|point| &samples[first + point..][..count]);
        let outputs = &mut outputs[done..][..count];
        for n in 0..count {
            let x = fraction as f32 + n as i32 as f32 * slope as f32;
            outputs[n] = lagrange(points.map(|points| points[n]), x);
        }
        done += count;
    }
}

/// Everett's form: the polynomial through points at −2 to 3, at `x`.
#[inline(always)]
fn lagrange([a, b, c, d, e, f]: [f32; POINTS], x: f32) -> f32 {
    let second = [a - b - b + c, b - c - c + d, c - d - d + e, d - e - e + f];
    let side = |x: f32, value: f32, [before, at, after]: [f32; 3]| {
        let fourth = before - at - at + after;
        x * (value + (x * x - 1.0) * (at * (1.0 / 6.0) + (x * x - 4.0) * (fourth * (1.0 / 120.0))))
    };
    side(1.0 - x, c, [second[0], second[1], second[2]])
        + side(x, d, [second[1], second[2], second[3]])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gliding_delay_reads_each_sample_where_it_should() {
        const HOP: usize = 64;
        let wave = |time: f64| (0.3 * time).sin();
        let delays = [7.0, 7.0, 7.25, 40.0, 100.5, 60.0, 59.9, 59.9, 20.0];
        let (mut stream, mut delayed) = (BusStream::new(1, HOP), [vec![0.0; 3 * HOP]]);
        let mut end = 7;
        for (hop, delay_samples) in delays.into_iter().enumerate() {
            let route = BusRoute {
                delay_samples,
                ..BusRoute::default()
            };
            if hop == 0 {
                stream.restart(route);
            }
            assert!(stream.leads_to(route));
            let block = Vec::from_iter((0..2 * HOP).map(|n| wave((hop * HOP + n) as f64) as f32));
            stream.join(&[1.0; HOP], Some((route, &block)));
            let covered = stream.delay(0, &mut delayed);
            assert_eq!(
                hop * HOP + covered.start,
                std::mem::replace(&mut end, hop * HOP + covered.end)
            );
            let from = stream.routes[0].delay_samples;
            for (place, &sample) in covered.zip(&delayed[0]) {
                let time = (place as f64 - from) * HOP as f64 / (HOP as f64 + delay_samples - from);
                assert!(
                    (f64::from(sample) - wave((hop * HOP) as f64 + time)).abs() < 1e-5,
                    "{hop} {place}"
                );
            }
        }
    }
}
