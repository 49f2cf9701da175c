//! Audio files, read and written a block at a time.

mod format;
mod packets;
mod quantiser;
mod reader;
mod writer;

pub use format::{AudioFormat, Container, Depth};
pub use quantiser::Clipping;
pub use reader::Reader;
pub use writer::{check_length, write};

/// The same number of samples for each channel.
pub type Block = Vec<Vec<f32>>;

/// Long enough that passing blocks between threads costs next to nothing.
pub const BLOCK_SAMPLES: usize = 16_384;
