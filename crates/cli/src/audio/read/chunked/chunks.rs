//! Walks a file's chunks, and finds where its audio really ends.

use crate::audio::fields::Fields;
use crate::audio::format::unsupported;
use crate::audio::source::ReadAt;
use anyhow::{Context, Result, ensure};
use std::ops::Range;
use symphonia::core::io::{MediaSource, MediaSourceStream};

pub const SIGNATURES: [&[u8]; 8] = [
    b"RIFF", b"RF64", b"BW64", b"RIFX", b"riff", b"FORM", b"caff", b".snd",
];
/// Less than this after the stated end is a writer's litter, and not audio that it failed to count.
const LEAST_UNCOUNTED_BYTES: u64 = 4096;
/// Zeros up to this length fill out a disk's block.
const MAX_FILL_BYTES: u64 = 1 << 20;
/// Of all the chunks that are kept, together.
const MAX_KEPT_BYTES: u64 = 64 << 20;

struct Dialect {
    is_big_endian: bool,
    first_chunk_at: u64,
    /// Only the first four count.
    id_bytes: usize,
    size_bytes: usize,
    /// Wave64's ids are GUIDs, its sizes count the header, and it pads to 8 bytes.
    is_wave64: bool,
    data_id: &'static str,
    /// Between the data chunk's header and its first sample.
    preamble_bytes: u64,
}

const RIFF: Dialect = Dialect {
    is_big_endian: false,
    first_chunk_at: 12,
    id_bytes: 4,
    size_bytes: 4,
    is_wave64: false,
    data_id: "data",
    preamble_bytes: 0,
};
const RIFX: Dialect = Dialect {
    is_big_endian: true,
    ..RIFF
};
const WAVE64: Dialect = Dialect {
    first_chunk_at: 40,
    id_bytes: 16,
    size_bytes: 8,
    is_wave64: true,
    ..RIFF
};
const AIFF: Dialect = Dialect {
    data_id: "SSND",
    preamble_bytes: 8,
    ..RIFX
};
const CAF: Dialect = Dialect {
    first_chunk_at: 8,
    size_bytes: 8,
    preamble_bytes: 4,
    ..RIFX
};

pub struct Chunks {
    /// Where the samples are.
    pub data: Range<u64>,
    /// The other chunks by their ids, after the file's own first bytes under its signature.
    pub kept: Vec<(String, Vec<u8>)>,
    pub warnings: Vec<String>,
    is_big_endian: bool,
}

impl Chunks {
    pub fn read(file: &mut MediaSourceStream) -> Result<Self> {
        let head = file.bytes_at(0, 24)?;
        ensure!(head.len() == 24, "it is truncated in its header");
        let dialect = match (&head[..4], &head[8..12]) {
            (b"RIFF" | b"RF64" | b"BW64", b"WAVE") => RIFF,
            (b"RIFX", b"WAVE") | (b".snd", _) => RIFX,
            (b"FORM", b"AIFF" | b"AIFC") => AIFF,
            (b"riff", _) => WAVE64,
            (b"caff", _) => CAF,
            (_, form) => return Err(unsupported(form.trim_ascii().escape_ascii())),
        };
        let mut chunks = Self {
            data: 0..u64::MAX,
            kept: vec![(String::from_utf8_lossy(&head[..4]).into(), head.clone())],
            warnings: Vec::new(),
            is_big_endian: dialect.is_big_endian,
        };
        let mut walker = Walker { file, dialect };
        if chunks.signature() == ".snd" {
            // AU has no chunks, and its audio runs to the end.
            let [offset, stated] = [4, 8].map(|at| Fields::big_endian(&head).uint(at, 4));
            chunks.data.start = offset;
            let is_whole = is_stand_in(stated) || walker.reaches(offset + stated)?;
            ensure!(is_whole, "it is truncated");
        } else {
            chunks.walk(&mut walker)?;
        }
        Ok(chunks)
    }

    fn walk(&mut self, walker: &mut Walker) -> Result<()> {
        let (mut end, mut data) = (walker.dialect.first_chunk_at, None);
        let mut room_bytes = MAX_KEPT_BYTES;
        while let Some(chunk) = walker.chunk_after(end)? {
            end = chunk.end();
            if chunk.id == walker.dialect.data_id && data.is_none() {
                let stated_bytes = match self.get("ds64") {
                    Some(sizes) if chunk.bytes == u64::from(u32::MAX) => sizes.uint(8, 8),
                    _ => chunk.bytes,
                };
                let audio = walker.audio(chunk.start, stated_bytes, &mut self.warnings)?;
                end = chunk.start.saturating_add(stated_bytes);
                // No chunk follows audio that was not counted rightly, and a pipe may still be open.
                if data.insert(audio).end != end {
                    break;
                }
            } else if let Some(left) = room_bytes.checked_sub(chunk.bytes.max(64)) {
                room_bytes = left;
                (self.kept).push((chunk.id, walker.file.bytes_at(chunk.start, chunk.bytes)?));
            } else if self.warnings.is_empty() {
                (self.warnings).push("its tags past 64 MB are not carried over".into());
            }
        }
        self.data = data.context("it is truncated or damaged before its audio")?;
        if self.signature() == "FORM" {
            let offset = walker.file.bytes_at(self.data.start, 4)?;
            self.data.start += Fields::big_endian(&offset).uint(0, 4);
        }
        self.data.start += walker.dialect.preamble_bytes;
        Ok(())
    }

    pub fn signature(&self) -> &str {
        &self.kept[0].0
    }

