//! Users' kernels: functions in a subset of OpenCL C that change each partial.
//!
//! ```text
//! source ─ token ─ parser ─ syntax tree ─ checker ─ graph ─ code ─┬─ cpu     64 partials at a time
//!                                                                 └─ opencl  source for a driver
//! ```
//!
//! The checker inlines calls, unrolls loops and turns branches into selects (if-conversion). What
//! is left is a straight line of the operations in `operation.rs`, each defined for every input. So
//! a kernel's cost is known before it runs, and none of its author's text reaches a driver. The
//! built-in functions are written in the language itself, so both engines compute them alike.

mod checker;
mod code;
mod comments;
mod cpu;
mod error;
mod field;
mod graph;
mod knob;
pub mod limits;
mod opencl;
mod operation;
mod parser;
mod program;
mod syntax;
mod token;
mod vocabulary;

pub use cpu::{Partials, Registers, Uniforms};
pub use error::SourceError;
pub use field::{Field, KNOBS};
pub use knob::KnobRange;
pub use limits::MAX_GAIN;
pub use program::{Kernel, Program};
pub use token::{Token, TokenKind};
pub use vocabulary::tokens;
