//! The driver for files. It runs the stream in the output's time, so every control works as it does
//! in real time, and takes the latency out.

use super::feed::StretchFeed;
use super::queue::Queue;
use super::time_map::TimeMap;
use crate::controls::{Control, Controls};
use crate::format::{STRETCHES, SetupError, StreamFormat};
use crate::links::Links;
use crate::renderer::{DeviceChoice, Pacing};
use crate::stream::{Analysers, FrameStep, Stream, plan_for, sanitise};
use sinebank_dsp::analysis::ParallelAnalyser;
use sinebank_dsp::{Analyser, Plan};
use sinebank_math::MAX_CHANNELS;

/// How the input reaches the stream and its analysis.
enum Route {
    Unstretched,
    /// Unstretched, and also ahead of time to the threads that analyse it.
    Parallel(Box<ParallelAnalyser>),
    /// Only to the analysis, at its own pace, so that one pass both stretches and shifts.
    Analysis(Box<StretchFeed>),
    /// Through a plain stretch, for the controls that need the input itself in the output's time.
    Series(Box<Stretcher>),
}

/// Shifts pitch and stretches time, with no latency to make up for. It allocates and waits, so it is
/// not for an audio thread.
pub struct Stretcher {
    analysers: Analysers,
    stream: Stream,
    map: TimeMap,
    route: Route,
    queue: Queue,
    input_samples: u64,
    /// Samples that the stream has played.
    position: u64,
    /// Where it stops, once the input has ended.
    end: Option<u64>,
}

impl Stretcher {
    /// `stretch` is the output's length over the input's, from 1/8 to 100.
    pub fn new(
        format: StreamFormat,
        controls: &Controls,
        stretch: f64,
        device: DeviceChoice,
    ) -> Result<Self, SetupError> {
        if !STRETCHES.contains(&stretch) {
            return Err(SetupError::Stretch(stretch.to_string()));
        }
        let map = TimeMap::constant(stretch);
        Self::linked(format, controls, &[], map, &Links::to_device(device))
    }

    /// Takes any amount of input, a slice for each channel, and appends the output that is ready.
    /// That can trail the input by a second and a half.
    ///
    /// # Panics
    /// If the counts of channels are not the format's, or the slices differ in length.
    pub fn process(&mut self, input: &[impl AsRef<[f32]>], output: &mut [Vec<f32>]) {
        self.push(input);
        self.advance(self.ready_samples(), output);
    }

    /// Appends the rest of the output. In all, it is the input's length times the stretch, rounded.
    pub fn finish(mut self, output: &mut [Vec<f32>]) {
        self.end_input();
        self.advance(self.ready_samples(), output);
    }
}

#[doc(hidden)]
impl Stretcher {
    /// `moving` are the controls that will change.
    pub fn linked(
        format: StreamFormat,
        controls: &Controls,
        moving: &[Control],
        map: TimeMap,
        links: &Links,
    ) -> Result<Self, SetupError> {
        format.check()?;
        let is_used = |it: &Control| moving.contains(it) || controls.get(*it) != it.spec().default;
        let mut plan = plan_for(format.sample_rate_hz, controls);
        let route = if map.is_identity() {
            Route::Unstretched
        } else if [Control::MIX, Control::BYPASS, Control::FEEDBACK]
            .iter()
            .any(is_used)
        {
            Route::Series(Box::new(Self::plain(format, controls, &map)?))
        } else {
            // With no deadline, `live-latency` has nothing to shorten.
            let window = controls.window_samples_at_48k();
            plan = Plan::new(controls.mode(), window, format.sample_rate_hz).for_stretch();
            Route::Analysis(Box::new(StretchFeed::new(
                &map,
                &plan,
                format.input_channels,
            )))
        };
        // Feedback that comes in later needs the short latency from the start.
        let mut at_most = *controls;
        if moving.contains(&Control::FEEDBACK) {
            at_most.set(Control::FEEDBACK, 100.0);
        }
        let mut stream = Stream::new(plan, format, &at_most, Pacing::Offline, links);
        stream.set_controls(controls);
        Ok(Self {
            analysers: Analysers::new(&stream.plan, &stream.groups),
            stream,
            map,
            route,
            queue: Queue::new(format.input_channels),
            input_samples: 0,
            position: 0,
            end: None,
        })
    }

    /// Keeps only the controls that choose the analysis.
    fn plain(format: StreamFormat, controls: &Controls, map: &TimeMap) -> Result<Self, SetupError> {
        let mut plain = Controls::default();
        for control in [Control::MODE, Control::WINDOW, Control::LINK] {
            plain.set(control, controls.get(control));
        }
        let format = StreamFormat {
            output_channels: format.input_channels,
            ..format
        };
        Self::linked(
            format,
            &plain,
            &[],
            map.clone(),
            &Links::to_device(DeviceChoice::Cpu),
        )
    }

    /// Spreads the analysis over several threads where the settings allow, with the same output. Call it
    /// before any input, and only if no control will change.
    pub fn use_threads(&mut self) {
        let (stream, plan) = (&self.stream, &self.stream.plan);
        if let (Route::Unstretched, [group]) = (&self.route, &stream.groups[..])
            && let Some(needs) = stream.lasting_needs()
            && let (channels, max_bins) = (group.analysis.channels, stream.layout.max_bins)
            && let Ok(threads) = ParallelAnalyser::new(plan, channels, max_bins, needs)
        {
            self.route = Route::Parallel(Box::new(threads));
        }
    }

