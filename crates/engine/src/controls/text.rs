//! Values as people read and type them.

use super::note_values::read_note_value;
use super::spec::{Kind, Spec, Unit};
use super::table::ALL_BINS;
use sinebank_math::notes::{NOTE_NAMES, note_name, read_note, read_note_name};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{text}` is not a value for {id}: expected {expected}")]
pub struct ValueError {
    pub id: &'static str,
    pub text: String,
    pub expected: String,
}

impl ValueError {
    pub(super) fn new(spec: &Spec, text: &str, expected: String) -> Self {
        let (id, text) = (spec.id, text.trim().chars().take(40).collect());
        Self { id, text, expected }
    }
}

impl Spec {
    /// The value with its unit, in a form that `parse` reads back.
    pub fn format(&self, value: f32) -> String {
        let value = self.nearest(value);
        match self.kind {
            _ if self.unit() == Some(Unit::Corner) && self.is_filter_off(value) => "off".to_owned(),
            Kind::Number { min, unit, .. } => format_number(value.into(), unit, min < 0.0),
            Kind::Choice(labels) => labels[value as usize].to_owned(),
            Kind::Switch => if value == 0.0 { "off" } else { "on" }.to_owned(),
        }
    }

    /// Reads typed text, with or without a unit. A value outside the range is an error.
    pub fn parse(&self, text: &str) -> Result<f32, ValueError> {
        let plain = simplify(text);
        let (min, max) = self.range();
        let mut readings = match self.kind {
            _ if self.unit() == Some(Unit::Corner) && plain == "off" => vec![self.default],
            _ if let Some(ms) = read_note_value(&plain).filter(|_| self.is_delay()) => vec![ms],
            Kind::Number { unit, .. } => read_quantity(&plain, unit),
            Kind::Choice(labels) => Vec::from_iter(read_choice(&plain, labels)),
            Kind::Switch => Vec::from_iter(read_switch(&plain)),
        };
        readings.retain(|&value| (min..=max).contains(&value) && self.nearest(value) == value);
        let expected = match readings[..] {
            [_, whole] if matches!(self.unit(), Some(Unit::Bins | Unit::Count)) => {
                return Ok(whole);
            }
            [value] => return Ok(value),
            [decimal, grouped] => format!("{decimal} or {grouped}, since the comma can mean both"),
            _ => self.allowed_values(),
        };
        Err(ValueError::new(self, text, expected))
    }

    /// The range or the list of values, in words.
    pub fn allowed_values(&self) -> String {
        match self.kind {
            Kind::Number { min, max, unit, .. } => match unit {
                Unit::Bins => format!("{min} to {max}, or all"),
                Unit::Corner => format!("{min} to {max} Hz, or off"),
                Unit::Count | Unit::Plain => format!("{min} to {max}"),
                Unit::Note | Unit::Pan | Unit::Degrees => {
                    format!("{} to {}", self.format(min), self.format(max))
                }
                _ if min < 0.0 => format!("{min} to {max:+} {}", symbol(unit)),
                _ => format!("{min} to {max} {}", symbol(unit)),
            },
            Kind::Choice(labels) => labels.join(", "),
            Kind::Switch => "on or off".to_owned(),
        }
    }
}

fn symbol(unit: Unit) -> &'static str {
    match unit {
        Unit::Semitones => "st",
        Unit::Cents => "ct",
        Unit::Decibels => "dB",
        Unit::Percent => "%",
        Unit::Hertz | Unit::Corner => "Hz",
        Unit::Milliseconds => "ms",
        Unit::Bins | Unit::Pan | Unit::Note | Unit::Degrees | Unit::Count | Unit::Plain => "",
    }
}

/// Each choice of form looks at the rounded value, so that the text is the same once read back.
fn format_number(value: f64, unit: Unit, signed: bool) -> String {
    let round = |decimals: usize| {
        let scale = 10f64.powi(decimals as i32);
        // Adding zero turns −0 into 0.
        (value * scale).round() / scale + 0.0
    };
    let decimals = match unit {
        Unit::Bins if value >= ALL_BINS.into() => return "all".to_owned(),
        Unit::Bins => return round(0).min(f64::from(ALL_BINS) - 1.0).to_string(),
        Unit::Count => return round(0).to_string(),
        Unit::Plain => return format!("{:.3}", round(3)),
        Unit::Note => return note_name(value as i32),
        Unit::Degrees if round(0) == 0.0 => return "0".to_owned(),
        Unit::Degrees => return format!("{:+}", round(0)),
        Unit::Pan if round(0) == 0.0 => return "C".to_owned(),
        Unit::Pan => return format!("{} {}", if value < 0.0 { 'L' } else { 'R' }, round(0).abs()),
        Unit::Milliseconds if round(0) >= 1000.0 => return format!("{:.2} s", value / 1000.0),
        Unit::Milliseconds if round(1) >= 100.0 => 0,
        Unit::Percent | Unit::Cents if round(1).fract() == 0.0 => 0,
        Unit::Corner => 0,
        Unit::Semitones => 2,
        _ => 1,
    };
    let shown = round(decimals);
    let sign = if signed && shown > 0.0 { "+" } else { "" };
    format!("{sign}{shown:.decimals$} {}", symbol(unit))
}

/// Lower case, with typographic signs as a keyboard has them.
pub(super) fn simplify(text: &str) -> String {
    let plain = |letter: char| match letter {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '×' => 'x',
        '♯' => '#',
        '♭' => 'b',
        '’' => '\'',
        _ if letter.is_whitespace() => ' ',
        _ => letter.to_ascii_lowercase(),
    };
    text.trim().chars().map(plain).collect()
}

/// Every value that the text can mean.
pub(super) fn read_quantity(text: &str, unit: Unit) -> Vec<f32> {
    let named = match (unit, text) {
        (Unit::Bins, "all") => Some(ALL_BINS),
        (Unit::Pan, "c" | "centre" | "center") => Some(0.0),
        (Unit::Pan, "l" | "left") => Some(-100.0),
        (Unit::Pan, "r" | "right") => Some(100.0),
        (Unit::Note, _) => read_note(text),
        _ => None,
    };
    if let Some(value) = named {
        return vec![value];
    }
    let is_word = |letter: char| letter.is_ascii_alphabetic() || letter == '%' || letter == ' ';
    let unprefixed = text.trim_start_matches(is_word);
    let digits = unprefixed.trim_end_matches(is_word);
    let prefix = &text[..text.len() - unprefixed.len()];
    let suffix = &unprefixed[digits.len()..];
    let word = match (prefix.trim(), suffix.trim()) {
        (word, "") | ("", word) => word,
        _ => return Vec::new(),
    };
    let converted = |number| Some(convert(number, word, unit)? as f32 + 0.0);
    read_number(digits).filter_map(converted).collect()
}

/// A number followed by `word`, in `unit`.
fn convert(number: f64, word: &str, unit: Unit) -> Option<f64> {
    let factor = match (unit, word) {
        (_, "") => 1.0,
        (Unit::Semitones | Unit::Cents, _) => {
            let cents = match word {
                "x" | "ratio" => 1200.0 * number.log2(),
                "oct" | "octave" | "octaves" => 1200.0 * number,
                "st" | "semi" | "semis" | "semitone" | "semitones" => 100.0 * number,
                "c" | "ct" | "cent" | "cents" => number,
                _ => return None,
            };
            return Some(cents / if unit == Unit::Cents { 1.0 } else { 100.0 });
        }
        (Unit::Decibels, "db")
        | (Unit::Percent | Unit::Pan, "%" | "percent")
        | (Unit::Hertz | Unit::Corner, "hz")
        | (Unit::Milliseconds, "ms")
        | (Unit::Degrees, "step" | "steps" | "degree" | "degrees")
        | (Unit::Count, "copy" | "copies")
        | (Unit::Bins, "bin" | "bins") => 1.0,
        (Unit::Plain, "%") => 0.01,
        (Unit::Hertz | Unit::Corner, "k" | "khz")
        | (Unit::Milliseconds, "s" | "sec" | "seconds") => 1000.0,
        (Unit::Pan, "l" | "left") if number >= 0.0 => -1.0,
        (Unit::Pan, "r" | "right") if number >= 0.0 => 1.0,
        _ => return None,
    };
    Some(number * factor)
}

/// The reading with a decimal point or comma, then the one with grouped thousands, as in `1,500`.
pub(super) fn read_number(text: &str) -> impl Iterator<Item = f64> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let text = text.strip_prefix(['+', '-']).unwrap_or(text).trim_start();
    let unsigned = |text: &str| {
        let number = text.replace(',', ".").parse::<f64>().ok();
        number.filter(|_| !text.starts_with(['+', '-']))
    };
    let decimal = unsigned(text);
    // A lone point is always a decimal point.
    let marks = [',', ' ', '\'', '.'];
    let marks = &marks[..if decimal.is_some() { 1 } else { marks.len() }];
    let grouped = text.split_once(marks).and_then(|(thousands, rest)| {
        let hundreds = rest.bytes().take_while(u8::is_ascii_digit).count();
        let is_grouped = hundreds == 3
            && matches!(thousands.parse::<u16>(), Ok(1..=999))
            && !thousands.starts_with('0')
            && !rest.contains(&text[thousands.len()..=thousands.len()]);
        unsigned(&format!("{thousands}{rest}")).filter(|_| is_grouped)
    });
    decimal
        .into_iter()
        .chain(grouped)
        .map(move |number| sign * number)
}

fn read_choice(text: &str, labels: &[&str]) -> Option<f32> {
    if labels == NOTE_NAMES {
        let (semitones, rest) = read_note_name(text)?;
        return rest.is_empty().then_some(semitones.rem_euclid(12) as f32);
    }
    if labels[0].ends_with(" ms") {
        let time = |text| read_quantity(text, Unit::Milliseconds).first().copied();
        let index = labels.iter().position(|label| time(label) == time(text))?;
        return Some(index as f32);
    }
    let text = match text {
        "ionian" => "major".to_owned(),
        "aeolian" => "minor".to_owned(),
        _ => text.replace([' ', '_'], "-"),
    };
    let index = labels.iter().position(|label| *label == text)?;
    Some(index as f32)
}

fn read_switch(text: &str) -> Option<f32> {
    match text {
        "on" | "true" | "yes" => Some(1.0),
        "off" | "false" | "no" => Some(0.0),
        _ => read_number(text).next().map(|number| number as f32 + 0.0),
    }
}
