//! Mistakes in a kernel's source.

use std::ops::Range;

/// Bytes of the source.
pub(crate) type Span = Range<usize>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct SourceError {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The bytes to underline, which may be none.
    pub span: Range<usize>,
    pub message: String,
}

/// A `SourceError` before its line and column are counted.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub span: Span,
    pub message: String,
}

/// Returns a `Mistake` at a span. Its message is a variable, or is formatted.
macro_rules! bail {
    ($span:expr, $message:ident) => {
        return Err($crate::error::Mistake::new(&$span, $message).into())
    };
    ($span:expr, $($message:tt)+) => {
        return Err($crate::error::Mistake::new(&$span, format!($($message)+)).into())
    };
}
pub(crate) use bail;

impl Mistake {
    pub fn new(span: &Span, message: impl Into<String>) -> Self {
        Self {
            span: span.clone(),
            message: message.into(),
        }
    }

    pub fn locate(self, source: &str) -> SourceError {
        let before = source[..self.span.start].trim_start_matches('\u{feff}');
        let this_line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        SourceError {
            line: 1 + line_breaks(before),
            column: 1 + this_line.chars().count(),
            span: self.span,
            message: self.message,
        }
    }
}

/// Counts LF, CR LF and a lone CR as one each.
pub(crate) fn line_breaks(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}

/// "; did you mean `…`?" if one of the names is near enough, and else nothing.
pub(crate) fn suggestion<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> String {
    let wrong = wrong.to_lowercase();
    names
        .map(|name| (strsim::osa_distance(&wrong, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= (wrong.len() + 1) / 3)
        .min()
        .map_or_else(String::new, |(_, name)| format!("; did you mean `{name}`?"))
}
