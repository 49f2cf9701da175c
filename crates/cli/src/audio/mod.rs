//! Audio files, read and written a block at a time.

mod fields;
mod format;
mod metadata;
mod read;
mod source;
mod write;

pub use format::{AudioFormat, Container, Depth};
pub use metadata::{Loop, Metadata};
pub use read::Reader;
pub use source::Source;
pub use write::{Encoding, float_bytes};

use std::path::Path;

/// The same number of samples for each channel.
pub type Block = Vec<Vec<f32>>;

/// Long enough that passing blocks between threads costs next to nothing.
pub const BLOCK_SAMPLES: usize = 16_384;

/// Whether `path` is a regular file that names Sinebank as its encoder.
pub fn is_written_by_sinebank(path: &Path) -> bool {
    // With a folder before it, `-` is a file like any other.
    let read = || Reader::open(&Source::open(&Path::new(".").join(path))?);
    path.is_file() && read().is_ok_and(|reader| reader.metadata.is_from_sinebank)
}

pub fn deinterleave<T: Copy>(samples: &[T], channels: usize, to_float: impl Fn(T) -> f32) -> Block {
    let channel = |index| {
        let frames = samples.chunks_exact(channels);
        frames.map(|frame| to_float(frame[index])).collect()
    };
    (0..channels).map(channel).collect()
}

pub fn append(block: &mut Block, more: Block) {
    block.resize(more.len(), Vec::new());
    for (channel, more) in block.iter_mut().zip(more) {
        channel.extend(more);
    }
}

pub fn take_first(block: &mut Block, samples: usize) -> Block {
    Block::from_iter(block.iter_mut().map(|it| it.drain(..samples).collect()))
}
