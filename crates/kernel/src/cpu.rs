//! Runs checked code on the CPU, taking many partials through each operation at once.

use crate::code::Code;
use crate::field::{Field, KNOBS};
use crate::graph::Node;
use crate::limits::MAX_COST;
use crate::operation::{LANES, Lanes};
use multiversion::multiversion;
use std::ops::Range;

/// The fields that all the partials of one copy share.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Uniforms {
    pub fundamental: f32,
    pub voice: f32,
    pub copy: f32,
    pub copies: f32,
    pub seconds: f32,
    pub beats: f32,
    pub bpm: f32,
    pub knobs: [f32; KNOBS],
}

/// The other fields, with an entry for each partial. Entries past the shortest slice are left alone.
pub struct Partials<'a> {
    pub hz: &'a mut [f32],
    pub gain: &'a mut [f32],
    pub pan: &'a mut [f32],
    pub input_hz: &'a [f32],
    pub level: &'a [f32],
    pub age: &'a [f32],
}

/// Scratch space that is large enough for any kernel. Making it allocates.
pub struct Registers(Vec<Lanes>);

impl Default for Registers {
    fn default() -> Self {
        Self(vec![[0; LANES]; MAX_COST as usize])
    }
}

/// A register, and what to put in it. The operands are registers too, and never this one.
type Instruction = (usize, Node);

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// What depends on no partial, and so runs once for a call.
    uniform: Vec<Instruction>,
    per_partial: Vec<Instruction>,
    outputs: Vec<(Field, usize)>,
}

impl Schedule {
    /// Gives out registers by linear scan, so that few are in use and they stay in the cache.
    pub fn new(code: &Code) -> Self {
        let mut varies = Vec::<bool>::new();
        let mut last_use = vec![0; code.nodes.len()];
        for (value, node) in code.nodes.iter().enumerate() {
            varies.push(match node {
                Node::Constant(_) => false,
                Node::Input(field) => field.is_per_partial(),
                Node::Step(_, operands) => {
                    operands.iter().for_each(|&it| last_use[it] = value);
                    operands.iter().any(|&it| varies[it])
                }
            });
        }
        for &(_, value) in &code.outputs {
            last_use[value] = usize::MAX;
        }

        let mut schedule = Self::default();
        let (mut registers, mut free, mut count) = (Vec::new(), Vec::new(), 0);
        for (value, &(mut node)) in code.nodes.iter().enumerate() {
            // A uniform value has to last through every batch, so its register is its own.
            let reused = varies[value].then(|| free.pop()).flatten();
            let register = reused.unwrap_or(count);
            count = count.max(register + 1);
            registers.push(register);
            if let Node::Step(_, operands) = &mut node {
                for operand in operands {
                    if varies[*operand] && last_use[*operand] == value {
                        last_use[*operand] = usize::MAX;
                        free.push(registers[*operand]);
                    }
                    *operand = registers[*operand];
                }
            }
            match varies[value] {
                true => schedule.per_partial.push((register, node)),
                false => schedule.uniform.push((register, node)),
            }
        }
        let outputs = code.outputs.iter();
        schedule.outputs = Vec::from_iter(outputs.map(|&(field, value)| (field, registers[value])));
        schedule
    }

    pub fn run(&self, Registers(registers): &mut Registers, uniforms: &Uniforms, all: Partials) {
        let outputs = [&*all.hz, all.gain, all.pan].into_iter();
        let slices = outputs.chain([all.input_hz, all.level, all.age]);
        let count = slices.map(<[f32]>::len).min().unwrap_or(0);
        execute(&self.uniform, registers, uniforms, &all, 0..0);
        for start in (0..count).step_by(LANES) {
            let batch = start..count.min(start + LANES);
            execute(&self.per_partial, registers, uniforms, &all, batch.clone());
            for &(field, register) in &self.outputs {
                let results = match field {
                    Field::Hz => &mut all.hz[batch.clone()],
                    Field::Gain => &mut all.gain[batch.clone()],
                    _ => &mut all.pan[batch.clone()],
                };
                for (result, &bits) in results.iter_mut().zip(&registers[register]) {
                    *result = f32::from_bits(bits);
                }
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn execute(
    instructions: &[Instruction],
    registers: &mut [Lanes],
    uniforms: &Uniforms,
    partials: &Partials,
    batch: Range<usize>,
) {
    for &(register, node) in instructions {
        let (below, rest) = registers.split_at_mut(register);
        let [results, above @ ..] = rest else { return };
        match node {
            Node::Constant(bits) => results.fill(bits),
            Node::Input(field) => load(field, uniforms, partials, batch.clone(), results),
            Node::Step(operation, [a, b, c]) => {
                let read = |index: usize| match index.checked_sub(register + 1) {
                    Some(offset) => &above[offset],
                    None => &below[index],
                };
                operation.apply_to_lanes(results, read(a), read(b), read(c));
            }
        }
    }
}

#[inline(always)]
fn load(
    field: Field,
    uniforms: &Uniforms,
    partials: &Partials,
    batch: Range<usize>,
    lanes: &mut Lanes,
) {
    let mut fill = |value: f32| lanes.fill(value.to_bits());
    let values = match field {
        Field::Hz => &*partials.hz,
        Field::Gain => partials.gain,
        Field::Pan => partials.pan,
        Field::InputHz => partials.input_hz,
        Field::Level => partials.level,
        Field::Age => partials.age,
        Field::Fundamental => return fill(uniforms.fundamental),
        Field::Voice => return fill(uniforms.voice),
        Field::Copy => return fill(uniforms.copy),
        Field::Copies => return fill(uniforms.copies),
        Field::Seconds => return fill(uniforms.seconds),
        Field::Beats => return fill(uniforms.beats),
        Field::Bpm => return fill(uniforms.bpm),
        Field::Knob(index) | Field::Value(index) => {
            return fill(uniforms.knobs[usize::from(index)]);
        }
    };
    if batch.len() < LANES {
        // Leftovers in the spare lanes could be denormal, which is slow.
        fill(1.0);
    }
    for (lane, value) in lanes.iter_mut().zip(&values[batch]) {
        *lane = value.to_bits();
    }
}
