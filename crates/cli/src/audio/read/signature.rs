//! Tells the kind of a file from its first bytes.

use super::chunked::Family;
use crate::audio::Source;
use crate::audio::fields::Fields;
use anyhow::{Result, bail};

const UNSUPPORTED: [(&[u8], &str); 15] = [
    (b"wvpk", "WavPack"),
    (b"MAC ", "Monkey's Audio"),
    (b"TTA1", "True Audio"),
    (b"MPCK", "Musepack"),
    (b"\x1A\x45\xDF\xA3", "Matroska or WebM"),
    (b"\x30\x26\xB2\x75", "Windows Media"),
    (b"\x0B\x77", "AC-3"),
    (b"#!AMR", "AMR"),
    (b"DSD ", "DSD"),
    (b"FRM8", "DSD"),
    (b"Creative Voice", "Creative VOC"),
    (b"NIST_1A", "NIST SPHERE"),
    (b"\x64\xA3", "IRCAM"),
    (b"MThd", "MIDI"),
    (b"CAT ", "ReCycle"),
];

#[derive(Clone, Copy)]
pub enum Kind {
    Chunked(Family),
    Flac,
    Ogg,
    Mp4,
    /// MP3 and bare AAC have no signature.
    Unmarked,
}

impl Kind {
    pub fn of(source: &Source) -> Result<Self> {
        let head = source.bytes_at(0, 16)?;
        let word = |index: usize| Fields::big_endian(&head).slice(4 * index, 4);
        let name = match (word(0), word(1), word(2)) {
            (b"RIFF" | b"RF64" | b"BW64", _, b"WAVE") => return Ok(Self::Chunked(Family::Wave)),
            (b"RIFX", _, b"WAVE") => return Ok(Self::Chunked(Family::BigEndianWave)),
            (b"riff", ..) => return Ok(Self::Chunked(Family::Wave64)),
            (b"FORM", _, b"AIFF" | b"AIFC") => return Ok(Self::Chunked(Family::Aiff)),
            (b"caff", ..) => return Ok(Self::Chunked(Family::Caf)),
            (b".snd", ..) => return Ok(Self::Chunked(Family::Au)),
            (b"fLaC", ..) => return Ok(Self::Flac),
            (b"OggS", ..) => return Ok(Self::Ogg),
            (_, b"ftyp", _) => return Ok(Self::Mp4),
            (b"RIFF" | b"FORM", _, []) => bail!("it is truncated in its header"),
            (b"RIFF" | b"FORM", _, form) => form.trim_ascii().escape_ascii().to_string(),
            _ => match UNSUPPORTED.iter().find(|(mark, _)| head.starts_with(mark)) {
                Some((_, name)) => name.to_string(),
                None => return Ok(Self::Unmarked),
            },
        };
        bail!("it is {name}, which is not supported; convert it to WAV or FLAC")
    }
}

/// Taggers put ID3v2 before any kind of file.
pub fn without_leading_tags(source: &Source) -> Result<Source> {
    let mut start = 0;
    while let [b'I', b'D', b'3', _, _, flags, ref size @ ..] = source.bytes_at(start, 10)?[..] {
        let body_bytes = size
            .iter()
            .fold(0, |n, byte| n << 7 | u64::from(byte & 127));
        let has_footer = flags & 0x10 != 0;
        start += 10 + body_bytes + 10 * u64::from(has_footer);
    }
    Ok(source.part(start..u64::MAX))
}

/// And ID3v1 and APE after.
pub fn without_trailing_tags(source: &Source) -> Result<Source> {
    let mut end = source.length()?;
    if end > 128 && source.bytes_at(end - 128, 3)? == b"TAG" {
        end -= 128;
    }
    let footer = source.bytes_at(end.saturating_sub(32), 32)?;
    if footer.starts_with(b"APETAGEX") {
        let footer = Fields {
            bytes: &footer,
            is_big_endian: false,
        };
        let has_header = footer.uint(20, 4) >> 31;
        end = end.saturating_sub(footer.uint(12, 4) + 32 * has_header);
    }
    Ok(source.part(0..end))
}
