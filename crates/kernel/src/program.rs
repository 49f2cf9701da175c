//! A checked file, and the kernels in it.

use crate::checker::check;
use crate::code::Code;
use crate::comments::Documentation;
use crate::cpu::{Partials, Registers, Schedule, Uniforms};
use crate::error::{Mistake, SourceError, bail};
use crate::field::{Field, KNOBS};
use crate::graph::Node;
use crate::knob::KnobRange;
use crate::limits::MAX_SOURCE_BYTES;
use crate::token::lex;
use crate::{opencl, parser};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

/// Has at least one kernel.
#[derive(Clone, Debug)]
pub struct Program(Vec<Arc<Kernel>>);

impl Program {
    pub fn parse(source: &str) -> Result<Self, SourceError> {
        Self::compile(source).map_err(|mistake| mistake.locate(source))
    }

    /// In the file's order.
    pub fn kernels(&self) -> &[Arc<Kernel>] {
        &self.0
    }

    fn compile(source: &str) -> Result<Self, Mistake> {
        if source.len() > MAX_SOURCE_BYTES {
            bail!(0..0, "the source is over {} kB", MAX_SOURCE_BYTES / 1024);
        }
        let items = parser::parse(source)?;
        let tokens = Vec::from_iter(lex(source));
        let kernels = check(&items, &tokens)?.into_iter().map(|checked| {
            Arc::new(Kernel {
                id: BuildHasherDefault::<DefaultHasher>::new().hash_one(&checked.code),
                schedule: Schedule::new(&checked.code),
                name: checked.name,
                documentation: checked.documentation,
                knob_ranges: checked.knob_ranges,
                code: checked.code,
            })
        });
        Ok(Self(kernels.collect()))
    }
}

/// A checked kernel.
///
/// On either engine, a field that it changes ends up in range: `gain` from 0 to `MAX_GAIN`, and
/// `pan` from −1 to 1. A partial that is sent to an impossible `hz` stays where it was, silent.
#[derive(Debug)]
pub struct Kernel {
    name: String,
    documentation: Documentation,
    knob_ranges: [Option<KnobRange>; KNOBS],
    id: u64,
    code: Code,
    schedule: Schedule,
}

impl Kernel {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn description(&self) -> &str {
        &self.documentation.description
    }

    /// What its comments call the knob, counted from 0.
    pub fn knob_name(&self, index: usize) -> Option<&str> {
        let line = self.documentation.knobs.get(index)?.as_ref()?;
        Some(match self.knob_range(index) {
            Some(_) => line.split().0,
            None => &line.text,
        })
    }

    /// `None` unless it reads the knob as `valueN`.
    pub fn knob_range(&self, index: usize) -> Option<&KnobRange> {
        self.knob_ranges.get(index)?.as_ref()
    }

    /// Its work for one partial, where an addition costs 1.
    pub fn cost(&self) -> u32 {
        self.code.cost()
    }

    /// A hash of the checked code, which names and descriptions do not change. Not for saving.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Whether its results depend on the field.
    pub fn reads(&self, field: Field) -> bool {
        self.code.nodes.contains(&Node::Input(field))
    }

    /// Whether it can change the field. One that changes `hz` can change `gain`, by silencing.
    pub fn writes(&self, field: Field) -> bool {
        self.code.outputs.iter().any(|&(output, _)| output == field)
    }

    /// Fit for an audio thread.
    pub fn run(&self, registers: &mut Registers, uniforms: &Uniforms, partials: Partials) {
        self.schedule.run(registers, uniforms, partials);
    }

    /// Defines the struct `Partial` and `void user_kernel(Partial *p)`. Its other names start with
    /// `uk_`. It relies on NaN and on the order of sums, so build it without fast maths.
    pub fn to_opencl(&self) -> String {
        opencl::write(&self.code)
    }
}
