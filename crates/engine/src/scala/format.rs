//! Scala's `.scl` and `.kbm` files, as <https://www.huygens-fokker.org/scala/scl_format.html> has them.
//!
//! The `tune` crate reads them. It is given one value a line, since it takes fewer forms than the
//! archive has, and names no line for a file that ends too soon.

use crate::presets::SyntaxError;
use crate::user_files::with_unix_line_ends;
use sinebank_dsp::pitch::{FixedRoot, TuningTable};
use tune::key::PianoKey;
use tune::scala::{Kbm, KbmImportError, Scl, SclImportError};

const MAX_NOTES: usize = 4096;
const MOST_SEMITONES: f64 = 480.0;
/// A scale that ends nearer than this to its start repeats at the octave.
const LEAST_PERIOD_SEMITONES: f64 = 0.01;

const A_PITCH: &str = "a pitch, in cents such as 701.955 or as a ratio such as 3/2";
const A_MAPPED_DEGREE: &str = "a degree of the scale, or x for a silent key";
const MAP_HEADER: [&str; 7] = [
    "the size of the map, up to 4096",
    "the first key, from 0 to 127",
    "the last key, from the first to 127",
    "the key of the first degree, from 0 to 127",
    "the reference key, which must be one that is mapped",
    "the reference key's frequency in Hz",
    "the degree at which the map repeats",
];

/// The lines that are not comments, each with its number.
struct Lines {
    kept: Vec<(usize, String)>,
    last_number: usize,
}

impl Lines {
    fn of(bytes: &[u8]) -> Self {
        let text = with_unix_line_ends(&encoding_rs::UTF_8.decode(bytes).0);
        let plain = |line: &str| line.replace(char::is_control, " ").trim().to_owned();
        let numbered = (1..).zip(text.lines().map(plain));
        Self {
            kept: numbered
                .filter(|(_, line)| !line.starts_with('!'))
                .collect(),
            last_number: text.lines().count().max(1),
        }
    }

    /// From this place on, drops blank lines and all that follows a value.
    fn keep_values_from(&mut self, first: usize) {
        let rest = self.kept.split_off(first.min(self.kept.len()));
        let values = rest
            .into_iter()
            .map(|(number, line)| (number, value(&line)));
        self.kept.extend(values.filter(|(_, it)| !it.is_empty()));
    }

    fn number<T: std::str::FromStr>(&self, place: usize) -> Option<T> {
        self.kept.get(place)?.1.parse().ok()
    }

    /// Only `count` values may follow the first `header` lines, though other text may.
    fn end_after(&mut self, header: usize, count: usize) -> Result<(), SyntaxError> {
        if self.number::<f64>(header + count).is_some()
            || (self.kept.get(header + count)).is_some_and(|(_, it)| ratio(it).is_some())
        {
            let end = format!("the end, after the {count} values that it counts");
            return Err(self.expected(header + count, &end));
        }
        self.kept.truncate(header + count);
        Ok(())
    }

    fn text(&self) -> String {
        self.kept.iter().flat_map(|(_, it)| [it, "\n"]).collect()
    }

    fn expected(&self, place: usize, what: &str) -> SyntaxError {
        let (line, found) = match self.kept.get(place) {
            Some((line, text)) => (*line, format!("`{text:.40}`")),
            None => (self.last_number, "the end".to_owned()),
        };
        let problem = format!("expected {what}, found {found}");
        SyntaxError { line, problem }
    }
}

/// The line's first word. A ratio too large for the library comes back in cents.
fn value(line: &str) -> String {
    let line = line.split('!').next().unwrap_or_default();
    let line = Vec::from_iter(line.split('/').map(str::trim)).join("/");
    let word = line.split_whitespace().next().unwrap_or_default();
    let word = word.replace("//", "/");
    match ratio(&word) {
        Some([above, below]) if above.max(below) > u32::MAX.into() && above.min(below) > 0.0 => {
            format!("{:.6}", 1200.0 * (above / below).log2())
        }
        _ => word,
    }
}

fn ratio(word: &str) -> Option<[f64; 2]> {
    let whole =
        |text: &str| (text.parse().ok()).filter(|_| text.bytes().all(|it| it.is_ascii_digit()));
    let (above, below) = word.split_once('/')?;
    Some([whole(above)?, whole(below)?])
}

pub struct ScaleFile {
    pub text: String,
    /// Above the first degree, from that one on and in the file's order.
    semitones: Vec<f64>,
    period_semitones: f64,
}

