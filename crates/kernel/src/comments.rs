//! Reads a kernel's description and its knobs' names from the comments just above it.

use crate::error::line_breaks;
use crate::field::KNOBS;
use crate::token::{Token, TokenKind};

#[derive(Debug, Default)]
pub(crate) struct Documentation {
    pub description: String,
    pub knob_names: [Option<String>; KNOBS],
}

impl Documentation {
    /// `before` is all that comes before the kernel. A blank line ends its comments.
    pub fn from_comments(before: &[Token]) -> Self {
        let belongs = |token: &Token| match token.kind {
            TokenKind::Space => line_breaks(token.text) < 2,
            kind => kind == TokenKind::Comment,
        };
        let start = before.iter().rposition(|token| !belongs(token));
        let lines = before[start.map_or(0, |index| index + 1)..]
            .iter()
            .filter(|token| token.kind == TokenKind::Comment)
            .flat_map(|comment| comment.text.trim_end_matches("*/").split(['\n', '\r']))
            .map(|line| line.trim_start().trim_start_matches(['/', '*']));

        let mut documentation = Self::default();
        let mut description = Vec::new();
        for line in lines {
            match knob_name(line) {
                Some((index, name)) => {
                    documentation.knob_names[index] = Some(name).filter(|name| !name.is_empty());
                }
                None => description.push(line),
            }
        }
        documentation.description = printable(&description.join(" "));
        documentation
    }
}

/// From `knob1: Depth`, `Knob 1 = Depth` or the like.
fn knob_name(line: &str) -> Option<(usize, String)> {
    let (key, name) = line.split_once([':', '='])?;
    let key = key.trim().to_ascii_lowercase();
    let number: usize = key.strip_prefix("knob")?.trim().parse().ok()?;
    (1..=KNOBS)
        .contains(&number)
        .then(|| (number - 1, printable(name)))
}

/// With single spaces, and no control codes for a terminal to obey.
fn printable(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}
