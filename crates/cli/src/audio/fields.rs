//! The numbers and text in a binary header.

/// Reads past the end give 0 or nothing, which the checks on each value then refuse.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub bytes: &'a [u8],
    pub is_big_endian: bool,
}

impl<'a> Fields<'a> {
    pub fn big_endian(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            is_big_endian: true,
        }
    }

    pub fn little_endian(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            is_big_endian: false,
        }
    }

    pub fn uint(self, at: usize, length: usize) -> u64 {
        let bytes = self.slice(at, length).iter();
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.is_big_endian {
            bytes.fold(0, append)
        } else {
            bytes.rev().fold(0, append)
        }
    }

    pub fn slice(self, at: usize, length: usize) -> &'a [u8] {
        self.skip(at).bytes.get(..length).unwrap_or_default()
    }

    pub fn skip(self, length: usize) -> Self {
        Self {
            bytes: self.bytes.get(length..).unwrap_or_default(),
            ..self
        }
    }

    /// The whole records of `length` bytes.
    pub fn records(self, length: usize) -> impl Iterator<Item = Self> {
        (self.bytes.chunks_exact(length)).map(move |bytes| Self { bytes, ..self })
    }

    /// Up to a zero byte. These headers name no encoding; what is not UTF-8 is Windows-1252.
    pub fn text(self) -> String {
        let bytes = self.bytes.split(|&byte| byte == 0).next().unwrap_or(&[]);
        String::from_utf8(bytes.to_vec())
            .unwrap_or_else(|_| encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned())
    }
}
