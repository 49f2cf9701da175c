//! An MP4's delay and length. Symphonia's demuxer does not report the delay.

use super::length::{MAX_AAC_PADDING_SAMPLES, StatedLength};
use crate::audio::fields::Fields;
use crate::audio::source::{ReadAt, Source};
use anyhow::Result;
use std::ops::Range;
use symphonia::core::formats::{FormatReader, Track};

pub fn length(
    file: &mut Source,
    mp4: &mut dyn FormatReader,
    track: &Track,
) -> Result<StatedLength> {
    let (delay_samples, samples) = match itunes_delay_and_length(mp4) {
        Some((delay, samples)) => (delay, Some(samples)),
        None => {
            let index = mp4.tracks().iter().position(|it| it.id == track.id);
            let delay = edit_list_start(file, index.unwrap_or(0))?;
            let total = track.num_frames.filter(|&total| total > 0);
            (delay, total.map(|total| total.saturating_sub(delay)))
        }
    };
    Ok(StatedLength {
        delay_samples,
        samples,
        max_padding_samples: MAX_AAC_PADDING_SAMPLES.into(),
        is_promise: true,
    })
}

/// Apple's encoder states both in a tag of hexadecimal numbers.
fn itunes_delay_and_length(mp4: &mut dyn FormatReader) -> Option<(u64, u64)> {
    let metadata = mp4.metadata();
    let mut tags = metadata.current()?.media.tags.iter();
    let tag = tags.find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
    let text = tag.raw.value.to_string();
    let number = |index| u64::from_str_radix(text.split_whitespace().nth(index)?, 16).ok();
    number(1).zip(number(3).filter(|&samples| samples > 0))
}

/// Where a track starts to play, which is how other encoders hide their delay.
fn edit_list_start(file: &mut Source, track_index: usize) -> Result<u64> {
    let mut found = 0..u64::MAX;
    for (name, index) in [("moov", 0), ("trak", track_index), ("edts", 0), ("elst", 0)] {
        found = (boxes(file, found, name)?.into_iter().nth(index)).unwrap_or_default();
    }
    let list = file.bytes_at(found.start, (found.end - found.start).min(256))?;
    let list = Fields::big_endian(&list);
    // Times take 4 bytes in version 0 and 8 in version 1.
    let width = 4 << list.uint(0, 1).min(1);
    let mut starts = (list.skip(8).records(2 * width + 4)).map(|edit| edit.uint(width, width));
    let is_gap = |start: &u64| start >> (8 * width - 1) == 1;
    Ok(starts.find(|start| !is_gap(start)).unwrap_or(0))
}

/// The contents of each box of that name.
fn boxes(file: &mut Source, mut within: Range<u64>, name: &str) -> Result<Vec<Range<u64>>> {
    let mut found = Vec::new();
    loop {
        let header = file.bytes_at(within.start, 16)?;
        let header = Fields::big_endian(&header);
        let (header_bytes, size) = match header.uint(0, 4) {
            1 => (16, header.uint(8, 8)),
            size => (8, size),
        };
        if !(header_bytes..=within.end - within.start).contains(&size) {
            return Ok(found);
        }
        if header.slice(4, 4) == name.as_bytes() {
            found.push(within.start + header_bytes..within.start + size);
        }
        within.start += size;
    }
}
