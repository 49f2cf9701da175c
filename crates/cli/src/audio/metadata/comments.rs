//! Metadata as Vorbis comments, under the names that ffmpeg, players and samplers look for.

use super::correct::read_clock;
use super::wave::BROADCAST_BYTES;
use super::{ENCODER, Loop, Metadata};
use crate::audio::fields::Fields;
use std::collections::BTreeMap;
use std::ops::Range;

/// Where `bext` has the samples since midnight.
const TIME_REFERENCE: Range<usize> = 338..346;
/// Its texts, under ffmpeg's names.
const BROADCAST_TEXTS: [(&str, Range<usize>); 5] = [
    ("DESCRIPTION", 0..256),
    ("ORIGINATOR", 256..288),
    ("ORIGINATOR_REFERENCE", 288..320),
    ("ORIGINATION_DATE", 320..330),
    ("ORIGINATION_TIME", 330..338),
];

impl Metadata {
    /// Takes the positions out of the tags, so that they can move.
    pub(super) fn read_comment_markers(&mut self) {
        let take = |metadata: &mut Self, name: &str| {
            let index = metadata.tags.iter().position(|tag| tag.0 == name)?;
            let number = metadata.tags[index].1.trim().parse::<f64>().ok()?;
            metadata.tags.remove(index);
            Some(number)
        };
        // A loop with no end stays a tag.
        let has_end = (self.tags.iter()).any(|tag| tag.0 == "LOOPEND" || tag.0 == "LOOPLENGTH");
        if has_end && let Some(start) = take(self, "LOOPSTART") {
            let end = take(self, "LOOPEND");
            let end = take(self, "LOOPLENGTH")
                .map(|length| start + length)
                .or(end);
            self.loops.extend(end.map(|end| Loop {
                start: start as u64,
                end: end as u64,
                ..Loop::default()
            }));
        }
        self.root_note = take(self, "ROOTNOTE").or(self.root_note);
        if let Some(samples) = take(self, "TIME_REFERENCE") {
            let bytes = self.broadcast.get_or_insert(vec![0; BROADCAST_BYTES]);
            bytes[TIME_REFERENCE].copy_from_slice(&(samples as u64).to_le_bytes());
        }
        let mut chapters = BTreeMap::<u32, (f64, String)>::new();
        let mut read_chapter = |name: &str, text: &str| {
            let number = name.strip_prefix("CHAPTER")?;
            if let Some(number) = number.strip_suffix("NAME") {
                chapters.entry(number.parse().ok()?).or_default().1 = text.into();
            } else {
                chapters.entry(number.parse().ok()?).or_default().0 = read_clock(text)?;
            }
            Some(())
        };
        (self.tags).retain(|(name, text)| read_chapter(name, text).is_none());
        self.add_chapters(chapters.into_values());
    }

    pub fn to_comments(&self, sample_rate_hz: u32) -> Vec<String> {
        // A comment's name is ASCII.
        let is_allowed = |letter: char| (' '..='}').contains(&letter) && letter != '=';
        let comment = |(name, text): &(String, String)| {
            format!("{}={text}", name.replace(|it| !is_allowed(it), "_"))
        };
        let mut comments = Vec::from_iter(self.tags.iter().map(comment));
        comments.push(format!("ENCODER={ENCODER}"));
        for (number, cue) in (1..).zip(&self.cues) {
            let seconds = cue.start as f64 / f64::from(sample_rate_hz);
            let (minutes, seconds) = (seconds as u64 / 60, seconds % 60.0);
            let time = format!("{:02}:{:02}:{seconds:09.6}", minutes / 60, minutes % 60);
            comments.push(format!("CHAPTER{number:03}={time}"));
            if !cue.label.is_empty() {
                comments.push(format!("CHAPTER{number:03}NAME={}", cue.label));
            }
        }
        if let Some(Loop { start, end, .. }) = self.loops.first() {
            comments.push(format!("LOOPSTART={start}"));
            comments.push(format!("LOOPLENGTH={}", end.saturating_sub(*start)));
        }
        comments.extend(self.root_note.map(|note| format!("ROOTNOTE={note:.2}")));
        if let Some(bytes) = &self.broadcast {
            let field = |range: Range<usize>| Fields::little_endian(&bytes[range]);
            let samples = field(TIME_REFERENCE).uint(0, 8);
            comments.push(format!("TIME_REFERENCE={samples}"));
            let texts = BROADCAST_TEXTS.map(|(name, range)| (name.to_owned(), field(range).text()));
            comments.extend(texts.iter().filter(|it| !it.1.is_empty()).map(comment));
        }
        comments
    }

    /// What comments have no name for.
    pub fn lost_in_comments(&self) -> Vec<&'static str> {
        let is_plain = |it: &Loop| it.direction == 0 && it.play_count == 0;
        let has_plain_loop = self.loops.len() <= 1 && self.loops.iter().all(is_plain);
        let has_notes = self.cues.iter().any(|cue| !cue.note.is_empty());
        let losses = [
            ("loops but one plain one", !has_plain_loop),
            ("regions' ends", self.cues.iter().any(|cue| cue.length > 0)),
            ("notes on cues", has_notes),
            ("key zones", self.key_zone.is_some()),
            ("ACID data", self.acid.is_some()),
            ("iXML", self.ixml.is_some()),
        ];
        (losses.into_iter())
            .filter_map(|(name, is_lost)| is_lost.then_some(name))
            .collect()
    }
}
