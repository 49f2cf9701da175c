//! The parser's input, and the parsers of single tokens.

use crate::error::{Mistake, bail};
use crate::limits::{MAX_NAME_BYTES, MAX_NESTING};
use crate::syntax::Type;
use crate::token::{Token, TokenKind};
use winnow::combinator::{alt, opt, peek};
use winnow::error::{ErrMode, ParserError};
use winnow::prelude::*;
use winnow::stream::{Stateful, TokenSlice};
use winnow::token::any;

/// Tokens without spaces and comments, and an empty one at the end. The state is the nesting so far.
pub(super) type Input<'t, 's> = Stateful<TokenSlice<'t, Token<'s>>, usize>;
pub(super) type Failure = ErrMode<Mistake>;
pub(super) type Parsed<T> = Result<T, Failure>;

/// A failure to backtrack from. `required` words those that are reported.
impl ParserError<Input<'_, '_>> for Mistake {
    type Inner = Self;

    fn from_input(_: &Input) -> Self {
        Self::new(&(0..0), "")
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

/// A mistake that has been worded is final: the parser tries no alternative.
impl From<Mistake> for Failure {
    fn from(mistake: Mistake) -> Self {
        ErrMode::Cut(mistake)
    }
}

pub(super) fn next<'t, 's>(input: &mut Input<'t, 's>) -> Parsed<&'t Token<'s>> {
    peek(any).parse_next(input)
}

/// One past the last byte that has been parsed.
pub(super) fn position(input: &Input) -> usize {
    let last = input.input.previous_tokens().next();
    last.map_or(0, |token| token.span.end)
}

pub(super) fn token_if<'t, 's: 't>(
    accepts: impl Fn(&Token) -> bool,
) -> impl Parser<Input<'t, 's>, Token<'s>, Failure> {
    any.verify(move |token: &Token| accepts(token))
        .map(Token::clone)
}

pub(super) fn exactly<'t, 's: 't>(text: &str) -> impl Parser<Input<'t, 's>, Token<'s>, Failure> {
    token_if(move |token| token.text == text)
}

pub(super) fn any_of<'t, 's: 't>(texts: &[&str]) -> impl Parser<Input<'t, 's>, Token<'s>, Failure> {
    token_if(move |token| texts.contains(&token.text))
}

pub(super) fn is_next(input: &mut Input, text: &str) -> Parsed<bool> {
    Ok(next(input)?.text == text)
}

pub(super) fn takes(input: &mut Input, text: &str) -> Parsed<bool> {
    Ok(opt(exactly(text)).parse_next(input)?.is_some())
}

pub(super) fn name<'s>(input: &mut Input<'_, 's>) -> Parsed<Token<'s>> {
    let is_name = |it: &Token| it.kind == TokenKind::Name && advice(it.text).is_none();
    let name = token_if(is_name).parse_next(input)?;
    if name.text.len() > MAX_NAME_BYTES {
        let message = format!("a name can have at most {MAX_NAME_BYTES} letters");
        bail!(name.span, message);
    }
    Ok(name)
}

pub(super) fn value_type(input: &mut Input) -> Parsed<Type> {
    alt((
        exactly("float").value(Type::Float),
        exactly("int").value(Type::Int),
        exactly("bool").value(Type::Bool),
    ))
    .parse_next(input)
}

/// Where the parser does not match, says that `what` was expected.
pub(super) fn required<'t, 's: 't, T>(
    what: &str,
    mut parser: impl Parser<Input<'t, 's>, T, Failure>,
) -> impl Parser<Input<'t, 's>, T, Failure> {
    move |input: &mut Input<'t, 's>| {
        let found = next(input)?;
        let parsed = opt(parser.by_ref()).parse_next(input)?;
        parsed.ok_or_else(|| Mistake::new(&found.span, unexpected(found, what)).into())
    }
}

/// A missing symbol is reported where it belongs, which may be a line before what is found.
pub(super) fn expect(input: &mut Input, symbol: &str) -> Parsed<()> {
    if takes(input, symbol)? {
        return Ok(());
    }
    let (found, here) = (next(input)?, position(input));
    let message = unexpected(found, &format!("`{symbol}`"));
    if found.kind == TokenKind::Invalid || advice(found.text).is_some() {
        bail!(found.span, message);
    }
    bail!(here..here, message)
}

/// Parses one level deeper, which bounds the stack.
pub(super) fn nested<'t, 's, T>(
    input: &mut Input<'t, 's>,
    parser: impl FnOnce(&mut Input<'t, 's>) -> Parsed<T>,
) -> Parsed<T> {
    if input.state == MAX_NESTING {
        let span = &next(input)?.span;
        bail!(span, "this is nested more than {MAX_NESTING} deep");
    }
    input.state += 1;
    let parsed = parser(input);
    input.state -= 1;
    parsed
}

fn unexpected(found: &Token, expected: &str) -> String {
    let text = found.text;
    match (found.kind, advice(text)) {
        (_, Some(advice)) => advice.to_owned(),
        _ if text.is_empty() => format!("expected {expected}, but the file ends"),
        (TokenKind::Invalid, _) if text.starts_with("/*") => {
            "this comment is never closed with `*/`".to_owned()
        }
        (TokenKind::Invalid, _) => {
            format!("`{}` cannot be used outside a comment", text.escape_debug())
        }
        (_, _) if matches!(text, "=" | "++" | "--") => format!(
            "expected {expected}, found `{text}`: an assignment is a statement of its own, and `==` compares"
        ),
        _ => format!("expected {expected}, found `{text:.40}`"),
    }
}

/// For C that the language leaves out, and for what a word processor makes of a minus.
fn advice(text: &str) -> Option<&'static str> {
    Some(match text {
        "#" => "there is no preprocessor; for a constant, write `const float NAME = 1.0f;`",
        "while" | "do" | "goto" => "the only loop is `for`, with constant bounds",
        "switch" | "case" => "there is no `switch`; use `if` and `else if`",
        "double" | "long" | "short" | "char" | "unsigned" | "uint" | "float2" | "float4"
        | "struct" | "typedef" | "enum" => "the only types are `float`, `int` and `bool`",
        "kernel" | "__kernel" => "leave this word out: a kernel starts `void name(Partial *p)`",
        "." => "a field is reached with `->`, as in `p->hz`",
        "−" | "–" | "—" => "this dash is not a minus sign; type `-`",
        _ => return None,
    })
}
