//! Checks expressions.

use super::operators::{balance, binary, convert, unary};
use super::state::{Binding, Checked, Checker, Typed};
use crate::error::bail;
use crate::field::Field;
use crate::graph::{Node, Value};
use crate::operation::Operation;
use crate::syntax::{Call, Expression, Form, Type};
use crate::token::Token;

impl<'a> Checker<'a> {
    pub fn expression(&mut self, expression: &'a Expression<'a>) -> Checked<Typed> {
        self.check_limits(&expression.span)?;
        self.nested(|checker| checker.form(&expression.form))
    }

    pub fn expression_as(&mut self, kind: Type, expression: &'a Expression<'a>) -> Checked<Value> {
        let typed = self.expression(expression)?;
        Ok(convert(&mut self.graph, typed, kind))
    }

    fn form(&mut self, form: &'a Form<'a>) -> Checked<Typed> {
        let (kind, value) = match form {
            Form::Literal(kind, bits) => (*kind, self.graph.constant(*bits)),
            Form::Cast(kind, operand) => (*kind, self.expression_as(*kind, operand)?),
            Form::Field(pointer, name) => match self.field(pointer, name)? {
                Field::Value(knob) => (Type::Float, self.knob_value(knob, name)?),
                field => {
                    let output = field.output_index().map(|index| self.outputs[index]);
                    let input = || self.graph.add(Node::Input(field));
                    (Type::Float, output.unwrap_or_else(input))
                }
            },
            Form::Name(name) => return self.variable(name),
            Form::Entry(name, index) => return self.entry(name, index),
            Form::Conditional(parts) => return self.conditional(parts),
            Form::Call(call @ Call { name, .. }) => match self.call(call)? {
                Some(result) => return Ok(result),
                None => bail!(name.span, "{name} is `void`, so it has no value"),
            },
            Form::Unary(operator, operand) => {
                let operand = self.expression(operand)?;
                return unary(&mut self.graph, operator, operand);
            }
            Form::Chain(first, rest) => {
                let first = self.expression(first)?;
                return (rest.iter()).try_fold(first, |left, (operator, right)| {
                    self.operate(left, operator, right)
                });
            }
        };
        Ok(Typed { kind, value })
    }

    fn variable(&mut self, name: &Token) -> Checked<Typed> {
        let text = name.text;
        let message = match self.look_up(name)? {
            Binding::Constant(current) | Binding::Variable { current, .. } => return Ok(current),
            Binding::Table(..) => format!("`{text}` is a table; take an entry, as in `{text}[0]`"),
            Binding::Partial => format!("`{text}` is a partial; take a field, as in `{text}->hz`"),
        };
        bail!(name.span, message)
    }

    /// An index past either end gives the entry at that end.
    fn entry(&mut self, name: &Token, index: &'a Expression<'a>) -> Checked<Typed> {
        let Binding::Table(kind, entries) = self.look_up(name)? else {
            bail!(name.span, "{name} is not a table");
        };
        let place = self.expression(index)?;
        if place.kind == Type::Float {
            let message = "an index is an `int`; convert this with `(int)`";
            bail!(index.span, message);
        }
        self.steps += entries.len();
        let mut value = entries[0];
        for (position, &entry) in (1..).zip(&entries[1..]) {
            let operands = [self.graph.constant(position), place.value];
            let is_reached = self.graph.step(Operation::IntLessOrEqual, &operands);
            value = self.graph.select(is_reached, entry, value);
        }
        Ok(Typed { kind, value })
    }

    fn conditional(&mut self, [condition, a, b]: &'a [Expression<'a>; 3]) -> Checked<Typed> {
        let holds = self.expression_as(Type::Bool, condition)?;
        let fails = self.graph.not(holds);
        let a = self.only_if(holds, |checker| checker.expression(a))?;
        let b = self.only_if(fails, |checker| checker.expression(b))?;
        let (kind, [a, b]) = balance(&mut self.graph, [a, b]);
        let value = self.graph.select(holds, a, b);
        Ok(Typed { kind, value })
    }

    pub fn operate(
        &mut self,
        left: Typed,
        operator: &Token,
        right: &'a Expression<'a>,
    ) -> Checked<Typed> {
        if !matches!(operator.text, "&&" | "||") {
            let right = self.expression(right)?;
            return binary(&mut self.graph, operator, [left, right]);
        }
        let kind = Type::Bool;
        let left = convert(&mut self.graph, left, kind);
        let value = if operator.text == "&&" {
            let right = self.only_if(left, |checker| checker.expression_as(kind, right))?;
            self.graph.and(left, right)
        } else {
            let fails = self.graph.not(left);
            let right = self.only_if(fails, |checker| checker.expression_as(kind, right))?;
            self.graph.or(left, right)
        };
        Ok(Typed { kind, value })
    }
}
