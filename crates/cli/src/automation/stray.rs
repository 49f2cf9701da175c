//! Tells a column of remarks from a control whose name is misspelt.

use sinebank_engine::controls::Control;

const LEAST_LIKENESS: f64 = 0.7;
/// Apart at spaces.
const UNITS: &str =
    "% percent st semi semitone semitones c ct cent cents oct x db hz k khz ms s l r";

/// A column whose heading names no control.
pub(super) struct UnknownColumn {
    pub name: String,
    /// The control whose id is nearly the heading.
    meant: Option<Control>,
}

impl UnknownColumn {
    pub fn new(name: &str) -> Self {
        let start = String::from_iter(name.chars().take(40));
        let likeness = |it: Control| (strsim::normalized_damerau_levenshtein(&start, it.id()), it);
        let nearest = Control::all()
            .map(likeness)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            name: name.to_owned(),
            meant: nearest.filter(|it| it.0 >= LEAST_LIKENESS).map(|it| it.1),
        }
    }

    /// A note or a choice, such as `A` or `major`, is a word except under a misspelt heading.
    pub fn holds_value(&self, cell: &str) -> bool {
        let is_any_of =
            |words: &str, word: &str| words.split(' ').any(|it| word.eq_ignore_ascii_case(it));
        let number = cell.trim_end_matches(|it: char| it.is_ascii_alphabetic() || it == '%');
        let unit = &cell[number.len()..];
        let is_number = number.contains(|it: char| it.is_ascii_digit())
            && number
                .chars()
                .all(|it| it.is_ascii_digit() || "+-−.,eE ".contains(it))
            && (unit.is_empty() || is_any_of(UNITS, unit));
        is_number
            || is_any_of("on off true false", cell)
            || self.meant.is_some_and(|it| it.spec().parse(cell).is_ok())
    }
}