    /// For controls and notes, which apply from `position` in the output.
    pub fn stream(&mut self) -> &mut Stream {
        &mut self.stream
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// How far the frames lag behind `position`.
    pub fn look_ahead_samples(&self) -> u64 {
        self.stream.plan.look_ahead_samples as u64
    }

    pub fn push(&mut self, input: &[impl AsRef<[f32]>]) {
        assert_eq!(
            input.len(),
            self.stream.format.input_channels,
            "input channels"
        );
        let samples = input[0].as_ref().len();
        assert!(
            input.iter().all(|it| it.as_ref().len() == samples),
            "input lengths"
        );
        self.input_samples += samples as u64;
        if let Route::Series(first) = &mut self.route {
            return first.push(input);
        }
        for (queued, channel) in self.queue.channels.iter_mut().zip(input) {
            queued.extend(channel.as_ref().iter().map(|&sample| sanitise(sample)));
        }
        let newest = (self.queue.channels.iter()).map(|it| &it[it.len() - samples..]);
        match &mut self.route {
            Route::Analysis(feed) => feed.scan(&Vec::from_iter(newest)),
            Route::Parallel(threads) => threads.push(newest.map(Vec::from).collect()),
            Route::Unstretched | Route::Series(_) => {}
        }
    }

    pub fn end_input(&mut self) {
        match &mut self.route {
            Route::Unstretched => {}
            Route::Parallel(threads) => threads.end_input(),
            Route::Analysis(feed) => feed.end(self.input_samples),
            Route::Series(first) => first.end_input(),
        }
        self.end = Some(self.map.output_samples(self.input_samples) + self.latency_samples());
    }

    /// Once the input has ended, lets the output go on for longer.
    pub fn extend(&mut self, samples: u64) {
        self.end = self.end.map(|end| end + samples);
    }

    /// How far it can advance on the input that it has.
    pub fn ready_samples(&self) -> u64 {
        let limit = self.end.unwrap_or_else(|| match &self.route {
            Route::Unstretched => self.input_samples,
            Route::Parallel(_) => {
                let lead_samples = ParallelAnalyser::lead_samples(&self.stream.plan);
                self.input_samples.saturating_sub(lead_samples as u64)
            }
            Route::Analysis(feed) => {
                (self.map).output_samples(self.input_samples.saturating_sub(feed.lead_samples))
            }
            Route::Series(first) => {
                (first.position + first.ready_samples()).saturating_sub(first.latency_samples())
            }
        });
        limit - self.position
    }

    /// Appends as much output, but for the latency at the start.
    pub fn advance(&mut self, samples: u64, output: &mut [Vec<f32>]) {
        assert_eq!(
            output.len(),
            self.stream.format.output_channels,
            "output channels"
        );
        let end = self.position + samples;
        while self.position < end {
            let run = self.stream.begin_run((end - self.position) as usize);
            self.play(run, output);
            self.stream.due_steps().for_each(|step| self.work(step));
        }
    }

    fn play(&mut self, samples: usize, output: &mut [Vec<f32>]) {
        let mut block: [&mut [f32]; MAX_CHANNELS] = Default::default();
        for (slice, channel) in block.iter_mut().zip(&mut *output) {
            let start = channel.len();
            channel.resize(start + samples, 0.0);
            *slice = &mut channel[start..];
        }
        if let Route::Series(first) = &mut self.route {
            while let lacking @ 1.. = samples.saturating_sub(self.queue.unread_samples())
                && let ready @ 1.. = first.ready_samples()
            {
                let start = self.queue.channels[0].len();
                first.advance(ready.min(lacking as u64), &mut self.queue.channels);
                let newest = self
                    .queue
                    .channels
                    .iter_mut()
                    .flat_map(|it| &mut it[start..]);
                newest.for_each(|sample| *sample = sanitise(*sample));
            }
        }
        if !matches!(self.route, Route::Analysis(_)) {
            (self.queue).read(samples, |channel, input| {
                block[channel].copy_from_slice(input)
            });
        }
        let block = &mut block[..self.stream.format.output_channels];
        self.stream.play(block, 0..samples, |channel, input| {
            if matches!(self.route, Route::Unstretched | Route::Series(_)) {
                self.analysers.push(channel, input);
            }
        });
        let early = (self.latency_samples().saturating_sub(self.position) as usize).min(samples);
        for channel in output {
            let start = channel.len() - samples;
            channel.drain(start..start + early);
        }
        self.position += samples as u64;
    }

    fn work(&mut self, step: FrameStep) {
        match step {
            FrameStep::Begin => {
                self.stream.begin_frame(Some(self.input_seconds()));
                self.analyse();
                self.stream.apply_effects();
            }
            // With no deadline, they need not wait for their turn.
            FrameStep::Transform | FrameStep::Effects => {}
            FrameStep::Render => self.stream.render_frame(false, |_, _| {}),
            FrameStep::Forecast => self.analysers.each(Analyser::forecast_early),
        }
    }

    fn analyse(&mut self) {
        let groups = &mut self.stream.groups;
        match &mut self.route {
            Route::Parallel(threads) => return threads.take_frame(&mut groups[0].analysis),
            Route::Analysis(feed) => {
                let push = |channel, samples: &[f32]| self.analysers.push(channel, samples);
                feed.feed(self.position, &mut self.queue, push);
            }
            Route::Unstretched | Route::Series(_) => {}
        }
        self.analysers.begin_frame(groups);
        self.analysers.each(Analyser::transform);
        self.analysers.finish_frame(groups);
    }

    /// Of the centre of the frame that begins now. In a loop, each cycle counts from zero.
    fn input_seconds(&self) -> f64 {
        let centre = self.position as f64 - self.look_ahead_samples() as f64;
        self.map.input_in_cycle_at(centre) / f64::from(self.stream.format.sample_rate_hz)
    }

    fn latency_samples(&self) -> u64 {
        self.stream.latency_samples as u64
    }
}
