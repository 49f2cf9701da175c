//! What the checker knows as it walks a function: names, values, and which partials get there.

use super::built_ins::BUILT_INS;
use crate::comments::Documentation;
use crate::error::{Mistake, Span, bail, suggestion};
use crate::field::{Field, KNOBS};
use crate::graph::{FALSE, Graph, Node, TRUE, Value};
use crate::knob::KnobRange;
use crate::limits::{MAX_CHECKER_STEPS, MAX_INLINED_NESTING, MAX_VARIABLES};
use crate::syntax::{Function, Type};
use crate::token::Token;
use std::collections::HashMap;
use std::rc::Rc;

pub(super) type Checked<T> = Result<T, Mistake>;

#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub kind: Type,
    pub value: Value,
}

#[derive(Clone)]
pub(super) enum Binding {
    Constant(Typed),
    Variable {
        current: Typed,
        /// True for the partials that can still read it. While `live` is the same, an assignment
        /// needs no select, and so a constant stays one.
        readers: Value,
    },
    Table(Type, Rc<[Value]>),
    Partial,
}

/// For a loop: the partials that have left it, and those that have left this round.
#[derive(Clone, Copy)]
pub(super) struct LoopExits {
    pub broken: Value,
    pub continued: Value,
}

/// One call of a function.
#[derive(Default)]
pub(super) struct Activation<'a> {
    /// `None` outside any function.
    pub function: Option<&'a Function<'a>>,
    pub is_built_in: bool,
    pub locals: Vec<(&'a str, Binding)>,
    /// The first local of the innermost block.
    pub block_start: usize,
    pub innermost_loop: Option<LoopExits>,
    pub result: Option<Value>,
    pub returns_met: usize,
}

pub(super) struct Checker<'a> {
    pub graph: Graph,
    pub functions: HashMap<&'a str, &'a Function<'a>>,
    /// The file's constants, each with the byte that it is known from.
    pub constants: HashMap<&'a str, (usize, Binding)>,
    pub built_in_constants: HashMap<&'a str, Binding>,
    pub activation: Activation<'a>,
    /// The values of `Field::OUTPUTS` so far.
    pub outputs: [Value; 3],
    /// True for the partials that reach this point. Under `FALSE`, code is only checked: a loop
    /// goes round once, and calls are not followed.
    pub live: Value,
    /// Of the kernel being checked.
    pub documentation: Documentation,
    /// For each `valueN` that it has read.
    pub knob_ranges: [Option<(KnobRange, Value)>; KNOBS],
    pub steps: usize,
    nesting: usize,
}

impl<'a> Checker<'a> {
    pub fn new() -> Self {
        let mut graph = Graph::new();
        Self {
            outputs: Field::OUTPUTS.map(|field| graph.add(Node::Input(field))),
            graph,
            functions: HashMap::new(),
            constants: HashMap::new(),
            built_in_constants: HashMap::new(),
            activation: Activation::default(),
            live: TRUE,
            documentation: Documentation::default(),
            knob_ranges: Default::default(),
            steps: 0,
            nesting: 0,
        }
    }

    pub fn is_dead(&self) -> bool {
        self.live == FALSE
    }

    /// Counts a step, one level deeper. Every recursion goes through here.
    pub fn nested<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.steps += 1;
        self.nesting += 1;
        let checked = check(self);
        self.nesting -= 1;
        checked
    }

    pub fn check_limits(&self, span: &Span) -> Checked<()> {
        let message = if self.steps > MAX_CHECKER_STEPS {
            "this file is too much work; use fewer calls, or fewer rounds in its loops"
        } else if self.nesting > MAX_INLINED_NESTING {
            "calls are nested too deep here"
        } else {
            return Ok(());
        };
        bail!(span, message)
    }

    /// Checks something that only the partials for which `condition` holds get to.
    pub fn only_if<T>(&mut self, condition: Value, check: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.live;
        self.live = self.graph.and(before, condition);
        let checked = check(self);
        self.live = before;
        checked
    }

    pub fn in_block(&mut self, check: impl FnOnce(&mut Self) -> Checked<()>) -> Checked<()> {
        let count = self.activation.locals.len();
        let outer_start = std::mem::replace(&mut self.activation.block_start, count);
        check(self)?;
        self.activation.locals.truncate(count);
        self.activation.block_start = outer_start;
        Ok(())
    }

    pub fn bind(&mut self, name: &Token<'a>, binding: Binding) -> Checked<()> {
        let locals = &mut self.activation.locals;
        let is_taken = match (self.activation.function, self.activation.is_built_in) {
            (None, true) => (self.built_in_constants.insert(name.text, binding)).is_some(),
            (None, false) => (self.constants.insert(name.text, (name.span.end, binding))).is_some(),
            (Some(_), _) => {
                let block = &locals[self.activation.block_start..];
                let is_taken = block.iter().any(|it| it.0 == name.text);
                locals.push((name.text, binding));
                is_taken
            }
        };
        let message = if is_taken {
            format!("{name} is already declared")
        } else if locals.len() > MAX_VARIABLES {
            format!("a function can have at most {MAX_VARIABLES} variables")
        } else {
            return Ok(());
        };
        bail!(name.span, message)
    }

    pub fn local(&mut self, name: &str) -> Option<&mut Binding> {
        let found = self.activation.locals.iter_mut().rfind(|it| it.0 == name);
        found.map(|(_, binding)| binding)
    }

    /// A user's name hides a built-in one, so that a new built-in never breaks a saved kernel.
    pub fn look_up(&mut self, Token { text, span, .. }: &Token) -> Checked<Binding> {
        if let Some(local) = self.local(text) {
            return Ok(local.clone());
        }
        let own = (self.constants.get(text))
            .filter(|(known_from, _)| !self.activation.is_built_in && *known_from <= span.start)
            .map(|(_, binding)| binding);
        if let Some(binding) = own.or(self.built_in_constants.get(text)) {
            return Ok(binding.clone());
        }
        let locals = &self.activation.locals;
        let pointer = locals.iter().find(|it| matches!(it.1, Binding::Partial));
        let hint = match pointer {
            Some((pointer, _)) if Field::named(text).is_some() => {
                format!("; did you mean `{pointer}->{text}`?")
            }
            _ if BUILT_INS.has_function(text) => format!("; to call it, write `{text}(…)`"),
            _ => {
                let constants = self.constants.keys().chain(self.built_in_constants.keys());
                suggestion(text, locals.iter().map(|it| it.0).chain(constants.copied()))
            }
        };
        bail!(span, "`{text}` is not declared{hint}")
    }

    pub fn expect_pointer(&mut self, name: &Token) -> Checked<()> {
        match self.look_up(name)? {
            Binding::Partial => Ok(()),
            _ => bail!(name.span, "{name} is not a `Partial *`"),
        }
    }

    pub fn field(&mut self, pointer: &Token, Token { text, span, .. }: &Token) -> Checked<Field> {
        self.expect_pointer(pointer)?;
        Field::named(text).ok_or_else(|| {
            let mut hint = suggestion(text, Field::ALL.iter().map(|(_, name)| *name));
            if hint.is_empty() {
                let names = Field::ALL.iter().map(|(_, name)| *name);
                let names = Vec::from_iter(names.take_while(|name| *name != "knob2"));
                hint = format!("; it has {} to knob8, value1 to value8", names.join(", "));
            }
            Mistake::new(span, format!("a partial has no field `{text}`{hint}"))
        })
    }
}
