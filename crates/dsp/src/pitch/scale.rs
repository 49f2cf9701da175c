//! Scales, and which of their notes a pitch belongs to. A pitch is a MIDI note number with a
//! fraction, and a note is a place in a `Gamut`.

use super::gamut::Gamut;
use crate::ramp::ramp;

/// More than ten fingers and a pedal hold, or than an octave has keys.
const MAX_CLASSES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    pub a4_hz: f32,
}

impl Tuning {
    pub const STANDARD: Self = Self { a4_hz: 440.0 };

    pub fn pitch_of(self, hz: f32) -> f32 {
        69.0 + 12.0 * (hz / self.a4_hz).log2()
    }

    pub fn hz_of(self, pitch: f32) -> f32 {
        self.a4_hz * ((pitch - 69.0) / 12.0).exp2()
    }
}

/// Notes of a gamut, the same in each of its periods. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    gamut: Gamut,
    /// The first `class_count` are its notes within one period, rising. With none, it has them all.
    classes: [u16; MAX_CLASSES],
    class_count: usize,
}

impl Scale {
    /// With every note of the gamut.
    pub fn whole(gamut: Gamut) -> Self {
        Self {
            gamut,
            classes: [0; MAX_CLASSES],
            class_count: 0,
        }
    }

    /// With the pitch classes of these notes. `None` if there are none.
    pub fn of_notes(gamut: Gamut, notes: impl IntoIterator<Item = i32>) -> Option<Self> {
        let mut scale = Self::whole(gamut);
        for class in notes
            .into_iter()
            .map(|note| note.rem_euclid(gamut.size()) as u16)
        {
            if scale.class_count < MAX_CLASSES && !scale.classes().contains(&class) {
                scale.classes[scale.class_count] = class;
                scale.class_count += 1;
            }
        }
        scale.classes[..scale.class_count].sort_unstable();
        (scale.class_count > 0).then_some(scale)
    }

    pub fn gamut(&self) -> Gamut {
        self.gamut
    }

    /// How many notes it has in each period.
    pub fn size(&self) -> usize {
        match self.class_count {
            0 => self.gamut.size() as usize,
            count => count,
        }
    }

    pub fn contains(&self, note: i32) -> bool {
        self.step(note - 1, 1) == note
    }

    /// Of any note of its gamut.
    pub fn pitch(&self, note: i32) -> f32 {
        self.gamut.pitch(note)
    }

    /// The note that lies `degrees` steps of the scale from `note`, which need not be in it.
    pub fn step(&self, note: i32, degrees: i32) -> i32 {
        if self.class_count == 0 || degrees == 0 {
            return note + degrees;
        }
        let (size, count) = (self.gamut.size(), self.class_count as i32);
        let class = note.rem_euclid(size);
        let passed = |last: i32| self.classes().partition_point(|&it| i32::from(it) <= last) as i32;
        let place = match degrees > 0 {
            true => passed(class) - 1 + degrees,
            false => passed(class - 1) + degrees,
        };
        let landing = i32::from(self.classes[place.rem_euclid(count) as usize]);
        note - class + place.div_euclid(count) * size + landing
    }

    /// The note nearest to `pitch`, with hysteresis in favour of the one that it `held`.
    pub fn nearest(&self, pitch: f32, held: Option<i32>) -> i32 {
        let above = self.step(self.gamut.floor(pitch), 1);
        let below = self.step(above, -1);
        let (low, high) = (self.pitch(below), self.pitch(above));
        // A note midway goes down, also when it is played a little sharp. The hold from above
        // stops short of the middle, so that it does so whichever side it comes from.
        // Between semitones the hold from below must not keep a note that is 30 cents flat.
        let margin = |at_a_semitone: f32, at_a_tone: f32| {
            at_a_semitone * (high - low).min(1.0)
                + (at_a_tone - at_a_semitone) * ramp(high - low, &(1.0..2.0))
        };
        let hold = match held {
            Some(note) if note == below => margin(0.11, 0.2),
            Some(note) if note == above => margin(-0.1, -0.1),
            _ => 0.0,
        };
        if pitch > (low + high) / 2.0 + margin(0.03, 0.15) + hold {
            above
        } else {
            below
        }
    }

    fn classes(&self) -> &[u16] {
        &self.classes[..self.class_count]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_counts_the_scales_notes_from_any_note() {
        let triad = Scale::of_notes(Gamut::default(), [67, 48, 64, 72]).unwrap();
        let from = |note| [-4, -1, 0, 1, 4].map(|degrees| triad.step(note, degrees));
        assert_eq!(from(60), [43, 55, 60, 64, 76]);
        assert_eq!(from(71), [55, 67, 71, 72, 84]);
        assert_eq!(from(-1), [-17, -5, -1, 0, 12]);
    }
}
