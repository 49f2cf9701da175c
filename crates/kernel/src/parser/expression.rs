//! Expressions, by precedence climbing.

use super::input::{
    Input, Parsed, any_of, exactly, expect, is_next, name, nested, next, position, required, takes,
    token_if, value_type,
};
use crate::error::bail;
use crate::syntax::{Call, Expression, Form, Type};
use crate::token::{Token, TokenKind};
use winnow::combinator::{alt, opt, preceded, separated};
use winnow::prelude::*;

/// C's binary operators, loosest first.
const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub(super) fn expression<'s>(input: &mut Input<'_, 's>) -> Parsed<Expression<'s>> {
    nested(input, |input| {
        let condition = chain(input, 0)?;
        if !takes(input, "?")? {
            return Ok(condition);
        }
        let (start, chosen) = (condition.span.start, expression(input)?);
        expect(input, ":")?;
        let form = Form::Conditional(Box::new([condition, chosen, expression(input)?]));
        Ok(spanning(start, input, form))
    })
}

/// Operands joined by operators that bind at least as tightly as `loosest`.
fn chain<'s>(input: &mut Input<'_, 's>, loosest: usize) -> Parsed<Expression<'s>> {
    let first = unary(input)?;
    let mut rest = Vec::new();
    for level in (loosest..PRECEDENCE.len()).rev() {
        while let Some(operator) = opt(any_of(PRECEDENCE[level])).parse_next(input)? {
            rest.push((operator, nested(input, |input| chain(input, level + 1))?));
        }
    }
    if rest.is_empty() {
        return Ok(first);
    }
    let start = first.span.start;
    Ok(spanning(start, input, Form::Chain(Box::new(first), rest)))
}

pub(super) fn unary<'s>(input: &mut Input<'_, 's>) -> Parsed<Expression<'s>> {
    let start = next(input)?.span.start;
    let form = if let Some(operator) = opt(any_of(&["-", "+", "!", "~"])).parse_next(input)? {
        Form::Unary(operator, Box::new(nested(input, unary)?))
    } else if let Some(kind) = opt(preceded(exactly("("), value_type)).parse_next(input)? {
        expect(input, ")")?;
        Form::Cast(kind, Box::new(nested(input, unary)?))
    } else {
        required("a value", alt((bracketed, literal, reference))).parse_next(input)?
    };
    Ok(spanning(start, input, form))
}

fn bracketed<'s>(input: &mut Input<'_, 's>) -> Parsed<Form<'s>> {
    let inner = preceded(exactly("("), expression).parse_next(input)?;
    expect(input, ")")?;
    Ok(inner.form)
}

/// What starts with a name.
fn reference<'s>(input: &mut Input<'_, 's>) -> Parsed<Form<'s>> {
    let first = name(input)?;
    Ok(if takes(input, "->")? {
        Form::Field(first, required("a field", name).parse_next(input)?)
    } else if takes(input, "[")? {
        let index = expression(input)?;
        expect(input, "]")?;
        Form::Entry(first, Box::new(index))
    } else if takes(input, "(")? {
        let arguments = match is_next(input, ")")? {
            true => Vec::new(),
            false => separated(1.., expression, exactly(",")).parse_next(input)?,
        };
        expect(input, ")")?;
        Form::Call(Call {
            name: first,
            arguments,
        })
    } else {
        Form::Name(first)
    })
}

pub(super) fn literal<'s>(input: &mut Input<'_, 's>) -> Parsed<Form<'s>> {
    if let Some(truth) = opt(any_of(&["true", "false"])).parse_next(input)? {
        return Ok(Form::Literal(Type::Bool, u32::from(truth.text == "true")));
    }
    let Token { text, span, .. } = token_if(|it| it.kind == TokenKind::Number).parse_next(input)?;
    number(text).or_else(|problem| bail!(span, "`{text:.40}` {problem}"))
}

fn number<'s>(text: &str) -> Result<Form<'s>, &'static str> {
    if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        let bits = u32::from_str_radix(digits, 16).map_err(|_| "is not a 32-bit number")?;
        return Ok(Form::Literal(Type::Int, bits));
    }
    if !text.bytes().all(|byte| byte.is_ascii_digit()) {
        let digits = text.strip_suffix(['f', 'F']).unwrap_or(text);
        return match digits.parse::<f32>() {
            Ok(value) if value.is_finite() => Ok(Form::Literal(Type::Float, value.to_bits())),
            Ok(_) => Err("is too large for a `float`"),
            Err(_) => Err("is not a number"),
        };
    }
    match text.parse::<i32>() {
        Ok(8..) if text.starts_with('0') => Err("would be octal in C; leave out the first 0"),
        Ok(value) => Ok(Form::Literal(Type::Int, value.cast_unsigned())),
        Err(_) => Err("is too large for an `int`; add `.0f` to make it a `float`"),
    }
}

fn spanning<'s>(start: usize, input: &Input, form: Form<'s>) -> Expression<'s> {
    let span = start..position(input);
    Expression { form, span }
}
