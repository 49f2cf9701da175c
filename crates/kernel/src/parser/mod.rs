//! Parses source into a syntax tree.

mod expression;
mod input;
mod statement;

use crate::error::{Mistake, bail};
use crate::syntax::{Function, Item, Parameter};
use crate::token::{Token, TokenKind, lex};
use input::{Input, Parsed, exactly, expect, is_next, name, next, required, takes, value_type};
use statement::{block, declaration, qualifiers};
use winnow::combinator::{alt, opt, separated};
use winnow::error::ErrMode;
use winnow::prelude::*;
use winnow::stream::TokenSlice;

pub(crate) fn parse(source: &str) -> Result<Vec<Item<'_>>, Mistake> {
    let end = source.len()..source.len();
    let mut tokens = Vec::from_iter(lex(source));
    tokens.retain(|it| !matches!(it.kind, TokenKind::Space | TokenKind::Comment));
    tokens.push(Token {
        kind: TokenKind::Space,
        text: "",
        span: end.clone(),
    });
    let mut input = Input {
        input: TokenSlice::new(&tokens),
        state: 0,
    };
    items(&mut input).map_err(|failure| match failure {
        ErrMode::Cut(mistake) | ErrMode::Backtrack(mistake) => mistake,
        ErrMode::Incomplete(_) => Mistake::new(&end, "the file ends too soon"),
    })
}

fn items<'s>(input: &mut Input<'_, 's>) -> Parsed<Vec<Item<'s>>> {
    let mut items = Vec::new();
    while !is_next(input, "")? {
        if !takes(input, ";")? {
            let item = alt((function.map(Item::Function), constants));
            items.push(required("a function or a constant", item).parse_next(input)?);
        }
    }
    Ok(items)
}

fn constants<'s>(input: &mut Input<'_, 's>) -> Parsed<Item<'s>> {
    let first = next(input)?;
    let declaration = declaration(input)?;
    if !declaration.is_const {
        let message = "outside a function there are only constants; start this with `const`";
        bail!(first.span, message);
    }
    expect(input, ";")?;
    Ok(Item::Constants(declaration))
}

fn function<'s>(input: &mut Input<'_, 's>) -> Parsed<Function<'s>> {
    let start = next(input)?.span.start;
    qualifiers(input)?;
    let result = alt((exactly("void").value(None), value_type.map(Some))).parse_next(input)?;
    let name = required("a name", name).parse_next(input)?;
    match result {
        None => expect(input, "(")?,
        Some(_) => exactly("(").void().parse_next(input)?,
    }
    let parameters = match takes(input, "void")? || is_next(input, ")")? {
        true => Vec::new(),
        false => separated(1.., parameter, exactly(",")).parse_next(input)?,
    };
    expect(input, ")")?;
    Ok(Function {
        start,
        result,
        name,
        parameters,
        body: block(input)?,
    })
}

fn parameter<'s>(input: &mut Input<'_, 's>) -> Parsed<Parameter<'s>> {
    opt(exactly("const")).parse_next(input)?;
    let any_type = alt((exactly("Partial").value(None), value_type.map(Some)));
    let kind = required("`Partial *`, `float`, `int` or `bool`", any_type).parse_next(input)?;
    if kind.is_none() {
        expect(input, "*")?;
    }
    let name = required("a name", name).parse_next(input)?;
    Ok(Parameter { kind, name })
}
