//! Settles whether `1,500` and `1.500` are one and a half, from the rest of the file.

use anyhow::{Result, ensure};

pub(super) struct DecimalMark {
    /// The mark that goes with the file's delimiter.
    usual: char,
    /// Those seen in numbers that can be read in only one way.
    proven: Vec<char>,
}

impl DecimalMark {
    pub fn new(delimiter: u8) -> Self {
        Self {
            usual: if delimiter == b';' { ',' } else { '.' },
            proven: Vec::new(),
        }
    }

    pub fn observe(&mut self, cell: &str) {
        if let Some((mark, false)) = lone_mark(cell)
            && !self.proven.contains(&mark)
        {
            self.proven.push(mark);
        }
    }

    pub fn to_point(&self, cell: &str) -> Result<String> {
        let Some((mark, could_group)) = lone_mark(cell) else {
            return Ok(cell.to_owned());
        };
        let is_decimal = match self.proven[..] {
            [] => mark == self.usual,
            [proven] => mark == proven,
            _ => false,
        };
        let (decimal, whole) = (cell.replace(mark, "."), cell.replace(mark, ""));
        ensure!(
            is_decimal || !could_group,
            "`{cell:.40}` is ambiguous: write {whole:.40}, or add a fourth decimal if it is a fraction"
        );
        Ok(decimal)
    }
}

/// A number's only point or comma, and whether it could be grouping thousands.
fn lone_mark(cell: &str) -> Option<(char, bool)> {
    let (before, after) = cell.split_once(['.', ','])?;
    let mark = cell[before.len()..].chars().next()?;
    let thousands = &before[before
        .trim_end_matches(|letter: char| letter.is_ascii_digit())
        .len()..];
    let could_group = (1..=3).contains(&thousands.len())
        && !thousands.starts_with('0')
        && !before.contains(':')
        && after.bytes().take_while(u8::is_ascii_digit).count() == 3
        && !after.contains(['e', 'E']);
    (!after.contains(['.', ','])).then_some((mark, could_group))
}
