//! The analysis of an offline stream, with each of its steps on a thread of its own.
//!
//! It runs the same steps on the same samples as `Analyser`, so its frames are the same to the bit.
//! They are made ahead of the later stages, so their needs must be known from the start.

use super::frame::AnalysisFrame;
use super::framer::{FrameInput, Framer};
use super::needs::Needs;
use super::note_finder::NoteFinder;
use super::regions::RegionFinder;
use super::spectra::Spectra;
use crate::plan::Plan;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::Builder;

/// Frames pass between threads this many at a time, since waking one takes as long as a frame.
const BATCH_FRAMES: usize = 8;
/// Larger frames go in smaller batches, to hold the memory down.
const BATCH_PHASORS: usize = 120_000;
const TRANSFORM_THREADS: usize = 2;
/// One for each thread and the caller, and some to wait between them.
const BATCHES: usize = TRANSFORM_THREADS + 6;

struct FrameWork {
    input: FrameInput,
    spectra: Spectra,
    analysis: AnalysisFrame,
}

type Batch = Vec<FrameWork>;

/// Its threads end when it is dropped.
pub struct ParallelAnalyser {
    /// `None` once the input has ended. Silence follows.
    input: Option<Sender<Vec<Vec<f32>>>>,
    finished: Receiver<Batch>,
    used: Sender<Batch>,
    batch: Batch,
    frames_taken: usize,
}

impl ParallelAnalyser {
    /// Fails if a thread cannot be started.
    pub fn new(
        plan: &Plan,
        channels: usize,
        max_bins: usize,
        needs: Needs,
    ) -> std::io::Result<Self> {
        let (used, empty) = channel::<Batch>();
        let work = || FrameWork {
            input: FrameInput::new(plan, channels),
            spectra: Spectra::new(plan, channels),
            analysis: AnalysisFrame::new(plan, channels, max_bins),
        };
        let mut regions = RegionFinder::new(plan, &work().spectra, channels);
        let batch_frames = (BATCH_PHASORS / (max_bins * channels)).clamp(1, BATCH_FRAMES);
        for _ in 0..BATCHES {
            let _ = used.send(Vec::from_iter((0..batch_frames).map(|_| work())));
        }

        let (mut to_transform, mut transformed) = (Vec::new(), Vec::new());
        for _ in 0..TRANSFORM_THREADS {
            let (sender, framed) = channel();
            to_transform.push(sender);
            transformed.push(spawn_step(vec![framed], |work| {
                work.spectra.transform(&work.input)
            })?);
        }
        let mut notes = NoteFinder::new(plan);
        let finished = spawn_step(transformed, move |work| {
            regions.find(&mut work.spectra, &mut work.analysis);
            notes.find(&mut work.analysis, needs.notes);
        })?;

        let (input, blocks) = channel();
        let mut stream = StreamFramer {
            plan: plan.clone(),
            needs,
            blocks,
            block: vec![Vec::new(); channels],
            read_samples: 0,
            framer: Framer::new(plan, channels),
            has_started: false,
        };
        Builder::new().spawn(move || {
            for (mut batch, sender) in empty.into_iter().zip(to_transform.iter().cycle()) {
                batch
                    .iter_mut()
                    .for_each(|work| stream.cut(&mut work.input));
                let _ = sender.send(batch);
            }
        })?;
        Ok(Self {
            input: Some(input),
            finished,
            used,
            batch: Vec::new(),
            frames_taken: 0,
        })
    }

    /// How far the input must be given ahead of the frames that are taken, to keep all threads busy.
    pub fn lead_samples(plan: &Plan) -> usize {
        BATCHES * BATCH_FRAMES * plan.hop_samples
    }

    /// A vector of finite samples for each channel.
    pub fn push(&mut self, block: Vec<Vec<f32>>) {
        if let Some(input) = &self.input {
            let _ = input.send(block);
        }
    }

    pub fn end_input(&mut self) {
        self.input = None;
    }

    /// Waits for the next frame, and puts it in `analysis`.
    pub fn take_frame(&mut self, analysis: &mut AnalysisFrame) {
        if self.frames_taken == self.batch.len() {
            let next = self
                .finished
                .recv()
                .expect("an analysis thread has panicked");
            let used = std::mem::replace(&mut self.batch, next);
            if !used.is_empty() {
                let _ = self.used.send(used);
            }
            self.frames_taken = 0;
        }
        let work = &mut self.batch[self.frames_taken];
        self.frames_taken += 1;
        std::mem::swap(analysis, &mut work.analysis);
    }
}

/// Takes a batch from each of `sources` in turn, which keeps them in order.
fn spawn_step(
    sources: Vec<Receiver<Batch>>,
    mut step: impl FnMut(&mut FrameWork) + Send + 'static,
) -> std::io::Result<Receiver<Batch>> {
    let (sender, finished) = channel();
    Builder::new().spawn(move || {
        for mut batch in sources.iter().cycle().map_while(|it| it.recv().ok()) {
            batch.iter_mut().for_each(&mut step);
            let _ = sender.send(batch);
        }
    })?;
    Ok(finished)
}

/// Feeds the framer as a stream's schedule does.
struct StreamFramer {
    plan: Plan,
    needs: Needs,
    blocks: Receiver<Vec<Vec<f32>>>,
    block: Vec<Vec<f32>>,
    read_samples: usize,
    framer: Framer,
    has_started: bool,
}

impl StreamFramer {
    fn cut(&mut self, frame: &mut FrameInput) {
        let hop_samples = self.plan.hop_samples;
        if std::mem::replace(&mut self.has_started, true) {
            let early_samples = self.plan.early_forecast_samples();
            if let Some(samples) = early_samples {
                self.read(samples);
                self.framer.forecast_early();
            }
            self.read(hop_samples - early_samples.unwrap_or(0));
        }
        self.framer.cut(self.needs, frame);
    }

    fn read(&mut self, mut samples: usize) {
        while samples > 0 {
            if self.read_samples == self.block[0].len() {
                let silence = |_| vec![vec![0.0; samples]; self.block.len()];
                (self.block, self.read_samples) = (self.blocks.recv().unwrap_or_else(silence), 0);
            }
            let run = samples.min(self.block[0].len() - self.read_samples);
            for (channel, block) in self.block.iter().enumerate() {
                self.framer
                    .push(channel, &block[self.read_samples..][..run]);
            }
            (self.read_samples, samples) = (self.read_samples + run, samples - run);
        }
    }
}
