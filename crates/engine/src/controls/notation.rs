//! How a value is spelt where that depends on other settings: a kernel's knob in the range that
//! the kernel gives it, and a delay as a note value while `sync` is on.

use super::note_values::{NOTE_VALUES, format_note_value};
use super::spec::{Spec, Unit};
use super::table::Control;
use super::text::{ValueError, read_number, read_quantity, simplify};
use super::values::Controls;
use sinebank_kernel::{Kernel, KnobRange};

pub struct Notation {
    pub spec: Spec,
    form: Form,
}

enum Form {
    /// As the control always has it.
    Own,
    NoteValues,
    Knob(KnobRange),
}

impl From<&Spec> for Notation {
    fn from(&spec: &Spec) -> Self {
        let form = Form::Own;
        Self { spec, form }
    }
}

impl Notation {
    pub fn new(control: Control, controls: &Controls, kernel: Option<&Kernel>) -> Self {
        let spec = *control.spec();
        let form = match control.knob_index().and_then(|it| kernel?.knob_range(it)) {
            Some(range) => Form::Knob(range.clone()),
            None if spec.is_delay() && controls.is_on(Control::SYNC) => Form::NoteValues,
            None => Form::Own,
        };
        Self { spec, form }
    }

    pub fn default_value(&self) -> f32 {
        match &self.form {
            Form::Knob(range) => range.default_position().unwrap_or(self.spec.default),
            _ => self.spec.default,
        }
    }

    /// The values that it steps through, rising; none where it has no steps of its own.
    pub fn stops(&self) -> Vec<f32> {
        match &self.form {
            Form::Own => Vec::new(),
            Form::NoteValues => NOTE_VALUES.iter().map(|&(ms, _)| ms).collect(),
            Form::Knob(range) => range.stops(),
        }
    }

    pub fn allowed_values(&self) -> String {
        match &self.form {
            Form::Own => self.spec.allowed_values(),
            Form::NoteValues => "0 to 1/1, such as 1/4, 1/8. or 1/8t".to_owned(),
            Form::Knob(range) => range.allowed_values(),
        }
    }

    pub fn format(&self, value: f32) -> String {
        match &self.form {
            Form::Own => self.spec.format(value),
            Form::NoteValues => format_note_value(value),
            Form::Knob(range) => range.text_at(value),
        }
    }

    /// Text that `parse` reads back to exactly this value, and that is readable if it can be.
    pub fn format_exactly(&self, value: f32) -> String {
        let percent = format!("{} %", 100.0 * f64::from(value));
        let readable = [self.format(value), self.spec.format(value)];
        let mut texts = readable.into_iter().chain([value.to_string(), percent]);
        (texts.find(|text| self.parse(text) == Ok(value))).unwrap_or(value.to_string())
    }

    /// For flags and presets. There a bare number is a knob's position, as it is in a host, unless
    /// the knob's own values are bare numbers.
    pub fn parse(&self, text: &str) -> Result<f32, ValueError> {
        let Form::Knob(range) = &self.form else {
            return self.spec.parse(text);
        };
        let is_number = read_number(&simplify(text)).next().is_some();
        let (position, typed) = (self.spec.parse(text), self.parse_as_shown(text));
        match (is_number, range.is_bare()) {
            (true, true) => typed,
            (true, false) => position.map_err(|error| ValueError {
                expected: format!("{}, or a position from 0 to 1", range.allowed_values()),
                ..error
            }),
            (false, _) => typed.or_else(|error| position.map_err(|_| error)),
        }
    }

    /// For text that is typed over what `format` gave, where the unit can be left out.
    pub fn parse_as_shown(&self, text: &str) -> Result<f32, ValueError> {
        let Form::Knob(range) = &self.form else {
            return self.spec.parse(text);
        };
        let (plain, unit) = (simplify(text), simplify(range.unit()));
        // These also take their multiples, such as kHz.
        let known = match unit.as_str() {
            "hz" => Unit::Hertz,
            "ms" => Unit::Milliseconds,
            "st" => Unit::Semitones,
            "ct" => Unit::Cents,
            _ => Unit::Count,
        };
        let number = (plain.strip_suffix(&unit)).or(plain.strip_suffix(unit.trim_end_matches('s')));
        let number = number.filter(|_| known == Unit::Count).unwrap_or(&plain);
        let values = read_quantity(number.trim(), known).into_iter();
        let positions = Vec::from_iter(values.filter_map(|value| range.position_of(value)));
        match (
            range.position_of_name(&plain.to_lowercase()),
            &positions[..],
        ) {
            (Some(position), _) | (None, &[position]) => Ok(position),
            _ => Err(ValueError::new(&self.spec, text, range.allowed_values())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::KernelChoice;

    fn knob(range: &str) -> Notation {
        let source = format!("// knob1: A, {range}\nvoid k(Partial *p) {{ p->hz = p->value1; }}");
        let choice = KernelChoice::from_source(&source, "").unwrap();
        Notation::new(
            Control::knob(0),
            &Controls::default(),
            Some(choice.kernel()),
        )
    }

    #[test]
    fn a_knob_is_set_by_its_value_or_by_its_position() {
        for (range, texts) in [
            ("A1 to A3", &["D#2", "eb2", "E♭2", "0.25", "25 %"][..]),
            (
                "750 to 12000 Hz, log",
                &["1500 Hz", "1,5 kHz", "1,500 hz", "0,25"],
            ),
            ("-12 to 12 st", &["−6 st", "-600 ct", "0.25"]),
            ("0 to 4 bars", &["1 bar", "1 Bars"]),
            ("0 to 200 %", &["50 %", "0.25"]),
            ("0 to 4, step 1", &["1", "25 %"]),
            ("a | Höhe | c | d | e", &["HÖHE", "0.25"]),
        ] {
            for text in texts {
                let position = knob(range).parse(text).expect(text);
                assert!((position - 0.25).abs() < 1e-6, "{text}: {position}");
            }
        }
        assert_eq!(knob("-12 to 12 st").parse_as_shown("0"), Ok(0.5));
        for (range, text) in [
            ("A1 to A3", "C4"),
            ("-12 to 12 st", "2"),
            ("-12 to 12 st", "3 dB"),
            ("0 to 4, step 1", "0.5"),
        ] {
            let error = knob(range).parse(text).expect_err(text);
            assert!(error.expected.starts_with(&range[..6]), "{error}");
        }
    }

    #[test]
    fn any_position_is_written_exactly() {
        let mut random = fastrand::Rng::with_seed(1);
        for range in [
            "A1 to A3",
            "0 to 200 %",
            "1 to 8",
            "1 | 2",
            "9 to 99 Hz, log",
        ] {
            let knob = knob(range);
            for position in knob
                .stops()
                .into_iter()
                .chain([(); 50].map(|()| random.f32()))
            {
                assert_eq!(knob.parse(&knob.format_exactly(position)), Ok(position));
            }
        }
    }

    #[test]
    fn a_synced_delay_reads_back_as_it_is_shown() {
        let mut controls = Controls::default();
        controls.set(Control::SYNC, 1.0);
        let delay = Notation::new(Control::from_id("voice3-delay").unwrap(), &controls, None);
        let texts = [500.0, 375.0, 166.7, 21.0].map(|ms| delay.format(ms));
        assert_eq!(texts, ["1/4", "1/8.", "1/8t", "0.042 beat"]);
        assert!(delay.stops().is_sorted());
        for ms in delay.stops().into_iter().chain([21.0]) {
            assert_eq!(delay.parse(&delay.format(ms)), Ok(ms));
        }
    }
}
