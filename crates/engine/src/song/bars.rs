//! The song's bars. A host tells only of the one that it is in, so the rest are inferred.

use serde::{Deserialize, Serialize};

/// A bar that starts this near to where it was expected tells nothing new.
const TOLERANCE_SECONDS: f64 = 0.01;
const MOST_CHANGES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub start_seconds: f64,
    /// In quarter notes, as `tempo_bpm` is.
    pub start_quarters: f64,
    /// The time signature.
    pub beats: i32,
    pub beat_unit: i32,
    pub tempo_bpm: f64,
}

impl Bar {
    fn quarters(&self) -> f64 {
        4.0 * f64::from(self.beats) / f64::from(self.beat_unit)
    }

    fn seconds(&self) -> f64 {
        self.quarters() * 60.0 / self.tempo_bpm
    }

    fn is_sane(&self) -> bool {
        [self.beats, self.beat_unit].map(|it| (1..=256).contains(&it)) == [true; 2]
            && (1.0..=2000.0).contains(&self.tempo_bpm)
            && self.start_seconds.abs() + self.start_quarters.abs() < 1e8
    }
}

/// The bars at which the tempo or the time signature changes, in order, each with its number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bars(Vec<(i64, Bar)>);

impl Bars {
    pub fn changes(&self) -> impl Iterator<Item = Bar> {
        self.0.iter().map(|it| it.1)
    }

    /// A bar that is not as expected outdates all after it.
    pub fn learn(&mut self, bar: Bar) {
        if !bar.is_sane() || self.expects(&bar) {
            return;
        }
        // A song at one tempo up to here has no need of the bars before.
        let steady_seconds = bar.start_quarters * 60.0 / bar.tempo_bpm;
        let is_steady = (steady_seconds - bar.start_seconds).abs() < TOLERANCE_SECONDS;
        let earlier = self.0.iter().take_while(|(_, it)| {
            it.start_seconds < bar.start_seconds
                && it.start_quarters + it.quarters() / 2.0 < bar.start_quarters
                && !(is_steady && it.tempo_bpm != bar.tempo_bpm)
        });
        self.0.truncate(earlier.count().min(MOST_CHANGES));
        let (number, quarters, length) = match self.0.last() {
            Some((number, last)) => (*number, last.start_quarters, last.quarters()),
            None => (1, 0.0, bar.quarters()),
        };
        let bars_on = ((bar.start_quarters - quarters) / length).round() as i64;
        self.0.push((number + bars_on, bar));
    }

    fn expects(&self, bar: &Bar) -> bool {
        let number = self.number_at(bar.start_seconds + TOLERANCE_SECONDS);
        let known = number.and_then(|number| self.numbered(number));
        known.is_some_and(|(start_seconds, seconds, beats)| {
            (start_seconds - bar.start_seconds).abs() < TOLERANCE_SECONDS
                && (seconds - bar.seconds()).abs() < TOLERANCE_SECONDS
                && beats == bar.beats
        })
    }

    /// The song's first bar is 1. `None` until a host has told of one.
    pub fn number_at(&self, seconds: f64) -> Option<i64> {
        let place = self.0.partition_point(|it| it.1.start_seconds <= seconds);
        let (number, bar, length) = self.stretch(place)?;
        let bars_on = ((seconds - bar.start_seconds) / length).floor() as i32;
        let last = self.0.get(place).map_or(i64::MAX, |next| next.0 - 1);
        Some(last.min(number + i64::from(bars_on)))
    }

    /// Its start and its length in seconds, and its beats.
    pub fn numbered(&self, wanted: i64) -> Option<(f64, f64, i32)> {
        let (number, bar, length) = self.stretch(self.0.partition_point(|it| it.0 <= wanted))?;
        let start_seconds = bar.start_seconds + (wanted - number) as f64 * length;
        Some((start_seconds, length, bar.beats))
    }

    /// The change before `place`, and the length of the bars that follow it.
    fn stretch(&self, place: usize) -> Option<(i64, Bar, f64)> {
        let (number, bar) = *self.0.get(place.saturating_sub(1))?;
        let mut length = bar.seconds();
        if let Some((next_number, next)) = self.0.get(place).filter(|_| place > 0) {
            // Between two places that were played, the tempo may have changed unheard.
            let count = (next_number - number) as f64;
            let seconds = next.start_seconds - bar.start_seconds;
            if (seconds - count * length).abs() > length / 2.0 {
                length = seconds / count;
            }
        }
        Some((number, bar, length))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bar(start_seconds: f64, start_quarters: f64, beats: i32, tempo_bpm: f64) -> Bar {
        Bar {
            start_seconds,
            start_quarters,
            beats,
            beat_unit: 4,
            tempo_bpm,
        }
    }

    #[test]
    fn bars_follow_changes_of_tempo_and_metre_and_a_second_pass_adds_none() {
        let mut bars = Bars::default();
        let song = [
            bar(2.0, 4.0, 4, 120.0),
            bar(4.0, 8.0, 4, 120.0),
            bar(6.0, 12.0, 3, 120.0),
            bar(7.5, 15.0, 3, 60.0),
            bar(10.5, 18.0, 3, 60.0),
            bar(13.5, 21.0, 3, 90.0),
        ];
        (song.iter().chain(&song[..3])).for_each(|&bar| bars.learn(bar));
        let starts = [1, 2, 4, 5, 6, 7, 8].map(|number| bars.numbered(number).unwrap().0);
        assert_eq!(starts, [0.0, 2.0, 6.0, 7.5, 10.5, 13.5, 15.5]);
        assert_eq!(bars.number_at(7.4), Some(4));
    }

    #[test]
    fn a_new_tempo_replaces_the_old_and_nonsense_is_ignored() {
        let mut bars = Bars::default();
        for bar in [
            bar(0.0, 0.0, 4, 120.0),
            bar(40.0, 40.0, 4, 60.0),
            bar(44.0, 44.0, 0, 60.0),
            bar(f64::NAN, 44.0, 4, 60.0),
        ] {
            bars.learn(bar);
        }
        assert_eq!(bars.numbered(3), Some((8.0, 4.0, 4)));
        assert_eq!(bars.changes().count(), 1);
    }
}
