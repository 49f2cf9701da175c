//! What a control is: its range, unit and default, and how hosts see it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Main,
    Formants,
    Engine,
    /// Counted from 0.
    Voice(usize),
    Harmony,
    Midi,
    Scale,
    Spectral,
    Echo,
    Swarm,
    Kernel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Semitones,
    Cents,
    Decibels,
    Percent,
    Hertz,
    /// A filter's corner in Hz. At its default, the filter is off.
    Corner,
    Milliseconds,
    Bins,
    /// −100 is left and 100 is right.
    Pan,
    /// A whole MIDI note number; 60 is C4.
    Note,
    /// Whole steps of a scale.
    Degrees,
    /// A whole number, on a knob that moves smoothly.
    Count,
    /// A number that means what a kernel makes of it.
    Plain,
}

/// How a knob's travel maps onto a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taper {
    Linear,
    Logarithmic,
    /// Fine near zero, for ranges that start at it or are centred on it.
    Cubic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number {
        min: f32,
        max: f32,
        unit: Unit,
        taper: Taper,
    },
    /// The value is an index into the labels.
    Choice(&'static [&'static str]),
    /// 0 is off and 1 is on.
    Switch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spec {
    /// The parameter's id in hosts and presets and, after `--`, the command's flag.
    pub id: &'static str,
    pub name: &'static str,
    pub help: &'static str,
    pub group: Group,
    pub kind: Kind,
    pub default: f32,
    /// False where a change can need a new shifter.
    pub automatable: bool,
}

impl Spec {
    pub fn range(&self) -> (f32, f32) {
        match self.kind {
            Kind::Number { min, max, .. } => (min, max),
            Kind::Choice(labels) => (0.0, (labels.len() - 1) as f32),
            Kind::Switch => (0.0, 1.0),
        }
    }

    /// Whether only whole values are allowed, so that automation steps.
    pub fn is_stepped(&self) -> bool {
        matches!(self.unit(), None | Some(Unit::Note | Unit::Degrees))
    }

    /// Whether it is a voice's delay, which `sync` scales.
    pub fn is_delay(&self) -> bool {
        matches!(self.group, Group::Voice(_)) && self.unit() == Some(Unit::Milliseconds)
    }

    /// For a filter's corner: whether it is at the end of its range, where the filter is off.
    pub fn is_filter_off(&self, hz: f32) -> bool {
        hz.round() == self.default
    }

    /// The nearest allowed value; the default for NaN.
    pub fn nearest(&self, value: f32) -> f32 {
        if value.is_nan() {
            return self.default;
        }
        let (min, max) = self.range();
        let is_whole = self.is_stepped() || self.unit() == Some(Unit::Count);
        if is_whole { value.round() } else { value }.clamp(min, max)
    }

    /// A knob's position, 0 to 1.
    pub fn normalise(&self, value: f32) -> f32 {
        let (min, max) = self.range();
        let [value, min, max] = [self.nearest(value), min, max].map(|x| match self.taper() {
            Taper::Linear => x,
            Taper::Logarithmic => x.log2(),
            Taper::Cubic => x.cbrt(),
        });
        (value - min) / (max - min)
    }

    pub fn denormalise(&self, position: f32) -> f32 {
        let (min, max) = self.range();
        let between = |low: f32, high: f32| low + position * (high - low);
        self.nearest(match self.taper() {
            _ if position >= 1.0 => max,
            Taper::Linear => between(min, max),
            Taper::Logarithmic => between(min.log2(), max.log2()).exp2(),
            Taper::Cubic => between(min.cbrt(), max.cbrt()).powi(3),
        })
    }

    pub(super) fn unit(&self) -> Option<Unit> {
        match self.kind {
            Kind::Number { unit, .. } => Some(unit),
            _ => None,
        }
    }

    fn taper(&self) -> Taper {
        match self.kind {
            Kind::Number { taper, .. } => taper,
            _ => Taper::Linear,
        }
    }
}
