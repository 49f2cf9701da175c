//! An input's bytes. A pipe is copied to a temporary file as far as it has been read, so that
//! every input can seek and can be read twice.

use super::fields::Fields;
use anyhow::{Result, ensure};
use parking_lot::Mutex;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use symphonia::core::io::MediaSource;

struct Store {
    file: File,
    file_bytes: u64,
    /// What has yet to be copied to `file`.
    pipe: Option<Box<dyn Read + Send>>,
}

impl Store {
    /// Returns how many of the first `wanted` bytes there are.
    fn fill(&mut self, wanted: u64) -> io::Result<u64> {
        if let Some(pipe) = self.pipe.as_mut().filter(|_| wanted > self.file_bytes) {
            self.file.seek(SeekFrom::End(0))?;
            self.file_bytes += io::copy(&mut pipe.take(wanted - self.file_bytes), &mut self.file)?;
            if self.file_bytes < wanted {
                self.pipe = None;
            }
        }
        Ok(self.file_bytes.min(wanted))
    }
}

/// Each clone has a position of its own.
#[derive(Clone)]
pub struct Source {
    store: Arc<Mutex<Store>>,
    /// The part of the store that this one shows.
    window: Range<u64>,
    position: u64,
    /// Is read in place of the first bytes.
    pub(super) replaced_head: Vec<u8>,
}

impl Source {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let pipe: Box<dyn Read + Send> = if path == "-" {
            ensure!(!io::stdin().is_terminal(), "standard input is a terminal");
            Box::new(io::stdin())
        } else {
            ensure!(!path.is_dir(), "it is a folder; name the files in it");
            let file = File::open(path)?;
            let facts = file.metadata()?;
            if facts.is_file() {
                return Ok(Self::new(file, facts.len(), None));
            }
            Box::new(file)
        };
        Ok(Self::new(tempfile::tempfile()?, 0, Some(pipe)))
    }

    fn new(file: File, file_bytes: u64, pipe: Option<Box<dyn Read + Send>>) -> Self {
        let store = Store {
            file,
            file_bytes,
            pipe,
        };
        Self {
            store: Arc::new(Mutex::new(store)),
            window: 0..u64::MAX,
            position: 0,
            replaced_head: Vec::new(),
        }
    }

    /// Taggers put ID3v2 before any kind of file.
    pub(super) fn skip_leading_tags(&mut self) -> io::Result<()> {
        while let [b'I', b'D', b'3', _, _, flags, ref size @ ..] = self.bytes_at(0, 10)?[..] {
            let body_bytes = size.iter().fold(0, |n, it| n << 7 | u64::from(it & 127));
            let has_footer = flags & 0x10 != 0;
            self.window.start += 10 + body_bytes + 10 * u64::from(has_footer);
        }
        Ok(())
    }

    /// Waits for a pipe to close.
    pub(super) fn skip_trailing_tags(&mut self) -> io::Result<()> {
        self.window.end = self.window.start + self.length_before_tags()?;
        Ok(())
    }

    fn length_up_to(&self, most: u64) -> io::Result<u64> {
        let wanted = (self.window.start.saturating_add(most)).min(self.window.end);
        let found = self.store.lock().fill(wanted)?;
        Ok(found.saturating_sub(self.window.start))
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.length_up_to(self.position.saturating_add(buffer.len() as u64))?;
        let buffer = &mut buffer[..end.saturating_sub(self.position) as usize];
        let read = if buffer.is_empty() {
            0
        } else if self.position < self.replaced_head.len() as u64 {
            (&self.replaced_head[self.position as usize..]).read(buffer)?
        } else {
            let file = &mut self.store.lock().file;
            file.seek(SeekFrom::Start(self.window.start + self.position))?;
            file.read(buffer)?
        };
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.length_up_to(u64::MAX)?.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for Source {
    fn is_seekable(&self) -> bool {
        true
    }

    /// Unknown while a pipe is open.
    fn byte_len(&self) -> Option<u64> {
        let is_whole = self.store.lock().pipe.is_none();
        is_whole.then(|| self.length_up_to(u64::MAX).ok())?
    }
}

pub trait ReadAt: Read + Seek {
    /// Fewer than `length` at the end.
    fn bytes_at(&mut self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.seek(SeekFrom::Start(start))?;
        self.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Taggers put APE and ID3v1 after any kind of file.
    fn length_before_tags(&mut self) -> io::Result<u64> {
        let mut end = self.seek(SeekFrom::End(0))?;
        if end > 128 && self.bytes_at(end - 128, 3)? == b"TAG" {
            end -= 128;
        }
        let footer = self.bytes_at(end.saturating_sub(32), 32)?;
        if footer.starts_with(b"APETAGEX") {
            let footer = Fields::little_endian(&footer);
            let has_header = footer.uint(20, 4) >> 31;
            end = end.saturating_sub(footer.uint(12, 4) + 32 * has_header);
        }
        Ok(end)
    }
}

impl<T: Read + Seek> ReadAt for T {}
