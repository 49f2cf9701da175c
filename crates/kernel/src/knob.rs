//! What a knob's travel, 0 to 1, stands for: the range that its comment gives.

use sinebank_math::notes::{note_name, read_note};

const MOST_STEPS: f32 = 1000.0;
const LONGEST_LIST: usize = 64;
/// A number this near a step or an end, as a share of the travel, means it.
const NEAR: f32 = 1e-3;

#[derive(Clone, Debug, PartialEq)]
pub struct KnobRange {
    pub(crate) values: Values,
    style: Style,
    default_position: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Values {
    Span(Span),
    /// Each has an equal share of the travel.
    List(Vec<f32>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub from: f32,
    pub to: f32,
    pub is_logarithmic: bool,
    /// One fewer than its values, or 0 if it moves smoothly.
    pub intervals: f32,
}

#[derive(Clone, Debug, PartialEq)]
enum Style {
    /// With this unit, which may be empty.
    Numbers(String),
    Notes,
    /// The value is a place among them.
    Words(Vec<String>),
}

impl Span {
    /// In octaves if it is logarithmic.
    pub fn distance_to(self, value: f32) -> f32 {
        match self.is_logarithmic {
            true => (value / self.from).log2(),
            false => value - self.from,
        }
    }

    /// The distance of one step, or else of the whole travel.
    pub fn slope(self) -> f32 {
        self.distance_to(self.to) / self.intervals.max(1.0)
    }

    /// As `_span` in `built_ins.cl`.
    fn value_at(self, position: f32) -> f32 {
        let count = match self.intervals > 0.0 {
            true => (position * self.intervals).round(),
            false => position,
        };
        match self.is_logarithmic {
            true => self.from * (count * self.slope()).exp2(),
            false => self.from + count * self.slope(),
        }
    }

    /// Takes `log`, `step 0.5` or `5 steps`.
    fn modify(&mut self, option: &str) -> Result<(), String> {
        let step = option.strip_prefix("step").and_then(quantity);
        let intervals = match (option, step, quantity(option)) {
            ("log" | "logarithmic", ..) => {
                self.is_logarithmic = true;
                return Ok(());
            }
            (_, Some((step, _)), _) => (self.to - self.from).abs() / step,
            (_, _, Some((count, Style::Numbers(word)))) if word == "steps" => count - 1.0,
            _ => return Err(format!("`{option:.40}` is not `log`, `step` or `default`")),
        };
        self.intervals = intervals.round();
        if (intervals - self.intervals).abs() > NEAR
            || !(1.0..=MOST_STEPS).contains(&self.intervals)
        {
            let parts = format!("1 to {MOST_STEPS} equal parts");
            return Err(format!("`{option:.40}` must divide the range into {parts}"));
        }
        Ok(())
    }
}

impl KnobRange {
    /// Reads what follows a knob's name: `75 to 1200 Hz, log, default 300`.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut parts = (text.split([',', ';']).map(str::trim)).filter(|part| !part.is_empty());
        let mut range = Self::parse_values(parts.next().unwrap_or_default())?;
        let (mut default, mut has_step) = (None, false);
        for option in parts.map(str::to_lowercase) {
            has_step |= option.starts_with("step");
            match (option.strip_prefix("default"), &mut range.values) {
                (Some(text), _) => default = Some(text.trim_matches([' ', ':', '=']).to_owned()),
                (None, Values::Span(span)) => span.modify(&option)?,
                (None, Values::List(_)) => return Err("a list takes only a `default`".into()),
            }
        }
        if let Values::Span(span) = range.values
            && span.is_logarithmic
        {
            if span.from.min(span.to) <= 0.0 || range.style == Style::Notes {
                return Err("`log` needs a range of numbers above 0".into());
            } else if has_step {
                return Err("with `log`, give a number of steps, such as `5 steps`".into());
            }
        }
        if let Some(text) = default {
            let number = quantity(&text).filter(|(_, style)| range.takes(style));
            let position = (range.position_of_name(&text)).or_else(|| range.position_of(number?.0));
            let wrong = || format!("the default is not among {}", range.allowed_values());
            range.default_position = Some(position.ok_or_else(wrong)?);
        }
        Ok(range)
    }

    fn parse_values(text: &str) -> Result<Self, String> {
        let items = Vec::from_iter(text.split('|').map(str::trim));
        let (values, style) = if items.len() > 1 {
            if items.len() > LONGEST_LIST || items.contains(&"") {
                return Err(format!("a list has 2 to {LONGEST_LIST} items, none empty"));
            }
            let (values, style) = quantities(&items).unwrap_or_else(|| {
                let places = (0..items.len()).map(|place| place as f32);
                let words = items.iter().map(|&word| word.to_owned());
                (places.collect(), Style::Words(words.collect()))
            });
            (Values::List(values), style)
        } else {
            let ends = [" to ", " To ", " TO ", "..", "…"].map(|word| text.split_once(word));
            let (ends, style) = (ends.into_iter().flatten().next())
                .and_then(|(from, to)| quantities(&[from, to]))
                .filter(|(ends, _)| (ends[1] - ends[0]).is_normal())
                .ok_or("expected a range after the name and a comma: `75 to 1200 Hz`, `A1 to A3` or `off | on`")?;
            let semitones = (ends[1] - ends[0]).abs().min(MOST_STEPS);
            let span = Span {
                from: ends[0],
                to: ends[1],
                is_logarithmic: false,
                intervals: if style == Style::Notes {
                    semitones
                } else {
                    0.0
                },
            };
            (Values::Span(span), style)
        };
        Ok(Self {
            values,
            style,
            default_position: None,
        })
    }

    fn takes(&self, style: &Style) -> bool {
        let is_own = |unit: &str| unit.is_empty() || unit == self.unit().to_lowercase();
        matches!(style, Style::Numbers(unit) if is_own(unit))
    }

    pub fn default_position(&self) -> Option<f32> {
        self.default_position
    }

    pub fn unit(&self) -> &str {
        match &self.style {
            Style::Numbers(unit) => unit,
            _ => "",
        }
    }

    /// Whether its values are numbers with no unit.
    pub fn is_bare(&self) -> bool {
        self.style == Style::Numbers(String::new())
    }

    /// A position for each value, or none if it moves smoothly.
    pub fn stops(&self) -> Vec<f32> {
        let intervals = match &self.values {
            Values::Span(span) => span.intervals as usize,
            Values::List(values) => values.len() - 1,
        };
        let stops = (0..=intervals).filter(|_| intervals > 0);
        stops.map(|stop| stop as f32 / intervals as f32).collect()
    }

    /// What the kernel reads.
    pub fn value_at(&self, position: f32) -> f32 {
        match &self.values {
            Values::Span(span) => span.value_at(position),
            Values::List(all) => all[((position * all.len() as f32) as usize).min(all.len() - 1)],
        }
    }

    pub fn text_at(&self, position: f32) -> String {
        self.text_of(self.value_at(position))
    }

    fn text_of(&self, value: f32) -> String {
        match &self.style {
            Style::Numbers(unit) => format!("{} {unit}", rounded(value)).trim_end().to_owned(),
            Style::Notes => note_name(value.round() as i32),
            Style::Words(words) => words[value as usize].clone(),
        }
    }

    /// `None` for a number that is outside the range or between two steps.
    pub fn position_of(&self, value: f32) -> Option<f32> {
        match (&self.values, &self.style) {
            (Values::Span(span), _) if span.intervals == 0.0 => {
                let position = span.distance_to(value) / span.slope();
                let is_inside = (-NEAR..=1.0 + NEAR).contains(&position);
                is_inside.then(|| position.clamp(0.0, 1.0) + 0.0)
            }
            (_, Style::Words(_)) => None,
            _ => {
                let error = |&stop: &f32| (self.value_at(stop) - value).abs();
                let nearest =
                    (self.stops().into_iter()).min_by(|a, b| error(a).total_cmp(&error(b)));
                nearest.filter(|&stop| rounded(self.value_at(stop)) == rounded(value))
            }
        }
    }

    /// Of a note or a word, in lower case.
    pub fn position_of_name(&self, name: &str) -> Option<f32> {
        match &self.style {
            Style::Numbers(_) => None,
            Style::Notes => self.position_of(read_note(name)?),
            Style::Words(words) => {
                let place = words.iter().position(|word| word.to_lowercase() == name)?;
                Some(self.stops()[place])
            }
        }
    }

    /// The range or the list, in words.
    pub fn allowed_values(&self) -> String {
        let (values, joint) = match &self.values {
            Values::Span(span) => (&vec![span.from, span.to], " to "),
            Values::List(values) => (values, " | "),
        };
        let mut texts = Vec::from_iter(values.iter().map(|&value| self.text_of(value)));
        for text in &mut texts[..values.len() - 1] {
            *text = text.trim_end_matches(self.unit()).trim_end().to_owned();
        }
        match (&self.values, &self.style) {
            (Values::Span(span), Style::Numbers(_)) if span.intervals > 0.0 => {
                format!("{} in {} steps", texts.join(joint), span.intervals + 1.0)
            }
            _ => texts.join(joint),
        }
    }
}

/// To about three figures, with no trailing zeros.
fn rounded(value: f32) -> f64 {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0);
    let scale = 10f64.powi(decimals as i32);
    // Adding zero turns −0 into 0.
    (f64::from(value) * scale).round() / scale + 0.0
}

/// A note, or a number and its unit.
fn quantity(text: &str) -> Option<(f32, Style)> {
    let text = text.trim().replace(['−', '–'], "-");
    if let Some(note) = read_note(&text.to_lowercase().replace('♯', "#").replace('♭', "b")) {
        return Some((note, Style::Notes));
    }
    let unit = text.trim_start_matches(|it: char| it.is_ascii_digit() || "+-.".contains(it));
    let number: f32 = text[..text.len() - unit.len()].parse().ok()?;
    let is_unit = !unit.contains(|it: char| it.is_ascii_digit());
    (is_unit && number.is_finite()).then(|| (number, Style::Numbers(unit.trim().to_owned())))
}

/// All notes, or all numbers with the last one's unit or none.
fn quantities(texts: &[&str]) -> Option<(Vec<f32>, Style)> {
    let (_, style) = quantity(texts.last()?)?;
    let value = |text: &&str| {
        let (value, own) = quantity(text)?;
        let is_bare = own == Style::Numbers(String::new()) && style != Style::Notes;
        (own == style || is_bare).then_some(value)
    };
    let values = texts.iter().map(value).collect::<Option<_>>()?;
    Some((values, style))
}
