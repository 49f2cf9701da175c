//! Joins rendered blocks into a stream: each bus's blocks by a crossfade, and then the buses, each at
//! its own delay.

mod crossfade;
mod leveller;
mod ring;
mod stream;

use crossfade::FadeCurves;
use leveller::{Leveller, ramp, square};
use ring::{DelayRing, add_to};
use sinebank_bank::{BusRoute, Expansion, FrameLayout, MAX_BUSES};
use sinebank_dsp::Plan;
use sinebank_dsp::expansion::LONGEST_DELAY_MS;
use sinebank_math::peak;
use std::collections::VecDeque;
use stream::{BusStream, MOST_STRETCHED_HOPS};

/// What a frame's blocks need once they have been rendered.
#[derive(Clone, Copy, Default)]
struct Routing {
    onset_age_samples: Option<usize>,
    ceiling: Option<f32>,
    is_levelled: bool,
    /// 0 for a frame without an expansion.
    bus_count: usize,
    routes: [BusRoute; MAX_BUSES],
}

pub(super) struct Overlap {
    curves: FadeCurves,
    /// One for each frame that is being rendered.
    routings: VecDeque<Routing>,
    delay_frames: usize,
    /// A frame's blocks, turned down to its ceiling.
    limited: Vec<f32>,
    /// The blocks of frames without an expansion, which have no delay.
    direct: BusStream,
    /// Those that sound come first. There are enough for all buses to give way to new ones at once.
    buses: Vec<BusStream>,
    sounding_buses: usize,
    /// The buses' sum, the sum of their squares, and the sum of those that feed back.
    sound: DelayRing,
    powers: DelayRing,
    returns: DelayRing,
    leveller: Leveller,
    is_levelled: bool,
    had_feedback: bool,
    /// One bus's hop at its delay, for each channel.
    delayed: Vec<Vec<f32>>,
    /// The present hop of each ring, for each channel in turn.
    sound_hop: Vec<f32>,
    powers_hop: Vec<f32>,
    returns_hop: Vec<f32>,
    hop_samples: usize,
    latency_samples: usize,
    read_samples: usize,
}

impl Overlap {
    pub fn new(plan: &Plan, layout: &FrameLayout, delay_frames: usize) -> Self {
        let (channels, hop_samples) = (layout.channels, plan.hop_samples);
        let stretched_samples = MOST_STRETCHED_HOPS * hop_samples;
        let ring_samples = plan.samples(LONGEST_DELAY_MS / 1000.0) + 1 + stretched_samples;
        let ring = || DelayRing::new(channels, ring_samples);
        let hops = || vec![0.0; channels * hop_samples];
        let stream = || BusStream::new(channels, hop_samples);
        Self {
            curves: FadeCurves::new(plan),
            routings: VecDeque::with_capacity(delay_frames + 1),
            delay_frames,
            limited: vec![0.0; layout.max_samples()],
            direct: stream(),
            buses: std::iter::repeat_with(stream).take(2 * MAX_BUSES).collect(),
            sounding_buses: 0,
            sound: ring(),
            powers: ring(),
            returns: ring(),
            leveller: Leveller::new(plan, channels),
            is_levelled: false,
            had_feedback: false,
            delayed: vec![vec![0.0; stretched_samples]; channels],
            sound_hop: hops(),
            powers_hop: hops(),
            returns_hop: hops(),
            hop_samples,
            latency_samples: plan.latency_samples() + delay_frames * hop_samples,
            read_samples: 0,
        }
    }

    /// `first_add_samples` is how much is read before the first block comes.
    pub fn reset(&mut self, first_add_samples: usize) {
        self.routings.clear();
        self.routings.resize(self.delay_frames, Routing::default());
        self.direct.restart(BusRoute::default());
        (self.sounding_buses, self.had_feedback) = (0, true);
        for ring in [&mut self.sound, &mut self.powers, &mut self.returns] {
            ring.clear();
        }
        self.leveller.reset();
        self.sound_hop.fill(0.0);
        self.returns_hop.fill(0.0);
        self.read_samples = self.hop_samples - first_add_samples;
    }

    /// How long the delayed sound that it already holds will last.
    pub fn pending_samples(&self) -> usize {
        self.hop_samples + self.sound.pending_samples()
    }

    /// Takes note of the frame that is about to be submitted.
    pub fn expect(
        &mut self,
        onset_age_samples: Option<usize>,
        ceiling: Option<f32>,
        expansion: &Expansion,
    ) {
        let route = |bus: usize| expansion.buses.get(bus).map(|bus| bus.route);
        self.routings.push_back(Routing {
            onset_age_samples,
            ceiling,
            is_levelled: expansion.is_levelled,
            bus_count: expansion.buses.len(),
            routes: std::array::from_fn(|bus| route(bus).unwrap_or_default()),
        });
    }

