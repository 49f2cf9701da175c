//! Tells a note from a crumb, a ghost or a drum.

use super::point::{Point, STEP_SECONDS, count_in, heard_seconds, is_solo, pitches};
use super::statistics::{Sorted, highest, mean};

/// A note is judged by its points within this of its loudest.
const BODY_DB: f32 = 12.0;
/// Its decay is measured from when it first comes so near that.
const TOP_DB: f32 = 1.0;
const DECAY_SECONDS: f64 = 0.16;

const SHORTEST_SOLO_SECONDS: f64 = 0.06;
const SHORTEST_SECONDS: f64 = 0.1;
/// A weak note must last longer: this is its salience times its length.
const LEAST_SALIENT_SECONDS: f64 = 0.05;
const FAINTEST_DB: f32 = -16.0;
const RINGING_DB: f32 = -35.0;
/// With overtones this far above it and no peak of its own, a fundamental may be only implied.
const IMPLIED_DB: f32 = 20.0;
const IMPLIED_SALIENCE: f32 = 0.5;
const ABOVE_LOW_STRINGS: f32 = 50.0;

const CYMBALS_FROM: f32 = 84.0;
const CYMBAL_DB: f32 = -5.0;
const NO_CLARITY: f32 = 0.3;

/// A drum has fewer overtones than this in their places. With fewer, a note must be plainly heard.
const SURE_OVERTONES: f32 = 3.2;
const STRING_OVERTONES: f32 = 2.1;
const SOME_OVERTONES: f32 = 1.6;
const ONE_OVERTONE: f32 = 0.8;
const PLAIN_SHARE: f64 = 0.75;
const PLAIN_DB: f32 = -16.0;
const PLAIN_SALIENCE: f32 = 0.25;
/// A brief one must be louder still, or it is what a hit left ringing.
const BRIEF_SECONDS: f64 = 0.12;
const BRIEF_DB_PER_SECOND: f32 = 60.0;
const BRIEF_DB: f32 = -8.0;
/// A drum's waveform repeats only where it is close to a sine.
const ROUGH_CLARITY: f32 = 0.65;
const EXACT_CLARITY: f32 = 0.88;
const BRIGHT_DB: f32 = -6.0;
const DULL_DB: f32 = -16.0;
/// A pure tone must keep its pitch, and its level too unless it is higher than drums ring.
const STEADY_SEMITONES: f32 = 0.015;
const WAVERING_SEMITONES: f32 = 0.1;
const SLOW_DB_PER_SECOND: f32 = 25.0;
const HELD_DB_PER_SECOND: f32 = 15.0;
const HELD_SECONDS: f64 = 0.25;
const ABOVE_TOMS: f32 = 57.0;
const ABOVE_HAND_DRUMS: f32 = 76.0;

pub fn is_note(points: &[Point]) -> bool {
    let shortest_seconds = match is_solo(points) {
        true => SHORTEST_SOLO_SECONDS,
        false => SHORTEST_SECONDS,
    };
    heard_seconds(points) >= shortest_seconds && {
        let evidence = Evidence::new(points);
        !evidence.is_ghost() && !evidence.is_cymbal() && evidence.is_pitched()
    }
}

struct Evidence {
    seconds: f64,
    /// Of the time from its first loud point to its last.
    heard_share: f64,
    pitch: f32,
    /// The usual move from one point to the next.
    jitter_semitones: f32,
    is_solo: bool,
    salience: f32,
    /// Its level against all that sounds with it, and against the loudest of late.
    in_frame_db: f32,
    under_peak_db: f32,
    decay_db_per_second: f32,
    clarity: f32,
    has_fundamental: bool,
    overtones: f32,
    overtones_db: f32,
}

