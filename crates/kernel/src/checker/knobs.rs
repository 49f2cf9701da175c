//! `valueN`: a knob's position, taken into the range that its comment gives.
//!
//! A comment is read as a range only when the code asks for it. So whatever the comments of a
//! kernel that reads only `knobN` say, they cannot change it or make it fail.

use super::built_ins::BUILT_INS;
use super::state::{Checked, Checker};
use crate::error::{Mistake, bail};
use crate::field::Field;
use crate::graph::{Node, Value, ZERO};
use crate::knob::{KnobRange, Values};
use crate::operation::Operation::{LessOrEqual, Multiply};
use crate::token::Token;

impl Checker<'_> {
    pub fn knob_value(&mut self, knob: u8, name: &Token) -> Checked<Value> {
        let index = usize::from(knob);
        // A helper is first checked by itself, with no kernel's comments.
        if self.is_dead() {
            return Ok(ZERO);
        }
        if let Some((_, value)) = self.knob_ranges[index] {
            return Ok(value);
        }
        let Some(line) = &self.documentation.knobs[index] else {
            let example = format!("// knob{}: Split, 75 to 1200 Hz", knob + 1);
            bail!(
                name.span,
                "{name} needs a range above the kernel, such as `{example}`"
            );
        };
        let range = KnobRange::parse(line.split().1)
            .map_err(|problem| Mistake::new(&line.span, format!("knob{}: {problem}", knob + 1)))?;
        let position = self.graph.add(Node::Input(Field::Knob(knob)));
        let value = match &range.values {
            Values::Span(span) => {
                let [from, slope, intervals] = [span.from, span.slope(), span.intervals]
                    .map(|number| self.graph.constant(number.to_bits()));
                let is_logarithmic = self.graph.constant(span.is_logarithmic.into());
                let arguments = [position, from, slope, intervals, is_logarithmic];
                self.inline(BUILT_INS.functions["_span"][0], true, &arguments)?
            }
            Values::List(values) => self.list_entry(values, position),
        };
        self.knob_ranges[index] = Some((range, value));
        Ok(value)
    }

    fn list_entry(&mut self, values: &[f32], position: Value) -> Value {
        let graph = &mut self.graph;
        let count = graph.constant((values.len() as f32).to_bits());
        let place = graph.step(Multiply, &[position, count]);
        let mut chosen = graph.constant(values[0].to_bits());
        for (start, value) in values.iter().enumerate().skip(1) {
            let [start, value] = [start as f32, *value].map(|it| graph.constant(it.to_bits()));
            let is_reached = graph.step(LessOrEqual, &[start, place]);
            chosen = graph.select(is_reached, value, chosen);
        }
        chosen
    }
}
