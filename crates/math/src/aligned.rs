//! Buffers that start on a cache line, so that no vector straddles two.

use rustfft::num_complex::Complex32;
use std::ops::{Deref, DerefMut, Range};

const LINE_BYTES: usize = 64;

pub struct AlignedBuffer<T = Complex32> {
    values: Vec<T>,
    used: Range<usize>,
}

impl<T: Copy + Default> AlignedBuffer<T> {
    pub fn zeroed(length: usize) -> Self {
        let line_values = LINE_BYTES / size_of::<T>();
        let values = vec![T::default(); length + line_values];
        let place = values.as_ptr().addr() / size_of::<T>();
        let start = place.next_multiple_of(line_values) - place;
        Self {
            values,
            used: start..start + length,
        }
    }
}

impl<T> Deref for AlignedBuffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.values[self.used.clone()]
    }
}

impl<T> DerefMut for AlignedBuffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values[self.used.clone()]
    }
}
