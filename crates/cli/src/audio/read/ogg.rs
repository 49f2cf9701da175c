//! Completes Symphonia's Ogg demuxer, which steps over damaged pages and lacks some kinds of Opus.

use super::length::StatedLength;
use super::xiph::MAX_PACKET_SAMPLES;
use crate::audio::fields::Fields;
use crate::audio::source::{ReadAt, Source};
use anyhow::{Result, ensure};
use std::collections::HashMap;
use std::ops::Range;
use symphonia::core::checksum::Crc32;
use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::formats::Track;
use symphonia::core::io::Monitor;

const HEADER_BYTES: usize = 27;
const CHECKSUM: Range<usize> = 22..26;

/// Symphonia knows only Opus whose channels are speakers. This makes ambisonic or discrete Opus
/// look like that, and returns its true header for the decoder.
pub fn admit_discrete_opus(file: &mut Source) -> Result<Option<Box<[u8]>>> {
    const OPUS_AT: usize = HEADER_BYTES + 1;
    const MAPPING_FAMILY_AT: usize = OPUS_AT + 18;
    let Some(mut page) = sound_page(file, 0)?.filter(|page| {
        matches!(page.get(MAPPING_FAMILY_AT), Some(2 | 255))
            && page[OPUS_AT..].starts_with(b"OpusHead")
    }) else {
        return Ok(None);
    };
    let header = page[OPUS_AT..].into();
    // One channel, in the usual mapping.
    (page[OPUS_AT + 9], page[MAPPING_FAMILY_AT]) = (1, 0);
    let checksum = checksum(&page);
    page[CHECKSUM].copy_from_slice(&checksum);
    file.replaced_head = page;
    Ok(Some(header))
}

pub fn length(track: &Track, codec: AudioCodecId) -> StatedLength {
    // Vorbis's delay is its first packet, for which the decoder gives nothing.
    let delay_samples = (track.delay.filter(|_| codec == CODEC_ID_OPUS)).map_or(0, u64::from);
    StatedLength {
        delay_samples,
        samples: (track.num_frames).and_then(|end| end.checked_sub(delay_samples)),
        max_padding_samples: MAX_PACKET_SAMPLES as u64,
        // A recording of a broadcast does not count from 0.
        is_promise: false,
    }
}

pub fn check_pages(file: &mut Source, warnings: &mut Vec<String>) -> Result<()> {
    let mut at = 0;
    // For each stream that has not ended, the number of its next page, once it has audio.
    let (mut open_streams, mut has_audio) = (HashMap::new(), false);
    while let Some(page) = sound_page(file, at)? {
        let header = Fields::little_endian(&page);
        let (flags, serial, number) = (header.uint(5, 1), header.uint(14, 4), header.uint(18, 4));
        let (starts_stream, ends_stream) = (flags & 2 != 0, flags & 4 != 0);
        ensure!(
            !(starts_stream && has_audio),
            "a second stream starts at byte {at}; split the file there"
        );
        // A recording of a broadcast jumps from the headers, at position 0, to the present.
        let is_audio = header.uint(6, 8) != 0;
        has_audio |= is_audio;
        let expected = open_streams.insert(serial, is_audio.then_some(number + 1));
        if expected.flatten().is_some_and(|it| it != number) {
            break;
        }
        if ends_stream {
            open_streams.remove(&serial);
        }
        at += page.len() as u64;
    }
    if at == 0 || !open_streams.is_empty() {
        let is_at_end = file.bytes_at(at, 1)?.is_empty();
        ensure!(is_at_end, "it is truncated or damaged at byte {at}");
        warnings.push("its end is not marked, so it may be truncated".into());
    }
    Ok(())
}

/// The page that begins `at`, if it passes its checksum.
fn sound_page(file: &mut Source, at: u64) -> Result<Option<Vec<u8>>> {
    let head = file.bytes_at(at, HEADER_BYTES as u64 + 255)?;
    let head = Fields::little_endian(&head);
    let segments = head.slice(HEADER_BYTES, head.uint(26, 1) as usize);
    let body_bytes: usize = segments.iter().map(|&bytes| 1 + usize::from(bytes)).sum();
    let page = file.bytes_at(at, (HEADER_BYTES + body_bytes) as u64)?;
    let is_page = page.len() >= HEADER_BYTES && page.starts_with(b"OggS");
    Ok((is_page && page[CHECKSUM] == checksum(&page)).then_some(page))
}

fn checksum(page: &[u8]) -> [u8; 4] {
    let mut crc = Crc32::new(0);
    crc.process_buf_bytes(&[&page[..CHECKSUM.start], &[0; 4], &page[CHECKSUM.end..]].concat());
    crc.crc().to_le_bytes()
}
