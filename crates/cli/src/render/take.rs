//! What a file's own length and pitch make of the flags.

use super::RenderArgs;
use super::performance::Performance;
use crate::audio::{AudioFormat, BLOCK_SAMPLES, Metadata, Reader, Source};
use anyhow::{Context, Result, ensure};
use sinebank_engine::controls::Control;
use sinebank_engine::{ClipPitch, StreamFormat, TimeMap};

/// A loop is held in memory.
const MAX_LOOP_SECONDS: u64 = 300;
const A4: f32 = 69.0;

pub struct Take {
    pub format: StreamFormat,
    pub map: TimeMap,
    /// Added to `pitch`.
    pub semitones: f32,
    /// In a loop, automation and notes begin again after this much output.
    pub turn_samples: Option<u64>,
}

impl Take {
    /// Some flags need the whole of `source` read first.
    pub fn plan(
        source: &Source,
        input: AudioFormat,
        args: &RenderArgs,
        performance: &Performance,
    ) -> Result<Self> {
        let (rate_hz, channels) = (input.sample_rate_hz, input.channels);
        let max_loop_samples = MAX_LOOP_SECONDS * u64::from(rate_hz);
        let mut pitch = args
            .to_note
            .map(|note| (note, ClipPitch::new(rate_hz, channels)));
        let reads_first = args.looped || args.timing.duration.is_some() || pitch.is_some();
        let (mut reader, mut samples) = (reads_first.then(|| Reader::open(source)).transpose()?, 0);
        while let Some(reader) = &mut reader
            && let Some(block) = reader.next_block()?
        {
            samples += block[0].len() as u64;
            ensure!(
                !args.looped || samples <= max_loop_samples,
                "it is over the limit of {MAX_LOOP_SECONDS} s for a loop"
            );
            pitch.iter_mut().for_each(|(_, pitch)| pitch.push(&block));
        }

        let mut map = match &performance.stretches[..] {
            [] => TimeMap::constant(args.timing.stretch(samples, rate_hz)?),
            points => TimeMap::through(points.iter().map(|it| (it.0 * f64::from(rate_hz), it.1))),
        };
        let is_loop = args.looped && samples > 0;
        if is_loop {
            map = map.repeating(samples);
        }
        let to_note = |(note, pitch)| interval_to(note, pitch, performance);
        Ok(Self {
            format: match channels {
                1 if args.stereo => StreamFormat::mono_to_stereo(rate_hz, BLOCK_SAMPLES),
                _ => StreamFormat::new(rate_hz, channels, BLOCK_SAMPLES),
            },
            semitones: pitch.map_or(Ok(0.0), to_note)?,
            turn_samples: is_loop.then(|| map.output_samples(samples)),
            map,
        })
    }

    /// In the output, of a time in the input.
    pub fn position_at(&self, seconds: f64) -> u64 {
        let input = seconds * f64::from(self.format.sample_rate_hz);
        self.map.output_at(input).round() as u64
    }

    pub fn seconds_at(&self, position: u64) -> f64 {
        self.map.input_at(position as f64) / f64::from(self.format.sample_rate_hz)
    }

    /// A tempo and a root note follow the stretch and the pitch that the file begins with.
    pub fn move_markers(
        &self,
        metadata: &mut Metadata,
        to_note: Option<f32>,
        performance: &Performance,
    ) {
        if !self.map.is_identity() {
            metadata.stretch(self.map.output_at(1.0), |it| self.map.output_samples(it));
        }
        if let Some(note) = to_note {
            metadata.set_root_note(note.into());
        }
        let controls = performance.first_controls();
        if !controls.is_on(Control::BYPASS) {
            metadata.transpose(controls.semitones().into());
        }
    }
}

fn interval_to(note: f32, pitch: ClipPitch, performance: &Performance) -> Result<f32> {
    let hz = pitch
        .frequency_hz()
        .context("it has no one pitch to move to a note")?;
    let controls = &performance.controls;
    let semitones = note - A4 - 12.0 * (hz / controls.get(Control::TUNING)).log2();
    let (lowest, highest) = Control::PITCH.spec().range();
    ensure!(
        (lowest..=highest).contains(&(semitones + controls.get(Control::PITCH))),
        "its pitch of {hz:.1} Hz is more than {highest} semitones from that note"
    );
    Ok(semitones)
}
