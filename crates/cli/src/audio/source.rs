//! An input's bytes. A pipe is copied to a temporary file as far as it has been read, so that
//! every input can seek and can be read twice.

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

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
        }
    }

    /// A part of it, counted from the part's own start.
    pub fn part(&self, bytes: Range<u64>) -> Self {
        Self {
            store: self.store.clone(),
            window: self.in_store(bytes.start)..self.in_store(bytes.end.max(bytes.start)),
            position: 0,
        }
    }

    /// Whether `length` would have to wait for a pipe to close.
    pub fn is_arriving(&self) -> bool {
        self.store.lock().pipe.is_some()
    }

    pub fn length(&self) -> io::Result<u64> {
        self.length_up_to(u64::MAX)
    }

    pub fn length_up_to(&self, most: u64) -> io::Result<u64> {
        let end = self.store.lock().fill(self.in_store(most))?;
        Ok(end.saturating_sub(self.window.start))
    }

    /// Fewer than `length` at the end.
    pub fn bytes_at(&self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (self.part(start..start.saturating_add(length))).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn in_store(&self, position: u64) -> u64 {
        (self.window.start.saturating_add(position)).min(self.window.end)
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.length_up_to(self.position.saturating_add(buffer.len() as u64))?;
        if end <= self.position {
            return Ok(0);
        }
        let read = {
            let file = &mut self.store.lock().file;
            file.seek(SeekFrom::Start(self.in_store(self.position)))?;
            file.read(&mut buffer[..(end - self.position) as usize])?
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
            SeekFrom::End(step) => self.length()?.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
