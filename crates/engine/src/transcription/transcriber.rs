//! A whole recording's notes, key and tuning.

use super::point::STEP_SECONDS;
use super::{HeardNote, NoteAssembler, NoteSnapshot};
use crate::format::{SetupError, StreamFormat};
use crate::stream::sanitise;
use sinebank_dsp::analysis::Need;
use sinebank_dsp::pitch::{Key, Tuning};
use sinebank_dsp::{Analyser, AnalysisFrame, Mode, Needs, Plan};
use std::f64::consts::TAU;

const WINDOW: usize = 4096;
/// With less agreement than this among the notes, as in speech, A4 is taken to be standard.
const LEAST_TUNING_AGREEMENT: f64 = 0.3;

#[derive(Clone, Debug, PartialEq)]
pub struct Transcription {
    /// In order of their starts, with pitches against A4 = 440 Hz and with no contours.
    pub notes: Vec<HeardNote>,
    /// `None` with too few notes to tell.
    pub key: Option<Key>,
    /// The A4 that the notes are best in tune with, within 50 cents of 440 Hz.
    pub tuning: Tuning,
}

/// Takes a recording a block at a time, and keeps only its notes.
pub struct Transcriber {
    plan: Plan,
    analyser: Analyser,
    analysis: AnalysisFrame,
    assembler: NoteAssembler,
    notes: Vec<HeardNote>,
    position_samples: u64,
    clean: Vec<f32>,
}

impl Transcriber {
    pub fn new(sample_rate_hz: u32, channels: usize) -> Result<Self, SetupError> {
        StreamFormat::new(sample_rate_hz, channels, 1).check()?;
        let plan = plan(sample_rate_hz);
        Ok(Self {
            analyser: Analyser::new(&plan, channels),
            analysis: AnalysisFrame::new(&plan, channels, plan.max_bins()),
            assembler: NoteAssembler::default(),
            notes: Vec::new(),
            position_samples: 0,
            clean: Vec::new(),
            plan,
        })
    }

    /// Takes the next samples, as a slice for each channel.
    ///
    /// # Panics
    /// If there are too few slices or too many, or they differ in length.
    pub fn push(&mut self, channels: &[impl AsRef<[f32]>]) {
        let (hop, length) = (self.plan.hop_samples, channels[0].as_ref().len());
        assert_eq!(channels.len(), self.analysis.channels);
        assert!(channels.iter().all(|it| it.as_ref().len() == length));
        let mut start = 0;
        while start < length {
            let to_frame = hop - (self.position_samples % hop as u64) as usize;
            let end = length.min(start + to_frame);
            for (channel, samples) in channels.iter().enumerate() {
                self.clean.clear();
                (self.clean).extend(samples.as_ref()[start..end].iter().map(|&it| sanitise(it)));
                self.analyser.push(channel, &self.clean);
            }
            self.position_samples += (end - start) as u64;
            if end - start == to_frame {
                self.analyse_frame();
            }
            start = end;
        }
    }

    /// Ends the input.
    pub fn finish(mut self) -> Transcription {
        let length_seconds = self.seconds(self.position_samples as f64);
        let silence = vec![0.0; self.plan.look_ahead_samples + self.plan.hop_samples];
        self.push(&vec![silence; self.analysis.channels]);
        self.assembler.finish();
        self.keep_finished();
        let mut notes = self.notes;
        for note in &mut notes {
            note.start_seconds = note.start_seconds.max(0.0);
            note.end_seconds = note.end_seconds.min(length_seconds);
        }
        notes.retain(|note| note.seconds() > STEP_SECONDS);
        notes.sort_by(|a, b| {
            (a.start_seconds.total_cmp(&b.start_seconds)).then(a.pitch.total_cmp(&b.pitch))
        });
        let sharpness = sharpness_semitones(&notes);
        let mut class_seconds = [0.0; 12];
        for note in &notes {
            let class = ((note.pitch - sharpness).round() as i32).rem_euclid(12);
            class_seconds[class as usize] += note.seconds() as f32;
        }
        Transcription {
            notes,
            key: Key::of(class_seconds, None),
            tuning: Tuning {
                a4_hz: Tuning::STANDARD.a4_hz * (sharpness / 12.0).exp2(),
            },
        }
    }

    fn seconds(&self, samples: f64) -> f64 {
        samples / f64::from(self.plan.sample_rate_hz)
    }

    fn analyse_frame(&mut self) {
        // As for the roll, at the default settings.
        let needs = Needs {
            is_exact: true,
            fundamental: Need::ToShow,
            notes: Need::ToKeep,
            ..Needs::default()
        };
        self.analyser.analyse(needs, &mut self.analysis);
        let centre = self.position_samples as f64 - self.plan.look_ahead_samples as f64;
        let snapshot =
            NoteSnapshot::new(&self.analysis, self.plan.sample_rate_hz, Tuning::STANDARD);
        self.assembler.push(self.seconds(centre), &snapshot);
        self.keep_finished();
    }

    fn keep_finished(&mut self) {
        let finished = self.assembler.take_finished().into_iter();
        self.notes.extend(finished.map(|note| HeardNote {
            contour: Vec::new(),
            ..note
        }));
    }
}

/// Studio's main window alone, at the pace at which the assembler takes frames.
fn plan(sample_rate_hz: u32) -> Plan {
    let studio = Plan::new(Mode::Studio, WINDOW, sample_rate_hz);
    Plan {
        hop_samples: 2 * studio.hop_samples,
        look_ahead_samples: studio.look_ahead_samples + studio.hop_samples,
        window_samples: vec![studio.main_window_samples()],
        window_margins: vec![1.0],
        main_window: 0,
        ..studio
    }
}

/// The circular mean of how far the notes lie above their semitones, weighted by their lengths.
fn sharpness_semitones(notes: &[HeardNote]) -> f32 {
    let sum = |part: fn(f64) -> f64| -> f64 {
        let term = |note: &HeardNote| note.seconds() * part(TAU * f64::from(note.pitch));
        notes.iter().map(term).sum()
    };
    let (sine, cosine) = (sum(f64::sin), sum(f64::cos));
    match sine.hypot(cosine) > LEAST_TUNING_AGREEMENT * sum(|_| 1.0) {
        true => (sine.atan2(cosine) / TAU) as f32,
        false => 0.0,
    }
}
