//! What the level of a held pitch shows: where it is played again, and where it is let go.

use super::history::History;
use super::point::{Point, count_in, is_solo, pitches};
use super::statistics::highest;

const SHORTEST_SECONDS: f64 = 0.085;
/// From a dip, a new attack rises this far within that time. In a chord the tracker smooths it, and
/// the spectrum must bear it out.
const SOLO_RISE_DB: f32 = 6.0;
const CHORD_RISE_DB: f32 = 3.0;
const SPECTRUM_RISE_DB: f32 = 5.5;
/// Less of a dip is a consonant before its vowel, and a much weaker sound only led up to the note.
const LEAST_DIP_DB: f32 = 3.0;
const LEAD_IN_DB: f32 = 15.0;
/// A vibrato or a scoop swings the level too. So the rise must be greater where the pitch spreads.
const VIBRATO_SECONDS: f64 = 0.2;
const STEADY_SEMITONES: f32 = 0.15;
const RISE_DB_PER_SEMITONE: f32 = 16.0;
const MOST_VIBRATO_DB: f32 = 6.0;

/// A held note dies away no faster than this. It is over once it has lost so much more.
const SUSTAIN_DB_PER_SECOND: f32 = 40.0;
const SOLO_RELEASE_DB: f32 = 9.0;
const RELEASE_DB: f32 = 4.0;
const COVERED_RELEASE_DB: f32 = 2.0;
const COVERED_SALIENCE: f32 = 0.7;

/// The index of each attack's first point, and then the number of points.
pub fn attack_bounds(points: &[Point], history: &History) -> Vec<usize> {
    let (shortest, is_solo) = (count_in(SHORTEST_SECONDS), is_solo(points));
    let level_db = |it: &Point| if is_solo { it.frame_db } else { it.level_db };
    let (mut bounds, mut start) = (vec![0], 0);
    for dip in shortest..points.len().saturating_sub(shortest) {
        let dip_db = level_db(&points[dip]);
        let levels = |from: usize, to: usize| points[from..to].iter().map(level_db);
        let top_db = highest(levels(dip + 1, dip + 1 + shortest).take_while(|&db| db > dip_db));
        let needed_db = if is_solo { SOLO_RISE_DB } else { CHORD_RISE_DB };
        if dip > start + shortest
            && dip_db <= level_db(&points[dip - 1])
            && top_db > dip_db + needed_db
            && top_db > dip_db + needed_db + vibrato_db(points, dip)
            && highest(levels(start, dip)) > (dip_db + LEAST_DIP_DB).max(top_db - LEAD_IN_DB)
            && (is_solo || history.rise_db(&points[dip + 1]) > SPECTRUM_RISE_DB)
        {
            start = dip + 1;
            bounds.push(start);
        }
    }
    bounds.push(points.len());
    bounds
}

fn vibrato_db(points: &[Point], index: usize) -> f32 {
    let reach = count_in(VIBRATO_SECONDS);
    let sides = [
        index.saturating_sub(reach)..index,
        index..points.len().min(index + reach),
    ];
    let spreads = sides.map(|side| pitches(&points[side]).interquartile_range());
    let spread = highest(spreads) - STEADY_SEMITONES;
    (RISE_DB_PER_SEMITONE * spread).clamp(0.0, MOST_VIBRATO_DB)
}

/// A note without the ringing that follows its release.
pub fn before_release(points: &[Point]) -> &[Point] {
    let held_db = |point: &Point| {
        point.level_db + SUSTAIN_DB_PER_SECOND * (point.seconds - points[0].seconds) as f32
    };
    let knee_db = highest(points.iter().map(held_db));
    let is_held = |point: &Point| {
        let release_db = match point.note {
            note if note.is_solo => SOLO_RELEASE_DB,
            note if note.salience < COVERED_SALIENCE => COVERED_RELEASE_DB,
            _ => RELEASE_DB,
        };
        held_db(point) >= knee_db - release_db
    };
    let last = points.iter().rposition(is_held).unwrap_or(0);
    &points[..points.len().min(count_in(SHORTEST_SECONDS).max(last + 1))]
}
