//! Samples on their way from one stage to the next.

/// The same number of samples for each channel.
pub type Block = Vec<Vec<f32>>;

/// Long enough that passing blocks between threads costs next to nothing.
pub const BLOCK_SAMPLES: usize = 16_384;

pub fn append(block: &mut Block, more: Block) {
    block.resize(more.len(), Vec::new());
    for (channel, more) in block.iter_mut().zip(more) {
        channel.extend(more);
    }
}

pub fn take_first(block: &mut Block, samples: usize) -> Block {
    Block::from_iter(block.iter_mut().map(|it| it.drain(..samples).collect()))
}

pub fn peak(block: &Block) -> f32 {
    // Magnitudes are in the order of their bits, whose maximum can be vectorised.
    let bits = block.iter().flatten().map(|sample| sample.abs().to_bits());
    f32::from_bits(bits.fold(0, u32::max))
}
