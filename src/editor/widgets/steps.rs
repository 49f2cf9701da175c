//! The round values that dragging, the wheel and the keys land on.

use sinebank_engine::controls::{Control, Kind, Notation, Spec, Taper, Unit};

/// Whether a control is a transposition, which moves in whole semitones unless Shift is held.
pub fn snaps_to_semitones(spec: &Spec) -> bool {
    matches!(spec.kind, Kind::Number { unit: Unit::Semitones, max, .. } if max >= 48.0)
}

/// The distance between round values, where it is the same all along the range.
fn spacing(spec: &Spec, is_fine: bool) -> Option<f32> {
    let (coarse, fine) = match spec.kind {
        Kind::Number { taper, .. } if taper != Taper::Linear => return None,
        Kind::Number { unit, .. } => match unit {
            Unit::Semitones if snaps_to_semitones(spec) => (1.0, 0.01),
            Unit::Semitones => (0.5, 0.01),
            Unit::Plain => (0.01, 0.001),
            Unit::Decibels => (0.5, 0.1),
            Unit::Note | Unit::Pan | Unit::Degrees => (1.0, 1.0),
            _ => (1.0, 0.1),
        },
        Kind::Choice(_) | Kind::Switch => (1.0, 1.0),
    };
    Some(if is_fine { fine } else { coarse })
}

/// A kernel's steps, or the note values of a delay, which Shift passes between.
fn stops(notation: &Notation, is_fine: bool) -> Vec<f32> {
    match is_fine && notation.spec.is_delay() {
        true => Vec::new(),
        false => notation.stops(),
    }
}

pub fn round(notation: &Notation, value: f32, is_fine: bool) -> f32 {
    let spec = &notation.spec;
    let distance = |stop: &f32| (spec.normalise(*stop) - spec.normalise(value)).abs();
    let stops = stops(notation, is_fine).into_iter();
    let nearest = stops.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.unwrap_or_else(|| round_number(spec, value, is_fine))
}

fn round_number(spec: &Spec, value: f32, is_fine: bool) -> f32 {
    let (min, max) = spec.range();
    if value <= min || value >= max {
        return spec.nearest(value);
    }
    let spacing = spacing(spec, is_fine).unwrap_or_else(|| {
        let digits = if is_fine { 3.0 } else { 2.0 };
        let least = if spec == Control::BINS.spec() {
            1.0
        } else {
            0.1
        };
        10f32
            .powf(value.abs().log10().floor() + 1.0 - digits)
            .max(least)
    });
    // Adding zero turns −0 into 0.
    spec.nearest((value / spacing).round() * spacing + 0.0)
}

/// The value so many steps up or down. A value between steps goes first to the next round one.
pub fn step(notation: &Notation, value: f32, steps: i32, is_fine: bool) -> f32 {
    let (spec, stops) = (&notation.spec, stops(notation, is_fine));
    let direction = steps.signum() as f32;
    let travel = if is_fine { 0.002 } else { 0.01 };
    let next = |value: f32| match spacing(spec, is_fine) {
        _ if !stops.is_empty() => {
            let ahead = stops.iter().copied().filter(|&stop| {
                (stop - value) * direction > 0.0 && notation.format(stop) != notation.format(value)
            });
            let nearer = if steps > 0 { f32::min } else { f32::max };
            ahead.reduce(nearer).unwrap_or(value)
        }
        Some(spacing) => {
            let place = (value / spacing * direction + 0.01).floor() + 1.0;
            spec.nearest(place * direction * spacing + 0.0)
        }
        None => (1..=100)
            .map(|count| spec.normalise(value) + direction * travel * count as f32)
            .map(|position| round_number(spec, spec.denormalise(position), is_fine))
            .find(|next| (next - value) * direction > 0.01)
            .unwrap_or(value),
    };
    (0..steps.abs()).fold(value, |value, _| next(value))
}
