//! Metadata as WAV's chunks.

use super::{Cue, ENCODER, Loop, Metadata, instrument_note};
use crate::audio::fields::Fields;
use anyhow::Result;
use lofty::tag::{ItemKey, TagType};
use std::collections::HashMap;

const SAMPLER_FRACTIONS_PER_SEMITONE: f64 = (1u64 << 32) as f64;
/// The bytes of `bext` before its free text.
pub const BROADCAST_BYTES: usize = 602;

pub fn chunk(id: &[u8], body: &[u8]) -> Vec<u8> {
    let size = (body.len() as u32).to_le_bytes();
    [id, &size, body, &[0][..body.len() % 2]].concat()
}

fn words(words: &[u64]) -> Vec<u8> {
    let bytes = |&word: &u64| (word.min(u32::MAX.into()) as u32).to_le_bytes();
    words.iter().flat_map(bytes).collect()
}

fn terminated(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}

fn list_items(list: Fields<'_>) -> impl Iterator<Item = (&[u8], Fields<'_>)> {
    let mut rest = list.skip(4);
    std::iter::from_fn(move || {
        let (id, size) = (rest.bytes.get(..4)?, rest.uint(4, 4) as usize);
        let bytes = rest.slice(8, size);
        rest = rest.skip(8).skip(size);
        rest = rest.skip(usize::from(rest.bytes.first() == Some(&0)));
        Some((id, Fields { bytes, ..list }))
    })
}

/// An `INFO` item that has no other name goes by its id, after this.
const INFO_PREFIX: &str = "INFO_";

fn name_of_info(id: &[u8]) -> String {
    let id = String::from_utf8_lossy(id);
    let key = ItemKey::from_key(TagType::RiffInfo, &id);
    (key.and_then(|key| key.map_key(TagType::VorbisComments)))
        .map_or_else(|| format!("{INFO_PREFIX}{id}"), str::to_owned)
}

fn info_of_name(name: &str) -> Option<&str> {
    let own_id = name.strip_prefix(INFO_PREFIX).filter(|id| id.len() == 4);
    own_id.or(ItemKey::from_key(TagType::VorbisComments, name)
        .and_then(|key| key.map_key(TagType::RiffInfo)))
}

impl Metadata {
    pub(super) fn read_wave_chunk(&mut self, id: &str, body: Fields) {
        match id.as_bytes() {
            b"fmt " if body.uint(0, 2) == 0xFFFE => self.speakers = Some(body.uint(20, 4) as u32),
            b"LIST" if body.slice(0, 4) == b"INFO" => {
                self.add_tags(list_items(body).map(|(id, item)| (name_of_info(id), item.text())));
            }
            b"LIST" if body.slice(0, 4) == b"adtl" => {
                self.read_cues(list_items(body), |cue, id, item| match id {
                    b"labl" => cue.label = item.skip(4).text(),
                    b"note" => cue.note = item.skip(4).text(),
                    b"ltxt" => cue.length = item.uint(4, 4),
                    _ => {}
                });
            }
            b"cue " => {
                let points = body.skip(4).records(24).map(|point| (id.as_bytes(), point));
                self.read_cues(points, |cue, _, point| cue.start = point.uint(20, 4));
            }
            b"smpl" => self.read_sampler(body),
            b"inst" => {
                (self.root_note).get_or_insert(instrument_note(body));
                self.key_zone = body.slice(2, 5).try_into().ok();
            }
            b"iXML" => self.ixml = Some(body.bytes.to_vec()),
            // These are copied, so their byte order must be the output's.
            b"acid" if !body.is_big_endian => self.acid = body.slice(0, 24).try_into().ok(),
            b"bext" if !body.is_big_endian => self.read_broadcast(body),
            _ => {}
        }
    }

