//! Paints pitches: what was sung, and what each voice makes of it. A voice's line is what was just
//! played, or else a forecast from the notes, their edits and the controls.

use super::axes::Axes;
use super::history::{Readings, is_chord};
use crate::editor::edits::Edits;
use crate::editor::notes::RollNote;
use crate::editor::theme;
use egui::{Painter, Pos2, Shape, Stroke};
use sinebank_engine::controls::Follow;
use sinebank_engine::song::{Forecaster, VoiceForecast};
use sinebank_engine::{Gamut, PitchReading, VOICE_SLOTS};

/// Shorter lines are the tracker's hesitations.
const SHORTEST_LINE_STEPS: usize = 7;
/// A line is broken where the pitch leaps by more than this between two readings.
const LEAP_SEMITONES: f32 = 3.0;

/// Two notes that are sung without a break are this near.
const LEGATO_SECONDS: f64 = 0.02;

pub struct Lines<'a> {
    forecaster: Forecaster,
    readings: &'a Readings,
    /// What keys play. Those that are followed get no bars, since their rows are lit.
    keyboard: Option<Gamut>,
}

impl<'a> Lines<'a> {
    pub fn new(edits: &Edits, readings: &'a Readings) -> Self {
        Self {
            forecaster: Forecaster::new(edits.controls(), edits.tuning_table()),
            readings,
            keyboard: (edits.follow() == Follow::Off).then(|| edits.gamut()),
        }
    }

    pub fn paint(&self, painter: &Painter, axes: &Axes, notes: &[RollNote]) {
        let mut sung = Curves::default();
        for part in notes.iter().flat_map(|it| &it.sung) {
            let points = (axes.times(&part.span)).map(|it| axes.at(it, part.point_at(it).pitch));
            sung.add(points.collect(), axes);
        }
        sung.paint(painter, Stroke::new(1.3, theme::SUNG));
        let mut voices: [Curves; VOICE_SLOTS] = Default::default();
        for note in notes {
            self.add_forecasts(&mut voices, axes, note);
        }
        let muted = Vec::from_iter(notes.iter().filter(|it| it.is_muted()));
        let is_heard = |(seconds, reading): &(f64, PitchReading)| {
            !(muted.iter()).any(|it| it.span().contains(seconds) && follows(reading, it))
        };
        let shown = Vec::from_iter(self.shown(axes).filter(|it| is_heard(it)));
        for (slot, mut curves) in voices.into_iter().enumerate().rev() {
            let output = |it: &&(f64, PitchReading)| Some((it.0, it.1.voices[slot]?.output));
            let are_joined = |a: &_, b: &_| {
                (output(a).zip(output(b)))
                    .is_some_and(|(a, b)| (a.1 - b.1).abs() < LEAP_SEMITONES && b.0 - a.0 < 0.05)
            };
            for run in shown
                .chunk_by(are_joined)
                .filter(|it| it.len() >= SHORTEST_LINE_STEPS)
            {
                let points = run.iter().filter_map(output).map(|it| axes.at(it.0, it.1));
                curves.0.push(points.collect());
            }
            curves.paint(painter, Stroke::new(1.8, theme::voice_colour(slot)));
        }
    }

    /// A bar for each MIDI note, for as long as it was held.
    pub fn paint_held_keys(&self, painter: &Painter, axes: &Axes) {
        let mut open: Vec<(u8, f32)> = Vec::new();
        let steps = self.shown(axes).map(|it| (it.0, it.1.held_keys));
        let end = self
            .shown(axes)
            .next_back()
            .map(|it| (it.0, Default::default()));
        for (seconds, keys) in steps.chain(end) {
            let x = axes.x(seconds);
            for (key, left) in open.extract_if(.., |it| !keys.contains(&Some(it.0))) {
                if let Some(pitch) = self.key_pitch(key) {
                    let row = axes.row(pitch, left..=x);
                    painter.rect_filled(row, 3.0, theme::TEXT.gamma_multiply(0.14));
                }
            }
            for key in keys.into_iter().flatten() {
                if open.iter().all(|it| it.0 != key) {
                    open.push((key, x));
                }
            }
        }
    }

