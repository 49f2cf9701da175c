//! Checks calls, and inlines them.

use super::built_ins::{BUILT_INS, intrinsic};
use super::operators::convert;
use super::state::{Activation, Binding, Checked, Checker, Typed};
use crate::error::{Mistake, bail, suggestion};
use crate::graph::{TRUE, Value, ZERO};
use crate::syntax::{Call, Expression, Form, Function, Type};
use crate::token::Token;

/// `None` for the pointer to the partial.
type Argument = Option<Typed>;

impl<'a> Checker<'a> {
    /// Gives `None` for a `void` function.
    pub fn call(&mut self, Call { name, arguments }: &'a Call<'a>) -> Checked<Option<Typed>> {
        self.check_limits(&name.span)?;
        let values = arguments.iter().map(|argument| self.argument(argument));
        let values: Vec<Argument> = values.collect::<Checked<_>>()?;
        if let Some((kind, operation)) =
            intrinsic(name.text).filter(|_| self.activation.is_built_in)
        {
            let operands = Vec::from_iter(values.iter().flatten().map(|typed| typed.value));
            let value = operation.map_or(operands[0], |it| self.graph.step(it, &operands));
            return Ok(Some(Typed { kind, value }));
        }

        let (function, is_built_in) = self.resolve(name, &values)?;
        let mut converted = Vec::new();
        for ((parameter, value), argument) in function.parameters.iter().zip(values).zip(arguments)
        {
            converted.push(match (parameter.kind, value) {
                (Some(kind), Some(typed)) => convert(&mut self.graph, typed, kind),
                (None, None) => ZERO,
                (None, _) => bail!(argument.span, "{name} takes the partial here"),
                (_, None) => bail!(argument.span, "{name} takes a number here"),
            });
        }
        let value = match self.is_dead() {
            true => ZERO,
            false => (self.inline(function, is_built_in, &converted)).map_err(|mut mistake| {
                if is_built_in {
                    mistake.span = name.span.clone();
                }
                mistake
            })?,
        };
        Ok(function.result.map(|kind| Typed { kind, value }))
    }

    /// Checks the function's body with these arguments, and gives its result.
    pub fn inline(
        &mut self,
        function: &'a Function<'a>,
        is_built_in: bool,
        arguments: &[Value],
    ) -> Checked<Value> {
        let callee = Activation {
            function: Some(function),
            is_built_in,
            ..Activation::default()
        };
        let (caller, live) = (std::mem::replace(&mut self.activation, callee), self.live);
        // Without the partial it has no effects, so its result need not depend on who calls it.
        if !self.is_dead() && function.parameters.iter().all(|it| it.kind.is_some()) {
            self.live = TRUE;
        }
        for (parameter, &value) in function.parameters.iter().zip(arguments) {
            let variable = |kind| Binding::Variable {
                current: Typed { kind, value },
                readers: self.live,
            };
            let binding = parameter.kind.map_or(Binding::Partial, variable);
            self.bind(&parameter.name, binding)?;
        }
        self.statements(&function.body)?;
        self.live = live;
        let callee = std::mem::replace(&mut self.activation, caller);
        Ok(callee.result.unwrap_or(ZERO))
    }

    fn argument(&mut self, argument: &'a Expression<'a>) -> Checked<Argument> {
        if let Form::Name(name) = &argument.form
            && let Binding::Partial = self.look_up(name)?
        {
            self.steps += 1;
            return Ok(None);
        }
        self.expression(argument).map(Some)
    }

    /// Also says whether the function is built in. Only those above the caller are known, as in C,
    /// which rules out recursion.
    fn resolve(&self, name: &Token, arguments: &[Argument]) -> Checked<(&'a Function<'a>, bool)> {
        let caller = self.activation.function;
        let caller_start = caller.map_or(name.span.start, |it| it.start);
        let own = (self.functions.get(name.text))
            .filter(|function| !self.activation.is_built_in && function.start < caller_start);
        let built_in = (BUILT_INS.functions.get(name.text))
            .filter(|_| self.activation.is_built_in || BUILT_INS.has_function(name.text));
        let overloads: &[&Function] = match (own, built_in) {
            (Some(own), _) => std::slice::from_ref(own),
            (None, Some(overloads)) => overloads,
            (None, None) => return Err(self.unknown_function(name, caller_start)),
        };

        let has_float = arguments.iter().flatten().any(|it| it.kind == Type::Float);
        let fitting = overloads
            .iter()
            .filter(|function| function.parameters.len() == arguments.len())
            .min_by_key(|function| has_float && function.result == Some(Type::Int));
        let Some(function) = fitting else {
            let mut counts = Vec::from_iter(overloads.iter().map(|it| it.parameters.len()));
            counts.sort_unstable();
            counts.dedup();
            let plural = if counts == [1] { "" } else { "s" };
            let counts = Vec::from_iter(counts.iter().map(usize::to_string)).join(" or ");
            let given = arguments.len();
            let message = format!("{name} takes {counts} argument{plural}, not {given}");
            bail!(name.span, message);
        };
        Ok((function, own.is_none()))
    }

    fn unknown_function(&self, Token { text, span, .. }: &Token, caller_start: usize) -> Mistake {
        let message = match self.functions.get(text) {
            Some(function) if function.start == caller_start => {
                format!("`{text}` cannot call itself; use a `for` loop")
            }
            Some(_) => format!("`{text}` is defined below; move it above the code that calls it"),
            None => {
                let built_in = BUILT_INS.function_names().map(|name| -> &str { name });
                let hint = suggestion(text, self.functions.keys().copied().chain(built_in));
                format!("there is no function `{text}`{hint}")
            }
        };
        Mistake::new(span, message)
    }
}
