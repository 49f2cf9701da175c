//! What the editor draws, handed over without disturbing the audio thread.
//!
//! The audio thread makes a picture only when the editor has taken the last one, so its work is
//! bounded by the editor's frame rate, and is none when no editor is open.

mod kernel_pitch;
mod picture;

pub use picture::{ENVELOPE_STEP, PICTURE_COLUMNS, Picture, VOICE_SLOTS, column_hz, hz_column};

use crate::song::NoteFrame;
use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;
use picture::PartialPlotter;
use sinebank_bank::{Frame, FrameLayout};
use sinebank_dsp::pitch::{PitchMonitor, PitchReading, Tuning};
use sinebank_dsp::{AnalysisFrame, Effects, Needs, Plan, Synthesiser};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};

/// Pitch readings are sent no closer together than this.
const PITCH_STEP_SECONDS: f32 = 0.005;
/// Over a second's worth. If the editor falls further behind, readings are dropped.
const PITCH_QUEUE_LENGTH: usize = 256;

#[derive(Clone, Copy, Debug, Default)]
pub struct PitchStep {
    /// Since the step before.
    pub seconds: f32,
    /// While the host plays.
    pub song_seconds: Option<f64>,
    pub notes: NoteFrame,
    pub reading: PitchReading,
}

struct PitchQueue(Sender<PitchStep>, Receiver<PitchStep>);

impl Default for PitchQueue {
    fn default() -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(PITCH_QUEUE_LENGTH);
        Self(sender, receiver)
    }
}

/// The largest magnitudes since they were last taken, for the even and the odd channels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PeakLevels {
    pub input: [f32; 2],
    pub output: [f32; 2],
    /// Whether any samples went through, silent or not.
    pub has_played: bool,
}

#[derive(Default)]
struct DisplayChannel {
    watchers: AtomicUsize,
    /// Never locked by the audio thread.
    pictures: Mutex<Option<triple_buffer::Output<Picture>>>,
    /// Float bits. For floats that are not negative, they sort as the floats do.
    input_peaks: [AtomicU32; 2],
    output_peaks: [AtomicU32; 2],
    has_played: AtomicBool,
    /// Nobody waits on it, so sending takes no lock.
    pitches: PitchQueue,
}

/// Joins an editor to whichever shifter is playing. It outlives each `DisplayTap`.
#[derive(Clone, Default)]
pub struct DisplayLink(Arc<DisplayChannel>);

impl DisplayLink {
    /// The shifter reports for as long as the result lives.
    pub fn watch(&self) -> DisplayWatch {
        let watch = DisplayWatch(self.0.clone());
        // What the last editor left behind is stale.
        watch.take_picture(|_| ());
        watch.take_peaks();
        watch.take_pitches().for_each(drop);
        self.0.watchers.fetch_add(1, Relaxed);
        watch
    }

    pub fn is_watched(&self) -> bool {
        self.0.watchers.load(Relaxed) > 0
    }
}

/// The editor's end.
pub struct DisplayWatch(Arc<DisplayChannel>);

impl DisplayWatch {
    /// Reads the new picture, if there is one, and so asks for the next.
    pub fn take_picture<T>(&self, read: impl FnOnce(&Picture) -> T) -> Option<T> {
        let mut pictures = self.0.pictures.lock();
        let pictures = pictures.as_mut()?;
        pictures.update().then(|| read(pictures.output_buffer()))
    }

    /// Those since the last call.
    pub fn take_pitches(&self) -> impl Iterator<Item = PitchStep> {
        self.0.pitches.1.try_iter()
    }

    pub fn take_peaks(&self) -> PeakLevels {
        let take = |peak: &AtomicU32| f32::from_bits(peak.swap(0, Relaxed));
        PeakLevels {
            input: self.0.input_peaks.each_ref().map(take),
            output: self.0.output_peaks.each_ref().map(take),
            has_played: self.0.has_played.swap(false, Relaxed),
        }
    }
}

impl Drop for DisplayWatch {
    fn drop(&mut self) {
        self.0.watchers.fetch_sub(1, Relaxed);
    }
}

/// The audio thread's end.
pub(super) struct DisplayTap {
    link: DisplayLink,
    pictures: triple_buffer::Input<Picture>,
    plotter: PartialPlotter,
    monitor: PitchMonitor,
    /// What the editor asked of the frame under way.
    wants_pitch: bool,
    wants_picture: bool,
    hop_seconds: f32,
    /// The one being gathered.
    pitch_step: PitchStep,
}

impl DisplayTap {
    pub fn new(link: &DisplayLink, layout: &FrameLayout, plan: &Plan) -> Self {
        let (pictures, output) = triple_buffer::triple_buffer(&Picture::default());
        *link.0.pictures.lock() = Some(output);
        Self {
            link: link.clone(),
            pictures,
            plotter: PartialPlotter::new(layout, plan.sample_rate_hz as u32),
            monitor: PitchMonitor::new(plan),
            wants_pitch: false,
            wants_picture: false,
            hop_seconds: plan.hop_seconds(),
            pitch_step: PitchStep::default(),
        }
    }

    /// Whether an editor is open.
    pub fn is_watched(&self) -> bool {
        self.link.is_watched()
    }

    /// Adds what an open editor shows to the needs of the next frame, but for its notes. Returns
    /// whether it shows those.
    pub fn begin_frame(&mut self, needs: &mut Needs) -> bool {
        self.wants_pitch = self.is_watched();
        self.wants_picture = self.wants_pitch && self.pictures.consumed();
        needs.envelope |= self.wants_picture;
        self.wants_pitch
    }

    /// The input's, before the effects.
    pub fn show_notes(&mut self, song_seconds: Option<f64>, notes: impl FnOnce() -> NoteFrame) {
        if self.wants_pitch {
            (self.pitch_step.song_seconds, self.pitch_step.notes) = (song_seconds, notes());
        }
    }

    /// Call it once the frame is filled.
    pub fn show_frame(
        &mut self,
        (analysis, effects, synthesiser): (&AnalysisFrame, &Effects, &Synthesiser),
        frame: &Frame,
        tuning: Tuning,
    ) {
        if self.wants_picture {
            let envelope = |frequency| synthesiser.envelope_amplitude(frequency);
            let picture = self.pictures.input_buffer_mut();
            (self.plotter).draw(frame, synthesiser.sounding_slots(), envelope, picture);
            self.pictures.publish();
        }
        if self.wants_pitch {
            let mut reading = self.monitor.read(analysis, tuning);
            synthesiser.add_to_reading(&mut reading);
            kernel_pitch::follow_kernel(&mut self.plotter.expander, frame, tuning, &mut reading);
            reading.is_freeze_waiting = effects.is_freeze_waiting();
            self.show_pitch(reading);
        }
    }

    fn show_pitch(&mut self, reading: PitchReading) {
        self.pitch_step.seconds += self.hop_seconds;
        if self.pitch_step.seconds >= PITCH_STEP_SECONDS {
            let step = std::mem::take(&mut self.pitch_step);
            _ = (self.link.0.pitches.0).try_send(PitchStep { reading, ..step });
        }
    }

    /// The largest magnitudes in a run of one channel's samples.
    pub fn show_peaks(&mut self, channel: usize, input: f32, output: f32) {
        let shared = &self.link.0;
        shared.has_played.store(true, Relaxed);
        for side in (0..2).filter(|&side| side == channel % 2 || self.plotter.is_mono()) {
            shared.input_peaks[side].fetch_max(input.to_bits(), Relaxed);
            shared.output_peaks[side].fetch_max(output.to_bits(), Relaxed);
        }
    }
}
