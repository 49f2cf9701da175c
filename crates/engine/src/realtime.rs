//! The driver for an audio thread. It spreads each frame's work over the hop, may shed oscillators
//! to stay in time, and shows an editor what it plays.

use crate::controls::{Control, Controls, Mode};
use crate::display::DisplayTap;
use crate::format::{SetupError, StreamFormat};
use crate::links::Links;
use crate::midi_out::{MidiOutTap, sent_notes};
use crate::renderer::{DeviceChoice, HostPace, Pacing, auto_means_cpu};
use crate::song::{Bar, HostPosition, NoteFrame, SongTap};
use crate::stream::{
    Analysers, FrameStep, Stream, Transport, expansion_settings, plan_for, sanitise,
};
use sinebank_dsp::Analyser;
use sinebank_dsp::analysis::Need;
use sinebank_dsp::midi::NoteEvent;
use sinebank_math::{MAX_CHANNELS, peak};
use std::cell::LazyCell;
use std::ops::Range;
use std::time::Instant;

/// A streaming pitch shifter.
///
/// Only making and dropping one allocates or waits; every other method is fit for an audio thread.
pub struct Shifter {
    analysers: Analysers,
    stream: Stream,
    display: DisplayTap,
    song: SongTap,
    midi_out: MidiOutTap,
    host_pace: HostPace,
    /// The controls at set-up, of which those that are not automatable cannot change.
    built_with: Controls,
}

impl Shifter {
    /// Makes a shifter for playback. The device starts in the background, with the CPU rendering
    /// until it is ready and whenever it is late.
    pub fn new(
        format: StreamFormat,
        controls: &Controls,
        device: DeviceChoice,
    ) -> Result<Self, SetupError> {
        Self::linked(
            format,
            controls,
            Pacing::RealTime,
            &Links::to_device(device),
        )
    }

    /// Applies from the next input sample, except `mode`, `live-latency`, `window` and `link`, which
    /// need a new shifter. So does a `swarm` above 64 copies in all, if this one was made with 4 or fewer.
    pub fn set_controls(&mut self, controls: &Controls) {
        self.stream.set_controls(controls);
    }

    /// Replaces a block of input with output, a slice for each output channel. For mono into
    /// stereo, the input is in the first. A block with too few channels is left as it is.
    pub fn process(&mut self, channels: &mut [&mut [f32]]) {
        self.process_sending(channels, |_, _| ());
    }

    /// As [`process`](Self::process), and gives `send` each event of `midi-out` with its place in
    /// the block. After a [`reset`](Self::reset), the caller must end the notes that were sounding.
    pub fn process_sending(
        &mut self,
        channels: &mut [&mut [f32]],
        mut send: impl FnMut(usize, NoteEvent),
    ) {
        let Some(channels) = channels.get_mut(..self.stream.format.output_channels) else {
            return;
        };
        let block_samples = channels.iter().map(|it| it.len()).min().unwrap_or(0);
        let block_seconds = block_samples as f64 / f64::from(self.stream.format.sample_rate_hz);
        self.host_pace.begin_block(Instant::now(), block_seconds);
        let mut start = 0;
        while start < block_samples {
            let end = start + self.stream.begin_run(block_samples - start);
            std::iter::from_fn(|| self.midi_out.take_due()).for_each(|event| send(start, event));
            self.play(channels, start..end);
            self.stream.due_steps().for_each(|step| self.work(step));
            start = end;
        }
        self.host_pace.end_block(Instant::now());
    }

    /// Applies from the next input sample. Notes are heard only with a MIDI mode set.
    pub fn play_note(&mut self, event: NoteEvent) {
        self.stream.play_note(event);
    }

    /// How long after an input sample its output comes.
    pub fn latency_samples(&self) -> usize {
        self.stream.latency_samples
    }

    /// How long output can go on after the input falls silent; `None` while it is frozen.
    pub fn tail_samples(&self) -> Option<usize> {
        self.stream.tail_samples()
    }

    /// Forgets all buffered audio and held notes.
    pub fn reset(&mut self) {
        self.analysers.each(Analyser::reset);
        self.stream.reset();
        self.midi_out.reset();
        self.host_pace.reset(Instant::now());
    }

