//! What an input's own channels, length, pitch and loops make of the settings.

use crate::block::{BLOCK_SAMPLES, Block};
use crate::note_edits;
use crate::options::Options;
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use sinebank_engine::controls::{Control, VoiceControl};
use sinebank_engine::notes::NoteEdit;
use sinebank_engine::text::within_limits;
use sinebank_engine::{ClipPitch, StreamFormat, TimeMap, Tuning};
use std::ops::Range;

/// A loop is held in memory.
const MAX_LOOP_SECONDS: u64 = 300;

pub struct Plan {
    pub format: StreamFormat,
    pub map: TimeMap,
    /// Added to `pitch`.
    pub semitones: f32,
    /// The output's length, if the input is taken as circular.
    pub cycle_samples: Option<u64>,
    pub has_tail: bool,
    /// Whether it has a sampler's loops that will no longer be seamless.
    pub mends_loops: bool,
    /// Those whose notes it has.
    pub edits: Vec<NoteEdit>,
    pub warnings: Vec<String>,
}

impl Plan {
    /// `loops` are a sampler's. `read` gives the whole input, and is called only if that is needed.
    pub fn new<Input: Iterator<Item = Result<Block>>>(
        settings: &Settings,
        rate_hz: u32,
        channels: usize,
        loops: &[Range<u64>],
        read: impl FnOnce() -> Result<Input>,
    ) -> Result<Self> {
        let options = &settings.options;
        let format = stream_format(rate_hz, channels, settings)?;
        let max_loop_samples = MAX_LOOP_SECONDS * u64::from(rate_hz);
        let mut pitch = (options.to_note).map(|note| (note, ClipPitch::new(rate_hz, channels)));
        let mut listener = note_edits::listener(settings, rate_hz, channels);
        let reads_first = options.looped
            || listener.is_some()
            || options.duration_seconds.is_some()
            || pitch.is_some()
            || !loops.is_empty();
        let mut samples = 0;
        for block in reads_first.then(read).transpose()?.into_iter().flatten() {
            let block = block?;
            samples += block[0].len() as u64;
            ensure!(
                !options.looped || samples <= max_loop_samples,
                "it is over the limit of {MAX_LOOP_SECONDS} s for a loop"
            );
            pitch.iter_mut().for_each(|(_, pitch)| pitch.push(&block));
            listener.iter_mut().for_each(|it| it.push(&block));
        }
        let (edits, warnings) = listener
            .map(|it| note_edits::sort_out(settings, it))
            .unwrap_or_default();

        let mut map = match &options.automation.stretches[..] {
            [] => TimeMap::constant(stretch(options, samples, rate_hz)?),
            points => TimeMap::through(points.iter().map(|it| (it.0 * f64::from(rate_hz), it.1))),
        };
        let has_set_length =
            options.no_tail || options.looped || options.duration_seconds.is_some();
        let has_tail = options.tail || (settings.rings() && !has_set_length);
        let is_changed = !settings.is_transparent() || !map.is_identity() || pitch.is_some();
        // A loop over a whole file leaves its points no room to move. Played as a circle, it keeps
        // its length, which would detune only a short one.
        let is_one_loop = matches!(loops, [it] if it.start == 0 && it.end >= samples);
        let fits_circle = (u64::from(rate_hz / 2)..=max_loop_samples).contains(&samples);
        let is_circular = (options.looped && samples > 0)
            || (is_one_loop && fits_circle && is_changed && !has_tail);
        if is_circular {
            map = map.repeating(samples);
        }
        let to_note = |(note, pitch)| interval_to(note, pitch, settings);
        Ok(Self {
            format,
            semitones: pitch.map_or(Ok(0.0), to_note)?,
            cycle_samples: is_circular.then(|| map.output_samples(samples)),
            has_tail,
            mends_loops: is_changed && !loops.is_empty() && !(is_one_loop && is_circular),
            map,
            edits,
            warnings,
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
}

/// `input_samples` are needed only with a duration.
fn stretch(options: &Options, input_samples: u64, rate_hz: u32) -> Result<f64> {
    let Some(seconds) = options.duration_seconds else {
        let of_tempo = options.tempo.map(|tempo| tempo.stretch);
        return Ok(options.stretch.or(of_tempo).unwrap_or(1.0));
    };
    let stretch = (seconds * f64::from(rate_hz)).round() / input_samples as f64;
    within_limits(stretch).with_context(|| format!("it cannot last {seconds} s"))
}

fn interval_to(note: f32, pitch: ClipPitch, settings: &Settings) -> Result<f32> {
    let hz = pitch
        .frequency_hz()
        .context("it has no one pitch to move to a note")?;
    let controls = &settings.controls;
    let a4_hz = controls.get(Control::TUNING);
    let semitones = note - Tuning { a4_hz }.pitch_of(hz);
    let (lowest, highest) = Control::PITCH.spec().range();
    ensure!(
        (lowest..=highest).contains(&(semitones + controls.get(Control::PITCH))),
        "its pitch of {hz:.1} Hz is more than {highest} semitones from that note"
    );
    Ok(semitones)
}

/// A mono input becomes stereo if it is panned.
pub fn stream_format(rate_hz: u32, channels: usize, settings: &Settings) -> Result<StreamFormat> {
    let options = &settings.options;
    ensure!(
        channels == 1 || !options.mono,
        "--mono needs a mono input, and it has {channels} channels"
    );
    let mut pans = (settings.of_voices(VoiceControl::Pan)).chain([Control::SWARM_WIDTH]);
    let is_pan_given = settings.pans() && pans.any(|it| settings.given.contains(&it));
    ensure!(
        channels <= 2 || !(options.stereo || is_pan_given),
        "a pan or --stereo needs a mono or stereo input, and it has {channels} channels"
    );
    let format = match channels {
        1 if options.stereo || (settings.pans() && !options.mono) => {
            StreamFormat::mono_to_stereo(rate_hz, BLOCK_SAMPLES)
        }
        _ => StreamFormat::new(rate_hz, channels, BLOCK_SAMPLES),
    };
    format.check()?;
    Ok(format)
}