impl ScaleFile {
    pub fn parse(bytes: &[u8]) -> Result<Self, SyntaxError> {
        let mut lines = Lines::of(bytes);
        // The description may be blank, but people also leave blank lines above it.
        let blanks = lines.kept.iter().take_while(|it| it.1.is_empty()).count();
        let is_count = |(_, line): &(_, String)| {
            (line.split('!').next()).is_some_and(|it| it.trim().parse::<u32>().is_ok())
        };
        let has_none = blanks > 0 && lines.kept.get(blanks).is_some_and(is_count);
        lines.kept.drain(..blanks - usize::from(has_none));
        if let Some((_, description)) = lines.kept.first_mut() {
            // In a preset, a word in square brackets is a heading.
            *description = match has_none {
                true => "No description".to_owned(),
                false => description.replace('[', "(").replace(']', ")"),
            };
        }
        lines.keep_values_from(1);
        let count = (lines.number(1).filter(|&count: &usize| count <= MAX_NOTES))
            .ok_or_else(|| lines.expected(1, &format!("the count of notes, up to {MAX_NOTES}")))?;
        lines.end_after(2, count)?;

        let text = lines.text();
        let scl = Scl::import(text.as_bytes()).map_err(|error| match error {
            SclImportError::ParseError { line_number, .. } => {
                lines.expected(line_number - 1, A_PITCH)
            }
            _ => {
                let missing = format!("pitch {} of {count}", lines.kept.len() - 1);
                lines.expected(lines.kept.len(), &missing)
            }
        })?;
        // The library would add the period to each, and so spread a fault in it to them all.
        let period_semitones = scl.period().as_semitones();
        let is_usable = |semitones: f64| semitones.abs() <= MOST_SEMITONES;
        if !is_usable(period_semitones) {
            return Err(lines.expected(count + 1, A_PITCH));
        }
        let above_first = (1..count).map(|it| scl.relative_pitch_of(it as i32).as_semitones());
        let semitones = Vec::from_iter([0.0].into_iter().chain(above_first));
        if let Some(degree) = semitones.iter().position(|&it| !is_usable(it)) {
            return Err(lines.expected(degree + 1, A_PITCH));
        }
        let repeats = period_semitones.abs() >= LEAST_PERIOD_SEMITONES;
        Ok(Self {
            text,
            semitones,
            period_semitones: if repeats { period_semitones } else { 12.0 },
        })
    }

    /// With a key for each degree in turn.
    pub fn table(&self) -> &'static TuningTable {
        self.table_of(0..self.size(), Some, None)
    }

    fn table_of(
        &self,
        degrees: impl Iterator<Item = i32>,
        degree_of_key: impl Fn(i32) -> Option<i32>,
        root: Option<FixedRoot>,
    ) -> &'static TuningTable {
        TuningTable::interned(
            degrees.map(|degree| self.semitones_of(degree) as f32),
            self.period_semitones.abs() as f32,
            |key| Some(self.semitones_of(degree_of_key(key)?) as f32),
            root,
        )
    }

    fn size(&self) -> i32 {
        self.semitones.len() as i32
    }

    fn semitones_of(&self, degree: i32) -> f64 {
        f64::from(degree.div_euclid(self.size())) * self.period_semitones
            + self.semitones[degree.rem_euclid(self.size()) as usize]
    }
}

pub struct KeyMap {
    pub text: String,
    /// With only the degrees that keys play.
    pub table: &'static TuningTable,
}

impl KeyMap {
    pub fn parse(bytes: &[u8], scale: &ScaleFile) -> Result<Self, SyntaxError> {
        let mut lines = Lines::of(bytes);
        lines.keep_values_from(0);
        let fault = |lines: &Lines, place: usize| {
            lines.expected(place, MAP_HEADER.get(place).unwrap_or(&A_MAPPED_DEGREE))
        };
        let header = |place, least: i32, most: i32| {
            let number = lines.number(place).filter(|it| (least..=most).contains(it));
            number.ok_or_else(|| fault(&lines, place))
        };
        let (size, first) = (header(0, 0, MAX_NOTES as i32)?, header(1, 0, 127)?);
        let (last, root_key) = (header(2, first, 127)?, header(3, 0, 127)?);
        lines.end_after(MAP_HEADER.len(), size as usize)?;
        let text = lines.text();
        let kbm = Kbm::import(text.as_bytes()).map_err(|error| match error {
            KbmImportError::ParseError { line_number, .. } => fault(&lines, line_number - 1),
            _ => fault(&lines, lines.kept.len()),
        })?;

        let pattern = pattern(&kbm, size, first);
        let repeat = match i32::from(kbm.table.formal_octave()) {
            _ if size == 0 => 1,
            0 => scale.size(),
            degree => degree,
        };
        let degree_of = |keys_above_root: i32| {
            let length = pattern.len() as i32;
            let degree = pattern[keys_above_root.rem_euclid(length) as usize]?;
            Some(degree + keys_above_root.div_euclid(length) * repeat)
        };
        let reference = degree_of(-kbm.root.root_offset).ok_or_else(|| fault(&lines, 4))?;
        let hz = kbm.root.ref_pitch.as_hz() / (scale.semitones_of(reference) / 12.0).exp2();
        if !(0.001..1e6).contains(&hz) {
            return Err(fault(&lines, 5));
        }
        // Each time round, the pattern moves on by `repeat`, and so reaches degrees this far apart.
        let stride = tune::math::gcd_u16(repeat.unsigned_abs() as u16, scale.size() as u16);
        let is_reached = |degree: &i32| {
            (pattern.iter().flatten()).any(|mapped| (degree - mapped) % i32::from(stride) == 0)
        };
        let table = scale.table_of(
            (0..scale.size()).filter(is_reached),
            |key| degree_of(key).filter(|_| (first..=last).contains(&(root_key + key))),
            Some(FixedRoot {
                key: root_key as u8,
                hz: hz as f32,
            }),
        );
        Ok(Self { text, table })
    }
}

/// The degree of each of the map's entries. The library gives them only for a key within its range,
/// counted from the reference key, so that key is moved past `first_key`.
fn pattern(kbm: &Kbm, size: i32, first_key: i32) -> Vec<Option<i32>> {
    let mut moved = kbm.clone();
    let entry = |place| {
        moved.root.ref_key = PianoKey::from_midi_number(first_key - place);
        moved.scale_degree_of(PianoKey::from_midi_number(first_key))
    };
    (0..size.max(1)).map(entry).collect()
}
