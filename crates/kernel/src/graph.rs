//! Values in static single assignment form, with constants folded and repeats shared.

use crate::field::Field;
use crate::operation::Operation;
use std::collections::HashMap;

/// An index into the nodes. A node comes after its operands.
pub(crate) type Value = usize;

pub(crate) const FALSE: Value = 0;
pub(crate) const TRUE: Value = 1;
/// In every type.
pub(crate) const ZERO: Value = FALSE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(u32),
    Input(Field),
    /// The first operand stands in for those that the operation does not take.
    Step(Operation, [Value; 3]),
}

pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    known: HashMap<Node, Value>,
}

impl Graph {
    pub fn new() -> Self {
        let nodes = vec![Node::Constant(0), Node::Constant(1)];
        let known = nodes.iter().copied().zip(0..).collect();
        Self { nodes, known }
    }

    pub fn add(&mut self, node: Node) -> Value {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    pub fn constant(&mut self, bits: u32) -> Value {
        self.add(Node::Constant(bits))
    }

    pub fn bits(&self, value: Value) -> Option<u32> {
        match self.nodes[value] {
            Node::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn step(&mut self, operation: Operation, operands: &[Value]) -> Value {
        let operands = [0, 1, 2].map(|index| *operands.get(index).unwrap_or(&operands[0]));
        match operands.map(|operand| self.bits(operand)) {
            [Some(a), Some(b), Some(c)] => self.constant(operation.apply([a, b, c])),
            _ => self.add(Node::Step(operation, operands)),
        }
    }

    pub fn select(&mut self, condition: Value, chosen: Value, otherwise: Value) -> Value {
        match condition {
            FALSE => otherwise,
            _ if condition == TRUE || chosen == otherwise => chosen,
            _ => self.step(Operation::Select, &[condition, chosen, otherwise]),
        }
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.step(Operation::Xor, &[condition, TRUE])
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (FALSE, _) | (_, FALSE) => FALSE,
            (TRUE, other) | (other, TRUE) => other,
            _ => self.step(Operation::And, &[a, b]),
        }
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (TRUE, _) | (_, TRUE) => TRUE,
            (FALSE, other) | (other, FALSE) => other,
            _ => self.step(Operation::Or, &[a, b]),
        }
    }
}
