//! C's conversions and operators, as operations of the graph.

use super::state::{Checked, Typed};
use crate::error::Mistake;
use crate::graph::{Graph, Value, ZERO};
use crate::operation::Operation;
use crate::syntax::Type;
use crate::token::Token;

const SIGN_BIT: u32 = 1 << 31;

pub(super) fn convert(graph: &mut Graph, Typed { kind, value }: Typed, to: Type) -> Value {
    let is_zero = match (kind, to) {
        (Type::Bool | Type::Int, Type::Float) => return graph.step(Operation::ToFloat, &[value]),
        (Type::Float, Type::Int) => return graph.step(Operation::ToInt, &[value]),
        (Type::Int, Type::Bool) => graph.step(Operation::IntEqual, &[value, ZERO]),
        (Type::Float, Type::Bool) => graph.step(Operation::Equal, &[value, ZERO]),
        _ => return value,
    };
    graph.not(is_zero)
}

/// C's "usual arithmetic conversions".
pub(super) fn balance(graph: &mut Graph, operands: [Typed; 2]) -> (Type, [Value; 2]) {
    let is_float = operands.iter().any(|operand| operand.kind == Type::Float);
    let kind = if is_float { Type::Float } else { Type::Int };
    (kind, operands.map(|operand| convert(graph, operand, kind)))
}

pub(super) fn unary(graph: &mut Graph, operator: &Token, operand: Typed) -> Checked<Typed> {
    let Typed { kind, value } = operand;
    let (kind, value) = match (operator.text, kind) {
        ("!", _) => {
            let truth = convert(graph, operand, Type::Bool);
            (Type::Bool, graph.not(truth))
        }
        ("+", _) => (kind, value),
        ("-", Type::Float) => {
            let sign = graph.constant(SIGN_BIT);
            (kind, graph.step(Operation::Xor, &[value, sign]))
        }
        ("-", _) => (
            Type::Int,
            graph.step(Operation::IntSubtract, &[ZERO, value]),
        ),
        (_, Type::Float) => return Err(needs_ints(operator)),
        _ => {
            let ones = graph.constant(u32::MAX);
            (Type::Int, graph.step(Operation::Xor, &[value, ones]))
        }
    };
    Ok(Typed { kind, value })
}

/// All but `&&` and `||`, whose right side is not always reached.
pub(super) fn binary(graph: &mut Graph, operator: &Token, operands: [Typed; 2]) -> Checked<Typed> {
    use Operation::*;
    let (common, [a, b]) = balance(graph, operands);
    let (for_ints, for_floats, kind) = match operator.text {
        "+" => (IntAdd, Some(Add), common),
        "-" => (IntSubtract, Some(Subtract), common),
        "*" => (IntMultiply, Some(Multiply), common),
        "/" => (IntDivide, Some(Divide), common),
        "<" | ">" => (IntLess, Some(Less), Type::Bool),
        "<=" | ">=" => (IntLessOrEqual, Some(LessOrEqual), Type::Bool),
        "==" | "!=" => (IntEqual, Some(Equal), Type::Bool),
        "%" => (IntRemainder, None, common),
        "&" => (And, None, common),
        "|" => (Or, None, common),
        "^" => (Xor, None, common),
        "<<" => (ShiftLeft, None, common),
        _ => (ShiftRight, None, common),
    };
    let operation = match common {
        Type::Float => for_floats.ok_or_else(|| needs_ints(operator))?,
        _ => for_ints,
    };
    let value = match operator.text {
        ">" | ">=" => graph.step(operation, &[b, a]),
        "!=" => {
            let is_equal = graph.step(operation, &[a, b]);
            graph.not(is_equal)
        }
        _ => graph.step(operation, &[a, b]),
    };
    Ok(Typed { kind, value })
}

fn needs_ints(Token { text, span, .. }: &Token) -> Mistake {
    let hint = match *text {
        "%" => "for a `float`, use `fmod(x, y)`",
        "^" => "for a power, use `pow(x, y)`",
        _ => "convert a `float` with `(int)`",
    };
    Mistake::new(span, format!("`{text}` works on `int` only; {hint}"))
}