    /// Moves on by one hop, given the blocks of the frame just collected. Without `has_feedback`,
    /// buses are not resampled for `unread_feedback`.
    pub fn add(&mut self, blocks: Option<&[f32]>, has_feedback: bool) {
        let routing = self.routings.pop_front().unwrap_or_default();
        let blocks = blocks.map(|blocks| limit(blocks, routing.ceiling, &mut self.limited));
        let fade = self.curves.towards(routing.onset_age_samples);
        let direct = blocks.filter(|_| routing.bus_count == 0);
        (self.direct).join(fade, direct.map(|block| (BusRoute::default(), block)));
        let blocks = (blocks.unwrap_or(&[])).chunks_exact(2 * self.sound_hop.len());
        let routes = routing.routes[..routing.bus_count].iter().copied();
        let buses = routes.zip(blocks);
        let (kept, ended) = join_buses(&mut self.buses, self.sounding_buses, fade, buses);
        (0..kept + ended).for_each(|bus| self.place_bus(bus, has_feedback));
        (self.sounding_buses, self.had_feedback) = (kept, has_feedback);
        if kept > 0 {
            self.is_levelled = routing.is_levelled;
        }

        let (hop, has_buses) = (self.hop_samples, !self.sound.is_empty());
        self.sound.take(hop, &mut self.sound_hop);
        self.returns.take(hop, &mut self.returns_hop);
        if has_buses {
            self.powers.take(hop, &mut self.powers_hop);
            (self.leveller).level(&mut self.sound_hop, &self.powers_hop, self.is_levelled);
        } else {
            self.leveller.reset();
        }
        let hops =
            (self.sound_hop.chunks_exact_mut(hop)).zip(self.returns_hop.chunks_exact_mut(hop));
        for (channel, (sound, returns)) in hops.enumerate() {
            add_to(sound, self.direct.finished(channel));
            add_to(returns, self.direct.finished(channel));
        }
        self.read_samples = 0;
    }

    /// Adds a bus's finished hop to the rings.
    fn place_bus(&mut self, bus: usize, has_feedback: bool) {
        let add = |ring: &mut DelayRing, delayed: &[Vec<f32>], covered: &std::ops::Range<usize>| {
            for (channel, samples) in delayed.iter().enumerate() {
                ring.add(channel, covered.start, &samples[..covered.len()]);
            }
        };
        let (bus, delayed) = (&self.buses[bus], &mut self.delayed);
        let covered = bus.delay(0, delayed);
        add(&mut self.sound, delayed, &covered);
        square(delayed, covered.len());
        add(&mut self.powers, delayed, &covered);

        let from = f32::from(bus.routes[0].feeds_back && self.had_feedback);
        let to = f32::from(bus.routes[1].feeds_back && has_feedback);
        if from + to > 0.0 {
            // The way round the loop adds one latency, so it comes off the delay.
            let covered = bus.delay(self.latency_samples, delayed);
            (delayed.iter_mut()).for_each(|samples| ramp(&mut samples[..covered.len()], from, to));
            add(&mut self.returns, delayed, &covered);
        }
    }

    pub fn unread(&self, channel: usize) -> &[f32] {
        &self.sound_hop[channel * self.hop_samples..][self.read_samples..self.hop_samples]
    }

    /// In step with `unread`: the voices that feed back, a latency sooner where their delay allows.
    pub fn unread_feedback(&self, channel: usize) -> &[f32] {
        &self.returns_hop[channel * self.hop_samples..][self.read_samples..self.hop_samples]
    }

    pub fn advance(&mut self, samples: usize) {
        self.read_samples += samples;
    }
}

/// Gives each block to its stream, or to a new one, and fades out the streams that get none. Leaves
/// those that go on first, and then those that have ended, and returns how many there are of each.
fn join_buses<'a>(
    streams: &mut [BusStream],
    mut sounding: usize,
    fade: &[f32],
    blocks: impl Iterator<Item = (BusRoute, &'a [f32])>,
) -> (usize, usize) {
    let mut kept = 0;
    for (route, block) in blocks {
        let own = (kept..sounding).find(|&stream| streams[stream].leads_to(route));
        streams.swap(kept, own.unwrap_or(sounding));
        if own.is_none() {
            streams[kept].restart(route);
            sounding += 1;
        }
        streams[kept].join(fade, Some((route, block)));
        kept += 1;
    }
    (streams[kept..sounding].iter_mut()).for_each(|stream| stream.join(fade, None));
    (kept, sounding - kept)
}

/// Turns down a frame that was rendered louder than its ceiling. The output is a crossfade between
/// frames, so it stays under the ceiling too, and the gain changes no faster than a hop.
fn limit<'a>(blocks: &'a [f32], ceiling: Option<f32>, limited: &'a mut [f32]) -> &'a [f32] {
    let gain = ceiling.map_or(1.0, |ceiling| ceiling / peak(blocks));
    if gain < 1.0 {
        (limited.iter_mut().zip(blocks)).for_each(|(out, sample)| *out = gain * sample);
        return &limited[..blocks.len()];
    }
    blocks
}
