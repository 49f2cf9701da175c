//! The `kernel` setting: kernels by name, their files, and their way to the audio thread.

mod built_in;
mod choice;
mod error;
mod library;
mod link;
mod setting;
#[cfg(test)]
mod tests;
mod watcher;

pub use choice::{KernelChoice, SavedKernel};
pub use error::KernelError;
pub use library::{KernelEntry, KernelLibrary};
pub use link::KernelLink;
pub use sinebank_kernel::{Field, KNOBS, Kernel, SourceError, Token, TokenKind, tokens};
