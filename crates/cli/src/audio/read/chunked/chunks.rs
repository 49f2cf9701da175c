//! Walks a file's chunks, and finds where its audio really ends.

use crate::audio::Source;
use crate::audio::fields::Fields;
use crate::audio::read::signature::without_trailing_tags;
use anyhow::{Context, Result, ensure};

/// Less than this after the stated end is a writer's litter, and not audio that it failed to count.
const LEAST_UNCOUNTED_BYTES: u64 = 4096;
/// Zeros up to this length fill out a disk's block.
const MAX_FILL_BYTES: u64 = 1 << 20;
/// Of all the chunks that are kept, together.
const MAX_KEPT_BYTES: u64 = 64 << 20;

pub struct Dialect {
    pub is_big_endian: bool,
    first_chunk_at: u64,
    /// Only the first four count.
    id_bytes: usize,
    size_bytes: usize,
    size_counts_header: bool,
    alignment_bytes: u64,
    data_id: &'static [u8; 4],
    /// Between the data chunk's header and its first sample.
    data_preamble_bytes: u64,
}

pub const RIFF: Dialect = Dialect {
    is_big_endian: false,
    first_chunk_at: 12,
    id_bytes: 4,
    size_bytes: 4,
    size_counts_header: false,
    alignment_bytes: 2,
    data_id: b"data",
    data_preamble_bytes: 0,
};
pub const RIFX: Dialect = Dialect {
    is_big_endian: true,
    ..RIFF
};
pub const WAVE64: Dialect = Dialect {
    first_chunk_at: 40,
    id_bytes: 16,
    size_bytes: 8,
    size_counts_header: true,
    alignment_bytes: 8,
    ..RIFF
};
pub const AIFF: Dialect = Dialect {
    data_id: b"SSND",
    data_preamble_bytes: 8,
    ..RIFX
};
pub const CAF: Dialect = Dialect {
    first_chunk_at: 8,
    size_bytes: 8,
    data_preamble_bytes: 4,
    ..RIFX
};

struct Header {
    id: [u8; 4],
    body_at: u64,
    body_bytes: u64,
}

pub struct Chunks {
    /// The data chunk, its preamble included.
    pub data: Source,
    pub warnings: Vec<String>,
    kept: Vec<([u8; 4], Vec<u8>)>,
    is_big_endian: bool,
}

impl Chunks {
    /// Keeps the chunks whose ids are `wanted`.
    pub fn read(file: &Source, dialect: &Dialect, wanted: &[&[u8; 4]]) -> Result<Self> {
        let walker = Walker { file, dialect };
        let mut chunks = Self {
            data: file.part(0..0),
            warnings: Vec::new(),
            kept: Vec::new(),
            is_big_endian: dialect.is_big_endian,
        };
        let (mut end, mut has_data, mut kept_bytes) = (dialect.first_chunk_at, false, 0);
        while let Some(header) = walker.header_after(end)? {
            end = header.body_at.saturating_add(header.body_bytes);
            if header.id == *dialect.data_id && !has_data {
                let stated_bytes = match chunks.get(b"ds64") {
                    Some(sizes) if header.body_bytes == u64::from(u32::MAX) => sizes.uint(8, 8),
                    _ => header.body_bytes,
                };
                (chunks.data, end) =
                    walker.data(header.body_at, stated_bytes, &mut chunks.warnings)?;
                has_data = true;
            } else if wanted.contains(&&header.id) {
                kept_bytes += header.body_bytes + walker.header_bytes();
                ensure!(kept_bytes <= MAX_KEPT_BYTES, "it has over 64 MB of tags");
                let body = file.bytes_at(header.body_at, header.body_bytes)?;
                chunks.kept.push((header.id, body));
            }
        }
        ensure!(has_data, "it is truncated or damaged before its audio");
        Ok(chunks)
    }

    pub fn all(&self) -> impl Iterator<Item = (&[u8; 4], Fields<'_>)> {
        let is_big_endian = self.is_big_endian;
        self.kept.iter().map(move |(id, bytes)| {
            let body = Fields {
                bytes,
                is_big_endian,
            };
            (id, body)
        })
    }

    pub fn get(&self, wanted: &[u8; 4]) -> Option<Fields<'_>> {
        (self.all()).find_map(|(id, body)| (id == wanted).then_some(body))
    }

    pub fn require(&self, id: &[u8; 4]) -> Result<Fields<'_>> {
        let name = id.trim_ascii().escape_ascii();
        (self.get(id)).with_context(|| format!("it is damaged: it has no `{name}` chunk"))
    }
}

struct Walker<'a> {
    file: &'a Source,
    dialect: &'a Dialect,
}

