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
pub use sinebank_render::{BLOCK_SAMPLES, Block, peak, take_first};
pub use source::Source;
pub use write::{Encoding, float_bytes};

use std::path::Path;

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
