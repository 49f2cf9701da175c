//! Statements and declarations.

use super::expression::{expression, literal, unary};
use super::input::{
    Input, Parsed, any_of, exactly, expect, is_next, name, nested, next, required, takes,
    value_type,
};
use crate::error::{Mistake, bail};
use crate::limits::MAX_TABLE_ENTRIES;
use crate::syntax::{
    Assignment, Declaration, Expression, Form, Initialiser, Loop, Statement, Type,
};
use crate::token::Token;
use winnow::combinator::{opt, repeat, separated};
use winnow::prelude::*;

const ASSIGNMENTS: [&str; 11] = [
    "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=",
];
const INCREMENTS: [&str; 2] = ["++", "--"];
const LOOP_FORM: &str =
    "a loop declares and steps one counter, as in `for (int i = 0; i < 8; i++)`";

pub(super) fn block<'s>(input: &mut Input<'_, 's>) -> Parsed<Vec<Statement<'s>>> {
    let opening = next(input)?;
    expect(input, "{")?;
    let mut statements = Vec::new();
    while !takes(input, "}")? {
        if is_next(input, "")? {
            bail!(opening.span, "this `{{` is never closed");
        }
        statements.push(statement(input)?);
    }
    Ok(statements)
}

fn statement<'s>(input: &mut Input<'_, 's>) -> Parsed<Statement<'s>> {
    nested(input, |input| match next(input)?.text {
        "{" => block(input).map(Statement::Block),
        "if" => branches(input),
        "for" => counted_loop(input),
        _ => {
            let statement = simple_statement(input)?;
            expect(input, ";")?;
            Ok(statement)
        }
    })
}

/// Up to its `;`.
fn simple_statement<'s>(input: &mut Input<'_, 's>) -> Parsed<Statement<'s>> {
    let span = next(input)?.span.clone();
    Ok(if is_next(input, ";")? {
        Statement::Block(Vec::new())
    } else if takes(input, "break")? {
        Statement::Break(span)
    } else if takes(input, "continue")? {
        Statement::Continue(span)
    } else if takes(input, "return")? {
        let value = (!is_next(input, ";")?).then(|| expression(input));
        Statement::Return(span, value.transpose()?)
    } else if let Some(declaration) = opt(declaration).parse_next(input)? {
        Statement::Declaration(declaration)
    } else {
        assignment_or_call(input)?
    })
}

fn branches<'s>(input: &mut Input<'_, 's>) -> Parsed<Statement<'s>> {
    let mut branches = Vec::new();
    let otherwise = loop {
        if !takes(input, "if")? {
            break Some(Box::new(statement(input)?));
        }
        expect(input, "(")?;
        let condition = expression(input)?;
        expect(input, ")")?;
        branches.push((condition, statement(input)?));
        if !takes(input, "else")? {
            break None;
        }
    };
    Ok(Statement::If(branches, otherwise))
}

fn counted_loop<'s>(input: &mut Input<'_, 's>) -> Parsed<Statement<'s>> {
    let keyword = exactly("for").parse_next(input)?;
    let malformed = || Mistake::new(&keyword.span, LOOP_FORM);
    expect(input, "(")?;
    let counter = opt(declaration).parse_next(input)?.ok_or_else(malformed)?;
    expect(input, ";")?;
    let condition = expression(input)?;
    expect(input, ";")?;
    let Statement::Assignment(step) = assignment_or_call(input)? else {
        return Err(malformed().into());
    };
    match (&counter.names[..], &step.target.form) {
        ([(declared, _)], Form::Name(stepped)) if declared.text == stepped.text => {}
        _ => return Err(malformed().into()),
    }
    expect(input, ")")?;
    Ok(Statement::For(Box::new(Loop {
        counter,
        condition,
        step,
        body: statement(input)?,
    })))
}

fn assignment_or_call<'s>(input: &mut Input<'_, 's>) -> Parsed<Statement<'s>> {
    let prefix = opt(any_of(&INCREMENTS)).parse_next(input)?;
    let target = unary(input)?;
    let increment = match prefix {
        None => opt(any_of(&INCREMENTS)).parse_next(input)?,
        some => some,
    };
    let (sign, value) = if let Some(sign) = increment {
        let (form, span) = (Form::Literal(Type::Int, 1), sign.span.clone());
        (sign, Expression { form, span })
    } else if let Form::Call(call) = target.form {
        return Ok(Statement::Call(call));
    } else if matches!(target.form, Form::Name(_)) && opt(name).parse_next(input)?.is_some() {
        let message = "this is not a type; the types are `float`, `int` and `bool`";
        bail!(target.span, message);
    } else {
        let sign = required("`=` or the like", any_of(&ASSIGNMENTS)).parse_next(input)?;
        (sign, expression(input)?)
    };
    let text = &sign.text[..sign.text.len() - 1];
    Ok(Statement::Assignment(Assignment {
        target,
        operator: (!text.is_empty()).then_some(Token { text, ..sign }),
        value,
    }))
}

/// Returns whether one of them makes a constant.
pub(super) fn qualifiers(input: &mut Input) -> Parsed<bool> {
    let qualifier = any_of(&["const", "constant", "__constant", "static", "inline"]);
    let words: Vec<Token> = repeat(0.., qualifier).parse_next(input)?;
    Ok(words.iter().any(|word| word.text.contains("const")))
}

pub(super) fn declaration<'s>(input: &mut Input<'_, 's>) -> Parsed<Declaration<'s>> {
    let first = next(input)?;
    let is_const = qualifiers(input)?;
    let kind = match is_const {
        true => required("a type", value_type).parse_next(input)?,
        false => value_type(input)?,
    };
    if first.text == "static" && !is_const {
        let message = "a kernel keeps nothing between calls, so a variable cannot be `static`";
        bail!(first.span, message);
    }
    Ok(Declaration {
        kind,
        is_const,
        names: separated(1.., declarator, exactly(",")).parse_next(input)?,
    })
}

fn declarator<'s>(input: &mut Input<'_, 's>) -> Parsed<(Token<'s>, Initialiser<'s>)> {
    let name = required("a name", name).parse_next(input)?;
    let initialiser = if takes(input, "[")? {
        Initialiser::Table(table(input, &name)?)
    } else if takes(input, "=")? {
        Initialiser::Value(expression(input)?)
    } else {
        Initialiser::Zero
    };
    Ok((name, initialiser))
}

/// From just after its `[`.
fn table<'s>(input: &mut Input<'_, 's>, name: &Token) -> Parsed<Vec<Expression<'s>>> {
    let length = opt(literal).parse_next(input)?;
    for symbol in ["]", "=", "{"] {
        expect(input, symbol)?;
    }
    let mut entries = vec![expression(input)?];
    while takes(input, ",")? && !is_next(input, "}")? {
        entries.push(expression(input)?);
    }
    expect(input, "}")?;
    let count = entries.len();
    let problem = if count > MAX_TABLE_ENTRIES {
        format!("a table can have at most {MAX_TABLE_ENTRIES} entries")
    } else if length.is_some_and(|it| !matches!(it, Form::Literal(_, n) if n as usize == count)) {
        format!("this table has {count} entries, which is not the length in its `[]`")
    } else {
        return Ok(entries);
    };
    bail!(name.span, problem)
}
