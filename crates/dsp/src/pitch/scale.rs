//! Scales, and which of their notes a pitch belongs to. A pitch is a MIDI note number with a
//! fraction.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    pub a4_hz: f32,
}

impl Tuning {
    pub const STANDARD: Self = Self { a4_hz: 440.0 };

    pub fn pitch_of(self, hz: f32) -> f32 {
        69.0 + 12.0 * (hz / self.a4_hz).log2()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale([bool; 12]);

impl Scale {
    /// From its pitch classes, counted from C. `None` if it has none.
    pub fn new(pitch_classes: [bool; 12]) -> Option<Self> {
        pitch_classes.contains(&true).then_some(Self(pitch_classes))
    }

    /// The note that lies `degrees` steps of the scale from `note`.
    pub fn step(self, note: i32, degrees: i32) -> i32 {
        let away = (1..).map(|distance| note + distance * degrees.signum());
        let in_scale = away.filter(|note| self.0[note.rem_euclid(12) as usize]);
        in_scale
            .take(degrees.unsigned_abs() as usize)
            .last()
            .unwrap_or(note)
    }

    /// The note nearest to `pitch`, with hysteresis in favour of the one that it `held`.
    pub fn nearest(self, pitch: f32, held: Option<i32>) -> i32 {
        let has = |note: &i32| self.0[note.rem_euclid(12) as usize];
        let floor = pitch.floor() as i32;
        let below = (floor - 11..=floor).rfind(has).unwrap_or(floor);
        let above = (floor + 1..=floor + 12).find(has).unwrap_or(floor);
        // A note midway goes down, also when it is played a little sharp. The hold from above
        // stops short of the middle, so that it does so whichever side it comes from.
        // Between semitones the hold from below must not keep a note that is 30 cents flat.
        let (lean, hold_below) = match above - below {
            1 => (0.03, 0.11),
            _ => (0.15, 0.2),
        };
        let hold = match held {
            Some(note) if note == below => hold_below,
            Some(note) if note == above => -0.1,
            _ => 0.0,
        };
        if pitch > (below + above) as f32 / 2.0 + lean + hold {
            above
        } else {
            below
        }
    }
}
