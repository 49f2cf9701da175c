//! Cuts source into tokens. Every byte belongs to one, whatever the text.

use crate::error::Span;
use std::fmt;
use winnow::combinator::{alt, opt, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, one_of, rest, take_till, take_until, take_while};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Space,
    Comment,
    Keyword,
    Type,
    Name,
    /// Only an editor's `tokens` tell these two from other names. A field comes after `->`.
    Field,
    BuiltIn,
    /// Anything that starts as a number does. The parser reads its value.
    Number,
    Symbol,
    Invalid,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    /// Bytes of the source.
    pub span: Span,
}

/// As a message quotes it.
impl fmt::Display for Token<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}`", self.text)
    }
}

const LONG_SYMBOLS: [&str; 21] = [
    "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=",
];

pub(crate) fn lex(source: &str) -> impl Iterator<Item = Token<'_>> {
    let mut unread = source;
    std::iter::from_fn(move || {
        let start = source.len() - unread.len();
        let (kind, text) = kind.with_taken().parse_next(&mut unread).ok()?;
        let span = start..start + text.len();
        Some(Token { kind, text, span })
    })
}

fn kind(input: &mut &str) -> Result<TokenKind, EmptyError> {
    // Text pasted from a web page or saved on Windows has spaces of no width.
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    let comment = alt((
        ("//", take_till(0.., ['\n', '\r'])).value(TokenKind::Comment),
        ("/*", take_until(0.., "*/"), "*/").value(TokenKind::Comment),
        ("/*", rest).value(TokenKind::Invalid),
    ));
    let symbol = alt((
        alt(LONG_SYMBOLS).void(),
        one_of(|c| "+-*/%<>=!~&|^?:;,.(){}[]".contains(c)).void(),
    ));
    alt((
        take_while(1.., is_space).value(TokenKind::Space),
        comment,
        number.value(TokenKind::Number),
        take_while(1.., is_word_letter).map(kind_of_word),
        symbol.value(TokenKind::Symbol),
        any.value(TokenKind::Invalid),
    ))
    .parse_next(input)
}

fn kind_of_word(word: &str) -> TokenKind {
    match word {
        "float" | "int" | "bool" | "void" | "Partial" => TokenKind::Type,
        "if" | "else" | "for" | "break" | "continue" | "return" | "true" | "false" | "const"
        | "constant" | "__constant" | "static" | "inline" => TokenKind::Keyword,
        _ => TokenKind::Name,
    }
}

/// C's "preprocessing number", so that `1.2.3` and `440Hz` are each one mistake.
fn number(input: &mut &str) -> Result<(), EmptyError> {
    let exponent = (one_of(['e', 'E']), one_of(['+', '-'])).void();
    let letter = one_of(|c| is_word_letter(c) || c == '.').void();
    (opt('.'), one_of('0'..='9')).parse_next(input)?;
    repeat(0.., alt((exponent, letter))).parse_next(input)
}

fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}