    pub fn get(&self, id: &str) -> Option<Fields<'_>> {
        let (_, bytes) = self.kept.iter().find(|chunk| chunk.0 == id)?;
        Some(Fields {
            bytes,
            is_big_endian: self.is_big_endian,
        })
    }

    pub fn require(&self, id: &str) -> Result<Fields<'_>> {
        (self.get(id)).with_context(|| format!("it is damaged: it has no `{}` chunk", id.trim()))
    }
}

/// Its position and size are those of its body.
struct Chunk {
    id: String,
    start: u64,
    bytes: u64,
}

impl Chunk {
    fn end(&self) -> u64 {
        self.start.saturating_add(self.bytes)
    }
}

struct Walker<'a, 's> {
    file: &'a mut MediaSourceStream<'s>,
    dialect: Dialect,
}

impl Walker<'_, '_> {
    fn reaches(&mut self, end: u64) -> Result<bool> {
        Ok(!self.file.bytes_at(end.saturating_sub(1), 1)?.is_empty())
    }

    fn chunk_at(&mut self, at: u64) -> Result<Option<Chunk>> {
        let dialect = &self.dialect;
        let header_bytes = (dialect.id_bytes + dialect.size_bytes) as u64;
        let bytes = self.file.bytes_at(at, header_bytes)?;
        let header = Fields {
            bytes: &bytes,
            is_big_endian: dialect.is_big_endian,
        };
        let size = header.uint(dialect.id_bytes, dialect.size_bytes);
        Ok((bytes.len() as u64 == header_bytes).then(|| Chunk {
            id: String::from_utf8_lossy(&bytes[..4]).into(),
            start: at + header_bytes,
            bytes: size.saturating_sub(header_bytes * u64::from(dialect.is_wave64)),
        }))
    }

    /// The chunk that follows one that ends at `end`, with padding between them or without.
    fn chunk_after(&mut self, end: u64) -> Result<Option<Chunk>> {
        let is_wave64 = self.dialect.is_wave64;
        let padding_bytes = end.wrapping_neg() % if is_wave64 { 8 } else { 2 };
        // Once one pad byte is missing, those after it come at even positions.
        for gap_bytes in [0, padding_bytes.max(1)] {
            let Some(chunk) = self.chunk_at(end.saturating_add(gap_bytes))? else {
                continue;
            };
            let is_named = chunk.id.chars().all(|letter| (' '..='~').contains(&letter))
                || (is_wave64 && gap_bytes == padding_bytes && chunk.bytes > 0);
            if chunk.id == self.dialect.data_id || (is_named && self.reaches(chunk.end())?) {
                return Ok(Some(chunk));
            }
        }
        Ok(None)
    }

    /// The true extent of a data chunk.
    fn audio(&mut self, start: u64, stated: u64, warnings: &mut Vec<String>) -> Result<Range<u64>> {
        let (end, is_stand_in) = (start.saturating_add(stated), is_stand_in(stated));
        if is_stand_in && self.file.byte_len().is_none() {
            return Ok(start..u64::MAX);
        }
        let (file_end, preamble_bytes) =
            (self.file.length_before_tags()?, self.dialect.preamble_bytes);
        let is_uncounted = stated <= preamble_bytes;
        if is_uncounted && let Some(audio) = self.between_repeated_headers(start, file_end)? {
            return Ok(audio);
        }
        if self.chunk_after(end)?.is_some() {
            return Ok(start..end);
        }
        if !self.reaches(end)? {
            // Some writers state the size of the whole file.
            let form_end = self.chunk_at(0)?.map(|form| form.end());
            ensure!(
                is_stand_in || stated == file_end || form_end == Some(file_end),
                "it is truncated: it has {} of the {stated} bytes of audio that its header promises",
                file_end.saturating_sub(start)
            );
        } else if !is_uncounted {
            let rest_bytes = file_end.saturating_sub(end);
            let rest = self.file.bytes_at(end, rest_bytes.min(MAX_FILL_BYTES))?;
            if rest_bytes <= MAX_FILL_BYTES && rest.iter().all(|&byte| byte == 0) {
                return Ok(start..end);
            }
            let is_cut_tag = matches!(rest.first_chunk(), Some(b"LIST" | b"id3 " | b"ID3 "));
            if rest_bytes < LEAST_UNCOUNTED_BYTES || is_cut_tag {
                warnings.push(format!("{rest_bytes} bytes after its audio are ignored"));
                return Ok(start..end);
            }
        }
        if !is_stand_in && file_end > end.min(start + preamble_bytes) {
            warnings.push("its header gives the wrong length, so it is read to its end".into());
        }
        Ok(start..file_end)
    }

    /// Writing to a pipe, libsndfile repeats its header wherever it would have gone back to mend it.
    fn between_repeated_headers(&mut self, start: u64, end: u64) -> Result<Option<Range<u64>>> {
        let header_bytes = start + self.dialect.preamble_bytes;
        let signature = self.file.bytes_at(0, 8)?;
        let mut is_header = |at| self.file.bytes_at(at, 8).map(|it| it == signature);
        let last = end.saturating_sub(header_bytes);
        let end = if is_header(last)? { last } else { end };
        Ok(is_header(header_bytes)?.then_some(start + header_bytes..end))
    }
}

/// The sizes that writers give when they cannot know: near 2 or 4 GB, or near the largest of 64 bits.
fn is_stand_in(size: u64) -> bool {
    matches!(size, 0x7EFF_FF00..=0x8000_0100 | 0xFFFF_0000..=0xFFFF_FFFF | 0x4000_0000_0000_0000..)
}
