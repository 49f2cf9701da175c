//! Reads a kernel's description and what it says of its knobs, from the comments above it.

use crate::error::{Span, line_breaks};
use crate::field::KNOBS;
use crate::token::{Token, TokenKind};

#[derive(Clone, Debug, Default)]
pub(crate) struct Documentation {
    pub description: String,
    pub knobs: [Option<KnobLine>; KNOBS],
}

#[derive(Clone, Debug)]
pub(crate) struct KnobLine {
    /// All that follows `knob1:`.
    pub text: String,
    /// Of its comment.
    pub span: Span,
}

impl KnobLine {
    /// The name, and the range that may follow it.
    pub fn split(&self) -> (&str, &str) {
        let (name, range) = self.text.split_once([',', ';']).unwrap_or((&self.text, ""));
        (name.trim(), range)
    }
}

impl Documentation {
    /// `before` runs from the start of the kernel before, or of the file, up to this one.
    ///
    /// Its comment is the nearest that names a knob, whatever stands between. Failing that, it is the
    /// nearest with no blank line or function between.
    pub fn from_comments(before: &[Token]) -> Self {
        let (mut blocks, mut attached_from, mut depth) = (vec![Vec::new()], 0, 0);
        for (index, token) in before.iter().enumerate() {
            let ends_paragraph = match (token.kind, token.text) {
                (TokenKind::Comment, _) if depth == 0 => {
                    blocks.last_mut().into_iter().for_each(|it| it.push(token));
                    continue;
                }
                (TokenKind::Comment, _) => continue,
                (TokenKind::Space, text) if line_breaks(text) < 2 || depth > 0 => continue,
                (TokenKind::Space, _) => true,
                (_, "{") => {
                    depth += 1;
                    // A function's body follows its parameters, and a table's entries an `=`.
                    let is_code =
                        |it: &&Token| !matches!(it.kind, TokenKind::Space | TokenKind::Comment);
                    (before[..index].iter().rfind(is_code)).is_some_and(|it| it.text == ")")
                }
                (_, text) => {
                    depth -= i32::from(text == "}");
                    false
                }
            };
            if blocks.last().is_some_and(|block| !block.is_empty()) {
                blocks.push(Vec::new());
            }
            if ends_paragraph {
                attached_from = blocks.len() - 1;
            }
        }
        let all = Vec::from_iter(blocks.iter().map(|block| Self::from_block(block)));
        let described = (all[attached_from..].iter()).rfind(|it| !it.description.is_empty());
        let labelled = all.iter().rfind(|it| it.knobs.iter().any(Option::is_some));
        let mut own = labelled.or(described).cloned().unwrap_or_default();
        if let Some(described) = described.filter(|_| own.description.is_empty()) {
            own.description.clone_from(&described.description);
        }
        own
    }

    fn from_block(comments: &[&Token]) -> Self {
        let (mut documentation, mut description) = (Self::default(), Vec::new());
        for comment in comments {
            for line in comment.text.trim_end_matches("*/").split(['\n', '\r']) {
                let line = line.trim_start().trim_start_matches(['/', '*']);
                let Some((index, text)) = knob_line(line) else {
                    description.push(line);
                    continue;
                };
                let span = comment.span.clone();
                documentation.knobs[index] = (!text.is_empty()).then_some(KnobLine { text, span });
            }
        }
        documentation.description = printable(&description.join(" "));
        documentation
    }
}

/// From `knob1: Depth`, `Knob 1 = Depth` or the like.
fn knob_line(line: &str) -> Option<(usize, String)> {
    let (key, text) = line.split_once([':', '='])?;
    let key = key.trim().to_ascii_lowercase();
    let number: usize = key.strip_prefix("knob")?.trim().parse().ok()?;
    (1..=KNOBS)
        .contains(&number)
        .then(|| (number - 1, printable(text)))
}

/// With single spaces, and no control codes for a terminal to obey.
fn printable(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}
