//! Checks statements. Every partial goes through every branch, and `live` says whose results count.

use super::operators::convert;
use super::state::{Binding, Checked, Checker, LoopExits, Typed};
use crate::error::{Span, bail};
use crate::graph::{FALSE, TRUE, ZERO};
use crate::limits::MAX_LOOP_ROUNDS;
use crate::syntax::{
    Assignment, Declaration, Expression, Form, Initialiser, Loop, Statement, Type,
};

impl<'a> Checker<'a> {
    pub fn statements(&mut self, statements: &'a [Statement<'a>]) -> Checked<()> {
        statements.iter().try_for_each(|it| self.statement(it))
    }

    fn statement(&mut self, statement: &'a Statement<'a>) -> Checked<()> {
        self.nested(|checker| match statement {
            Statement::Declaration(declaration) => checker.declaration(declaration),
            Statement::Assignment(assignment) => checker.assignment(assignment),
            Statement::Call(call) => match checker.call(call)? {
                Some(_) if !call.arguments.iter().any(|it| checker.is_pointer(it)) => {
                    let message = "this result is not used; assign it with `=`";
                    bail!(call.name.span, message)
                }
                _ => Ok(()),
            },
            Statement::Block(statements) => checker.in_block(|it| it.statements(statements)),
            Statement::If(branches, last) => checker.branches(branches, last.as_deref()),
            Statement::For(counted) => checker.in_block(|it| it.counted_loop(counted)),
            Statement::Break(span) => checker.leave_round(span, true),
            Statement::Continue(span) => checker.leave_round(span, false),
            Statement::Return(span, value) => checker.leave_function(span, value.as_ref()),
        })
    }

    fn is_pointer(&mut self, argument: &Expression) -> bool {
        matches!(&argument.form, Form::Name(name) if self.expect_pointer(name).is_ok())
    }

    pub fn declaration(&mut self, declaration: &'a Declaration<'a>) -> Checked<()> {
        let kind = declaration.kind;
        for (name, initialiser) in &declaration.names {
            self.steps += 1;
            let value = match initialiser {
                Initialiser::Zero => ZERO,
                Initialiser::Value(value) => self.expression_as(kind, value)?,
                Initialiser::Table(entries) => {
                    let entries = entries.iter().map(|entry| self.expression_as(kind, entry));
                    let table = Binding::Table(kind, entries.collect::<Checked<_>>()?);
                    self.bind(name, table)?;
                    continue;
                }
            };
            let (current, readers) = (Typed { kind, value }, self.live);
            let binding = match declaration.is_const {
                true => Binding::Constant(current),
                false => Binding::Variable { current, readers },
            };
            self.bind(name, binding)?;
        }
        Ok(())
    }

    fn assignment(&mut self, assignment: &'a Assignment<'a>) -> Checked<()> {
        let (target, value) = (&assignment.target, &assignment.value);
        let old = self.expression(target)?;
        let new = match &assignment.operator {
            Some(operator) => self.operate(old, operator, value)?,
            None => self.expression(value)?,
        };
        let new = convert(&mut self.graph, new, old.kind);
        let live = self.live;
        let problem = match &target.form {
            Form::Field(pointer, name) => {
                if let Some(index) = self.field(pointer, name)?.output_index() {
                    self.outputs[index] = self.graph.select(live, new, self.outputs[index]);
                    return Ok(());
                }
                format!("{name} is read-only; a kernel can change `hz`, `gain` and `pan`")
            }
            Form::Name(name) => {
                let merged = self.graph.select(live, new, old.value);
                if let Some(Binding::Variable { current, readers }) = self.local(name.text) {
                    current.value = if *readers == live { new } else { merged };
                    return Ok(());
                }
                format!("{name} is a constant, so it cannot change")
            }
            Form::Entry(..) => "a table's entries cannot change".to_owned(),
            _ => "only a variable or a field can be assigned to".to_owned(),
        };
        bail!(target.span, problem)
    }

    fn branches(
        &mut self,
        branches: &'a [(Expression<'a>, Statement<'a>)],
        otherwise: Option<&'a Statement<'a>>,
    ) -> Checked<()> {
        let before = self.live;
        let (mut after, mut has_exit) = (FALSE, false);
        let conditional = branches
            .iter()
            .map(|(condition, body)| (Some(condition), body));
        for (condition, body) in conditional.chain(otherwise.map(|body| (None, body))) {
            let holds = condition.map_or(Ok(TRUE), |it| self.expression_as(Type::Bool, it))?;
            let fails = self.graph.not(holds);
            let entering = self.graph.and(self.live, holds);
            let passing = self.graph.and(self.live, fails);
            self.live = entering;
            self.in_block(|checker| checker.statement(body))?;
            has_exit |= self.live != entering;
            after = self.graph.or(after, self.live);
            self.live = passing;
        }
        self.live = match has_exit {
            true => self.graph.or(after, self.live),
            false => before,
        };
        Ok(())
    }

    /// Unrolls the loop.
    fn counted_loop(&mut self, counted: &'a Loop<'a>) -> Checked<()> {
        let (before, returns_before) = (self.live, self.activation.returns_met);
        let outer = self.activation.innermost_loop;
        self.declaration(&counted.counter)?;
        let mut broken = FALSE;
        for round in 0.. {
            let goes_on = self.loop_condition(&counted.condition, round)?;
            if !goes_on && round > 0 {
                break;
            }
            if !goes_on {
                // A loop of no rounds is still checked.
                (broken, self.live) = (self.live, FALSE);
            }
            let continued = FALSE;
            self.activation.innermost_loop = Some(LoopExits { broken, continued });
            self.in_block(|checker| checker.statement(&counted.body))?;
            if let Some(exits) = self.activation.innermost_loop {
                broken = exits.broken;
                self.live = self.graph.or(self.live, exits.continued);
            }
            // The partials that have left the loop never read its counter again.
            if let Some((_, Binding::Variable { readers, .. })) = self.activation.locals.last_mut()
            {
                *readers = self.live;
            }
            self.assignment(&counted.step)?;
        }
        self.activation.innermost_loop = outer;
        self.live = match self.activation.returns_met == returns_before {
            true => before,
            false => self.graph.or(self.live, broken),
        };
        Ok(())
    }

    fn loop_condition(&mut self, condition: &'a Expression<'a>, round: usize) -> Checked<bool> {
        let holds = self.expression_as(Type::Bool, condition)?;
        let message = match holds {
            _ if self.is_dead() => return Ok(false),
            FALSE => return Ok(false),
            TRUE if round < MAX_LOOP_ROUNDS => return Ok(true),
            TRUE => format!("this loop goes round more than {MAX_LOOP_ROUNDS} times"),
            _ => {
                "a loop's bounds must be constants; to stop early, use `if` and `break`".to_owned()
            }
        };
        bail!(condition.span, message)
    }

    fn leave_round(&mut self, span: &Span, leaves_loop: bool) -> Checked<()> {
        let Some(exits) = &mut self.activation.innermost_loop else {
            bail!(span, "this is not inside a loop");
        };
        let exit = match leaves_loop {
            true => &mut exits.broken,
            false => &mut exits.continued,
        };
        *exit = self.graph.or(*exit, self.live);
        self.live = FALSE;
        Ok(())
    }

    fn leave_function(&mut self, span: &Span, value: Option<&'a Expression<'a>>) -> Checked<()> {
        match (self.activation.function.and_then(|it| it.result), value) {
            (None, None) => {}
            (Some(kind), Some(value)) => {
                let value = self.expression_as(kind, value)?;
                if !self.is_dead() {
                    let earlier = self.activation.result.unwrap_or(value);
                    self.activation.result = Some(self.graph.select(self.live, value, earlier));
                }
            }
            (Some(_), None) => bail!(span, "this `return` needs a value"),
            (None, Some(value)) => {
                let message = "a `void` function returns no value; assign to a field instead";
                bail!(value.span, message);
            }
        }
        self.activation.returns_met += 1;
        self.live = FALSE;
        Ok(())
    }
}