    pub fn held_keys(&self, axes: &Axes) -> impl Iterator<Item = f32> {
        let keys = self.shown(axes).step_by(16).flat_map(|it| it.1.held_keys);
        keys.filter_map(|key| self.key_pitch(key?))
    }

    fn key_pitch(&self, key: u8) -> Option<f32> {
        self.keyboard?.key_pitch(key)
    }

    /// Where the voices are in the middle of a note.
    pub fn outputs(&self, note: &RollNote) -> Vec<f32> {
        let span = note.span();
        match self.played(span.start.midpoint(span.end), note) {
            Some(reading) => reading
                .voices
                .iter()
                .flatten()
                .map(|it| it.output)
                .collect(),
            None => self.forecasts(note).map(|it| it.centre).collect(),
        }
    }

    fn shown(&self, axes: &Axes) -> impl DoubleEndedIterator<Item = &(f64, PitchReading)> {
        let place = |seconds: f64| self.readings.partition_point(|it| it.0 < seconds);
        let first = place(axes.seconds[0] - 0.1);
        self.readings
            .range(first..place(axes.seconds[1] + 0.1).max(first))
    }

    /// The reading that shows what the voices made of a note at this time.
    fn played(&self, seconds: f64, note: &RollNote) -> Option<&PitchReading> {
        let place = self.readings.partition_point(|it| it.0 < seconds - 0.01);
        let (time, reading) = self.readings.get(place)?;
        (time - seconds < 0.02 && follows(reading, note)).then_some(reading)
    }

    fn add_forecasts(&self, voices: &mut [Curves], axes: &Axes, note: &RollNote) {
        for forecast in self.forecasts(note) {
            for part in &note.sung {
                let point = |seconds: f64| -> Option<Pos2> {
                    let swing = part.point_at(seconds).pitch - note.sung_pitch();
                    let pitch = forecast.centre + forecast.swing * swing;
                    (self.played(seconds, note).is_none()).then(|| axes.at(seconds, pitch))
                };
                let points = Vec::from_iter(axes.times(&part.span).map(point));
                for run in points.split(Option::is_none).filter(|it| it.len() > 1) {
                    let run = run.iter().flatten().copied().collect();
                    voices[forecast.voice].add(run, axes);
                }
            }
        }
    }

    fn forecasts(&self, note: &RollNote) -> impl Iterator<Item = VoiceForecast> {
        let voices = self.forecaster.voices(&note.edit, note.pitch());
        voices.into_iter().filter(|_| !note.is_unmatched())
    }
}

/// In a chord, a reading's voices follow only its loudest note.
fn follows(reading: &PitchReading, note: &RollNote) -> bool {
    let is_near = |pitch: f32| (pitch - note.sung_pitch()).abs() < 0.7;
    !is_chord(reading) || reading.sung.is_some_and(is_near)
}

#[derive(Default)]
struct Curves(Vec<Vec<Pos2>>);

impl Curves {
    /// A curve that starts where the last one ended goes on from it.
    fn add(&mut self, points: Vec<Pos2>, axes: &Axes) {
        let is_legato = |last: &&mut Vec<Pos2>| {
            last.last()
                .zip(points.first())
                .is_some_and(|(&end, &start)| {
                    let gap = (start - end).abs();
                    f64::from(gap.x) < LEGATO_SECONDS * axes.points_per_second()
                        && gap.y < LEAP_SEMITONES * axes.points_per_semitone()
                })
        };
        match self.0.last_mut().filter(is_legato) {
            Some(last) => last.extend(points),
            None => self.0.push(points),
        }
    }

    fn paint(self, painter: &Painter, stroke: Stroke) {
        painter.extend(self.0.into_iter().map(|points| Shape::line(points, stroke)));
    }
}