    fn play(&mut self, channels: &mut [&mut [f32]], run: Range<usize>) {
        let (inputs, is_watched) = (self.stream.format.input_channels, self.display.is_watched());
        let mut input_peaks = [0.0; MAX_CHANNELS];
        for (samples, input_peak) in channels[..inputs].iter_mut().zip(&mut input_peaks) {
            let samples = &mut samples[run.clone()];
            (samples.iter_mut()).for_each(|sample| *sample = sanitise(*sample));
            *input_peak = if is_watched { peak(samples) } else { 0.0 };
        }
        let analyse = |channel, samples: &[f32]| self.analysers.push(channel, samples);
        self.stream.play(channels, run.clone(), analyse);
        for (channel, samples) in channels.iter().enumerate().filter(|_| is_watched) {
            let output_peak = peak(&samples[run.clone()]);
            (self.display).show_peaks(channel, input_peaks[channel % inputs], output_peak);
        }
    }

    fn work(&mut self, step: FrameStep) {
        let stream = &mut self.stream;
        match step {
            FrameStep::Begin => {
                stream.begin_frame(None);
                let is_kept = self.song.begin_frame(stream.song_seconds());
                let needs = &mut stream.groups[0].needs;
                let need = match self.display.begin_frame(needs) {
                    true => Need::ToShow,
                    false if is_kept => Need::ToKeep,
                    false => Need::No,
                };
                (needs.fundamental, needs.notes) =
                    (needs.fundamental.max(need), needs.notes.max(need));
                self.midi_out.begin_frame(stream);
                self.analysers.begin_frame(&stream.groups);
            }
            FrameStep::Transform => self.analysers.each(Analyser::transform),
            FrameStep::Effects => {
                self.analysers.finish_frame(&mut stream.groups);
                let tuning = stream.frame_settings.synthesis.voices.tuning;
                let (analysis, rate_hz) = (&stream.groups[0].analysis, stream.plan.sample_rate_hz);
                let notes = LazyCell::new(|| NoteFrame::new(analysis, rate_hz, tuning));
                self.song
                    .hear(analysis.onset_age_samples.is_some(), || *notes);
                self.display.show_notes(stream.song_seconds(), || *notes);
                self.midi_out.hear_frame(stream);
                stream.apply_effects();
            }
            FrameStep::Render => {
                let tuning = stream.frame_settings.synthesis.voices.tuning;
                let may_shed = stream.controls.is_on(Control::SHED) && self.host_pace.is_playback();
                stream.render_frame(may_shed, |stages, frame| {
                    self.display.show_frame(stages, frame, tuning)
                });
            }
            FrameStep::Forecast => self.analysers.each(Analyser::forecast_early),
        }
    }
}

#[doc(hidden)]
impl Shifter {
    pub fn linked(
        format: StreamFormat,
        controls: &Controls,
        pacing: Pacing,
        links: &Links,
    ) -> Result<Self, SetupError> {
        format.check()?;
        let plan = plan_for(format.sample_rate_hz, controls);
        let stream = Stream::new(plan, format, controls, pacing, links);
        Ok(Self {
            analysers: Analysers::new(&stream.plan, &stream.groups),
            display: DisplayTap::new(&links.display, &stream.layout, &stream.plan),
            song: SongTap::new(&links.song),
            midi_out: MidiOutTap::new(&stream),
            host_pace: HostPace::default(),
            built_with: *controls,
            stream,
        })
    }

    /// Sets the place in the song, from the next input sample.
    pub fn set_transport(&mut self, transport: Transport) {
        self.stream.set_transport(transport);
    }

    /// For the roll's playhead and bars.
    pub fn show_position(&mut self, position: HostPosition, bar: Option<Bar>) {
        self.song.set_position(position, bar);
    }

    /// Whether `mode`, `live-latency`, `window`, `link`, `swarm` or the device now call for a new shifter.
    pub fn is_outdated(&self) -> bool {
        let [wanted, built] = [&self.stream.controls, &self.built_with];
        let changed = |control| wanted.get(control) != built.get(control);
        let has_outgrown = changed(Control::SWARM)
            && (expansion_settings(wanted).max_copies() > expansion_settings(built).max_copies()
                || auto_means_cpu(wanted) != auto_means_cpu(built));
        [Control::MODE, Control::WINDOW, Control::LINK]
            .into_iter()
            .any(changed)
            || (changed(Control::LIVE_LATENCY) && built.mode() == Mode::Live)
            || has_outgrown
            || self.stream.groups[0].renderer.is_outdated()
    }

    /// Whether the notes that are heard take the place of incoming MIDI.
    pub fn sends_notes(&self) -> bool {
        sent_notes(&self.stream.controls).is_some()
    }

    /// Forgets the notes that it has sent, and starts none from the sound that it has been given.
    pub fn interrupt_sent_notes(&mut self) {
        self.midi_out.interrupt();
    }

    pub fn host_pace(&mut self) -> &mut HostPace {
        &mut self.host_pace
    }

    pub fn hop_samples(&self) -> usize {
        self.stream.plan.hop_samples
    }
}