impl Walker<'_> {
    fn header_bytes(&self) -> u64 {
        (self.dialect.id_bytes + self.dialect.size_bytes) as u64
    }

    fn header_at(&self, at: u64) -> Result<Option<Header>> {
        let (dialect, header_bytes) = (self.dialect, self.header_bytes());
        let bytes = self.file.bytes_at(at, header_bytes)?;
        let is_whole = bytes.len() as u64 == header_bytes;
        let fields = Fields {
            bytes: &bytes,
            is_big_endian: dialect.is_big_endian,
        };
        let size = fields.uint(dialect.id_bytes, dialect.size_bytes);
        Ok(bytes.first_chunk().filter(|_| is_whole).map(|&id| Header {
            id,
            body_at: at + header_bytes,
            body_bytes: size.saturating_sub(header_bytes * u64::from(dialect.size_counts_header)),
        }))
    }

    /// The chunk that follows one that ends at `end`, with padding between them or without.
    fn header_after(&self, end: u64) -> Result<Option<Header>> {
        let Some(padded) = end.checked_next_multiple_of(self.dialect.alignment_bytes) else {
            return Ok(None);
        };
        // Once one pad byte is missing, those after it come at even positions.
        for at in [end, padded.max(end + 1)] {
            let Some(header) = self.header_at(at)? else {
                continue;
            };
            let end = header.body_at.saturating_add(header.body_bytes);
            // Wave64's ids are GUIDs, which need not begin with letters.
            let is_named = header.id.iter().all(|byte| (b' '..=b'~').contains(byte))
                || (self.dialect.id_bytes > 4 && at == padded && header.body_bytes > 0);
            if header.id == *self.dialect.data_id
                || (is_named && self.file.length_up_to(end)? == end)
            {
                return Ok(Some(header));
            }
        }
        Ok(None)
    }

    /// The audio that begins at `start`, and where the next chunk may be.
    fn data(&self, start: u64, stated: u64, warnings: &mut Vec<String>) -> Result<(Source, u64)> {
        let is_stand_in = is_stand_in(stated);
        if is_stand_in && self.file.is_arriving() {
            return Ok((self.file.part(start..u64::MAX), u64::MAX));
        }
        let file_end = without_trailing_tags(self.file)?.length()?;
        let end = start.saturating_add(stated);
        let is_uncounted = stated <= self.dialect.data_preamble_bytes;
        if is_uncounted && let Some(data) = self.between_repeated_headers(start, file_end)? {
            return Ok((data, u64::MAX));
        }
        let as_stated = (self.file.part(start..end), end);
        if self.header_after(end)?.is_some() {
            return Ok(as_stated);
        }
        if end > self.file.length()? {
            // Some writers state the size of the whole file.
            let form_end = self
                .header_at(0)?
                .map(|it| it.body_at.saturating_add(it.body_bytes));
            ensure!(
                is_stand_in || stated == file_end || form_end == Some(file_end),
                "it is truncated: it has {} of the {stated} bytes of audio that its header promises",
                file_end.saturating_sub(start)
            );
        } else if !is_uncounted {
            let rest_bytes = file_end.saturating_sub(end);
            let rest = self.file.bytes_at(end, rest_bytes.min(MAX_FILL_BYTES))?;
            if rest_bytes <= MAX_FILL_BYTES && rest.iter().all(|&byte| byte == 0) {
                return Ok(as_stated);
            }
            let is_cut_tag = [b"LIST", b"id3 ", b"ID3 "]
                .iter()
                .any(|id| rest.starts_with(*id));
            if rest_bytes < LEAST_UNCOUNTED_BYTES || is_cut_tag {
                warnings.push(format!("{rest_bytes} bytes after its audio are ignored"));
                return Ok(as_stated);
            }
        }
        if !is_stand_in && file_end > end.min(start + self.dialect.data_preamble_bytes) {
            warnings.push("its header gives the wrong length, so it is read to its end".into());
        }
        Ok((self.file.part(start..file_end), u64::MAX))
    }

    /// Writing to a pipe, libsndfile repeats its header wherever it would have gone back to mend it.
    fn between_repeated_headers(&self, start: u64, file_end: u64) -> Result<Option<Source>> {
        let header_bytes = start + self.dialect.data_preamble_bytes;
        let signature = self.file.bytes_at(0, 8)?;
        let is_header = |at| Ok::<_, std::io::Error>(self.file.bytes_at(at, 8)? == signature);
        if !is_header(header_bytes)? {
            return Ok(None);
        }
        let last = file_end.saturating_sub(header_bytes);
        let end = if is_header(last)? { last } else { file_end };
        Ok(Some(self.file.part(start + header_bytes..end)))
    }
}

/// The sizes that writers give when they cannot know: near 2 or 4 GB, or near the largest of 64 bits.
pub fn is_stand_in(size: u64) -> bool {
    matches!(size, 0x7EFF_FF00..=0x8000_0100 | 0xFFFF_0000..=0xFFFF_FFFF | 0x4000_0000_0000_0000..)
}
