//! The fields of a `Partial`.

pub const KNOBS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Hz,
    Gain,
    Pan,
    InputHz,
    Level,
    Age,
    Fundamental,
    Voice,
    Copy,
    Copies,
    Seconds,
    Beats,
    Bpm,
    /// Counted from 0.
    Knob(u8),
    /// A knob in its own range. Checked code has `Knob` and some arithmetic in its place.
    Value(u8),
}

impl Field {
    /// Those that a kernel can change.
    pub(crate) const OUTPUTS: [Self; 3] = [Self::Hz, Self::Gain, Self::Pan];

    /// With their names in the language.
    pub const ALL: [(Self, &str); 13 + 2 * KNOBS] = [
        (Self::Hz, "hz"),
        (Self::Gain, "gain"),
        (Self::Pan, "pan"),
        (Self::InputHz, "input_hz"),
        (Self::Level, "level"),
        (Self::Age, "age"),
        (Self::Fundamental, "fundamental"),
        (Self::Voice, "voice"),
        (Self::Copy, "copy"),
        (Self::Copies, "copies"),
        (Self::Seconds, "seconds"),
        (Self::Beats, "beats"),
        (Self::Bpm, "bpm"),
        (Self::Knob(0), "knob1"),
        (Self::Knob(1), "knob2"),
        (Self::Knob(2), "knob3"),
        (Self::Knob(3), "knob4"),
        (Self::Knob(4), "knob5"),
        (Self::Knob(5), "knob6"),
        (Self::Knob(6), "knob7"),
        (Self::Knob(7), "knob8"),
        (Self::Value(0), "value1"),
        (Self::Value(1), "value2"),
        (Self::Value(2), "value3"),
        (Self::Value(3), "value4"),
        (Self::Value(4), "value5"),
        (Self::Value(5), "value6"),
        (Self::Value(6), "value7"),
        (Self::Value(7), "value8"),
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        let found = Self::ALL.iter().find(|(_, other)| *other == name);
        found.map(|&(field, _)| field)
    }

    pub(crate) fn name(self) -> &'static str {
        let found = Self::ALL.iter().find(|(field, _)| *field == self);
        found.map_or("", |(_, name)| name)
    }

    /// Its place in `OUTPUTS`.
    pub(crate) fn output_index(self) -> Option<usize> {
        Self::OUTPUTS.iter().position(|&field| field == self)
    }

    /// Whether it differs between the partials of one copy.
    pub(crate) fn is_per_partial(self) -> bool {
        self.output_index().is_some() || matches!(self, Self::InputHz | Self::Level | Self::Age)
    }
}