    /// Each item begins with the id of its cue, which may be new.
    fn read_cues<'a>(
        &mut self,
        items: impl Iterator<Item = (&'a [u8], Fields<'a>)>,
        read: impl Fn(&mut Cue, &[u8], Fields),
    ) {
        let ids = self.cues.iter().map(|cue| cue.id);
        let mut indices: HashMap<_, _> = ids.zip(0..).collect();
        for (kind, item) in items {
            let id = item.uint(0, 4) as u32;
            let index = *indices.entry(id).or_insert_with(|| {
                self.cues.push(Cue {
                    id,
                    ..Cue::default()
                });
                self.cues.len() - 1
            });
            read(&mut self.cues[index], kind, item);
        }
    }

    fn read_sampler(&mut self, body: Fields) {
        let fraction = body.uint(16, 4) as f64 / SAMPLER_FRACTIONS_PER_SEMITONE;
        self.root_note = Some(body.uint(12, 4) as f64 + fraction);
        let records = body.skip(36).records(24).take(body.uint(28, 4) as usize);
        self.loops.extend(records.map(|record| Loop {
            cue_id: record.uint(0, 4) as u32,
            direction: record.uint(4, 4) as u32,
            start: record.uint(8, 4),
            end: record.uint(12, 4) + 1,
            play_count: record.uint(20, 4) as u32,
        }));
    }

    fn read_broadcast(&mut self, body: Fields) {
        let mut bytes = body.bytes.to_vec();
        bytes.resize(bytes.len().max(BROADCAST_BYTES).next_multiple_of(2), 0);
        if body.uint(346, 2) >= 2 {
            // Version 2 has five figures of loudness, which become "not measured".
            bytes[412..422].copy_from_slice(&0x7FFFu16.to_le_bytes().repeat(5));
        }
        self.broadcast = Some(bytes);
    }

    /// All but `bext`, which goes before the audio.
    pub fn to_wave_chunks(&self, sample_rate_hz: u32) -> Result<Vec<u8>> {
        let mut info = chunk(b"ISFT", &terminated(ENCODER));
        let mut needs_id3 = !self.pictures.is_empty();
        for (name, text) in &self.tags {
            match info_of_name(name) {
                Some(id) => info.extend(chunk(id.as_bytes(), &terminated(text))),
                None => needs_id3 = true,
            }
        }
        let list =
            |kind: &[u8], items: Vec<u8>| (!items.is_empty()).then(|| [kind, &items].concat());
        let chunks = [
            (b"cue ", self.cue_points()),
            (b"LIST", list(b"adtl", self.cue_details())),
            (b"smpl", self.sampler(sample_rate_hz)),
            (b"acid", self.acid.map(Vec::from)),
            (b"LIST", list(b"INFO", info)),
            (b"inst", self.instrument()),
            (b"iXML", self.ixml.clone()),
            (b"id3 ", needs_id3.then(|| self.to_id3()).transpose()?),
        ];
        let present = (chunks.into_iter()).filter_map(|(id, body)| Some(chunk(id, &body?)));
        Ok(present.flatten().collect())
    }

    fn cue_points(&self) -> Option<Vec<u8>> {
        let mut body = words(&[self.cues.len() as u64]);
        let in_data = u32::from_le_bytes(*b"data").into();
        for cue in &self.cues {
            body.extend(words(&[cue.id.into(), cue.start, in_data, 0, 0, cue.start]));
        }
        (!self.cues.is_empty()).then_some(body)
    }

    fn cue_details(&self) -> Vec<u8> {
        let mut items = Vec::new();
        for cue in &self.cues {
            let id = u64::from(cue.id);
            for (kind, text) in [(b"labl", &cue.label), (b"note", &cue.note)] {
                if !text.is_empty() {
                    items.extend(chunk(kind, &[words(&[id]), terminated(text)].concat()));
                }
            }
            if cue.length > 0 {
                let region = u32::from_le_bytes(*b"rgn ").into();
                items.extend(chunk(b"ltxt", &words(&[id, cue.length, region, 0, 0])));
            }
        }
        items
    }

    fn sampler(&self, sample_rate_hz: u32) -> Option<Vec<u8>> {
        let root_note = (self.root_note).or((!self.loops.is_empty()).then_some(60.0))?;
        let pitch = (root_note * SAMPLER_FRACTIONS_PER_SEMITONE).round() as u64;
        let (note, fraction) = (pitch >> 32, pitch & u64::from(u32::MAX));
        let period_ns = 1_000_000_000 / u64::from(sample_rate_hz);
        let count = self.loops.len() as u64;
        let mut body = words(&[0, 0, period_ns, note, fraction, 0, 0, count, 0]);
        for it in &self.loops {
            let [id, direction, plays] = [it.cue_id, it.direction, it.play_count].map(u64::from);
            let last = it.end.saturating_sub(1);
            body.extend(words(&[id, direction, it.start, last, 0, plays]));
        }
        Some(body)
    }

    fn instrument(&self) -> Option<Vec<u8>> {
        let (root_note, key_zone) = self.root_note.zip(self.key_zone)?;
        let tuning_cents = ((root_note.round() - root_note) * 100.0).round() as i8;
        let pitch = [root_note.round() as u8, tuning_cents as u8];
        Some([&pitch[..], &key_zone].concat())
    }
}