impl Evidence {
    fn new(points: &[Point]) -> Self {
        let top_db = highest(points.iter().map(|point| point.level_db));
        let is_loud = |point: &Point| point.level_db > top_db - BODY_DB;
        let body = || points.iter().filter(|point| is_loud(point));
        let average = |value: fn(&Point) -> f32| mean(body().map(value));
        let median = |value: fn(&Point) -> f32| Sorted::new(body().map(value)).median();
        let [first, last] = [
            points.iter().position(is_loud),
            points.iter().rposition(is_loud),
        ];
        let loud = &points[first.unwrap_or(0)..=last.unwrap_or(0)];
        let loud_seconds = loud[loud.len() - 1].seconds - loud[0].seconds + STEP_SECONDS;
        let decay = &points[points
            .iter()
            .position(|it| it.level_db > top_db - TOP_DB)
            .unwrap_or(0)..];
        let decay = &decay[..decay.len().min(count_in(DECAY_SECONDS))];
        let moves = (points.array_windows()).map(|[a, b]| (a.note.pitch - b.note.pitch).abs());
        Self {
            seconds: heard_seconds(points),
            heard_share: heard_seconds(loud) / loud_seconds,
            pitch: pitches(points).median(),
            jitter_semitones: Sorted::new(moves).median(),
            is_solo: is_solo(points),
            salience: average(|it| it.note.salience),
            in_frame_db: average(|it| it.level_db - it.frame_db),
            under_peak_db: highest(points.iter().map(|it| it.level_db - it.peak_db)),
            decay_db_per_second: (top_db - decay[decay.len() - 1].level_db)
                / heard_seconds(decay) as f32,
            clarity: median(|it| it.clarity),
            has_fundamental: average(|it| it.note.harmonics.has_fundamental.into()) > 0.4,
            overtones: average(|it| it.note.harmonics.overtones.into()),
            overtones_db: median(|it| it.note.harmonics.overtones_db),
        }
    }

    fn is_ghost(&self) -> bool {
        // A low string or a thin voice may have next to no fundamental, but is then strong and rich.
        let needs_no_fundamental = ((self.is_solo && self.seconds > BRIEF_SECONDS)
            || self.pitch < ABOVE_LOW_STRINGS)
            && self.salience > IMPLIED_SALIENCE
            && self.overtones >= SOME_OVERTONES;
        (!self.has_fundamental && self.overtones_db > IMPLIED_DB && !needs_no_fundamental)
            || self.seconds * f64::from(self.salience) < LEAST_SALIENT_SECONDS
            || self.in_frame_db < FAINTEST_DB
            || self.under_peak_db < RINGING_DB
    }

    /// Its partials lie so close that some fall in every harmonic's place.
    fn is_cymbal(&self) -> bool {
        self.pitch > CYMBALS_FROM && self.clarity < NO_CLARITY && self.in_frame_db < CYMBAL_DB
    }

    fn is_pitched(&self) -> bool {
        let is_brief =
            self.seconds < BRIEF_SECONDS || self.decay_db_per_second > BRIEF_DB_PER_SECOND;
        let is_plain = (self.is_solo || self.heard_share > PLAIN_SHARE)
            && self.under_peak_db > if is_brief { BRIEF_DB } else { PLAIN_DB }
            && self.salience > PLAIN_SALIENCE;
        self.overtones >= SURE_OVERTONES
            || (is_plain && (self.is_rich() || self.is_pure() || self.is_string()))
    }

    /// A quick voice, or a low one, shows few peaks for all its overtones.
    fn is_rich(&self) -> bool {
        let is_bright = self.overtones_db > BRIGHT_DB;
        if self.clarity > EXACT_CLARITY {
            self.overtones >= SOME_OVERTONES
                || is_bright
                || (self.has_fundamental
                    && self.overtones_db > DULL_DB
                    && self.overtones > ONE_OVERTONE)
        } else {
            self.clarity > ROUGH_CLARITY
                && (self.overtones >= SOME_OVERTONES
                    || (is_bright && self.is_solo && self.has_fundamental))
        }
    }

    /// In a dense chord nothing repeats, and other notes hide some overtones.
    fn is_string(&self) -> bool {
        self.has_fundamental
            && self.overtones >= STRING_OVERTONES
            && self.jitter_semitones < STEADY_SEMITONES
            && self.under_peak_db > BRIEF_DB
    }

    fn is_pure(&self) -> bool {
        if self.clarity > EXACT_CLARITY {
            return self.pitch > ABOVE_TOMS
                || (self.decay_db_per_second < SLOW_DB_PER_SECOND
                    && self.jitter_semitones < WAVERING_SEMITONES);
        }
        let is_held = self.decay_db_per_second < HELD_DB_PER_SECOND && self.seconds > HELD_SECONDS;
        let is_high = self.pitch > ABOVE_HAND_DRUMS && self.clarity > ROUGH_CLARITY;
        self.jitter_semitones < STEADY_SEMITONES && (is_held || is_high)
    }
}
