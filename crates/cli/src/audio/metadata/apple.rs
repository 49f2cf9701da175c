//! Metadata in AIFF and CAF.

use super::{Cue, Loop, Metadata};
use crate::audio::fields::Fields;
use anyhow::Result;

impl Metadata {
    pub const AIFF_CHUNKS: [&'static [u8; 4]; 8] = [
        b"NAME", b"AUTH", b"(c) ", b"ANNO", b"ID3 ", b"id3 ", b"MARK", b"INST",
    ];

    pub fn read_aiff_chunks(&mut self, chunks: &[(&[u8; 4], Fields)]) -> Result<()> {
        let find = |id: &[u8; 4]| chunks.iter().find(|it| it.0 == id).map(|it| it.1);
        if let Some(markers) = find(b"MARK") {
            self.read_markers(markers);
        }
        if let Some(instrument) = find(b"INST") {
            self.read_instrument(instrument);
        }
        let texts = [
            (b"NAME", "TITLE"),
            (b"AUTH", "ARTIST"),
            (b"(c) ", "COPYRIGHT"),
            (b"ANNO", "COMMENT"),
        ];
        self.add_tags(
            (texts.iter()).filter_map(|&(id, name)| Some((name.into(), find(id)?.text()))),
        );
        (find(b"ID3 ").or(find(b"id3 "))).map_or(Ok(()), |tag| self.read_id3(tag.bytes))
    }

    fn read_markers(&mut self, body: Fields) {
        let mut rest = body.skip(2);
        while rest.bytes.len() >= 7 && (self.cues.len() as u64) < body.uint(0, 2) {
            let name_bytes = rest.uint(6, 1) as usize;
            self.cues.push(Cue {
                id: rest.uint(0, 2) as u32,
                start: rest.uint(2, 4),
                label: Fields::big_endian(rest.slice(7, name_bytes)).text(),
                ..Cue::default()
            });
            rest = rest.skip((7 + name_bytes).next_multiple_of(2));
        }
    }

    /// Its two loops run between markers.
    fn read_instrument(&mut self, body: Fields) {
        let tuning_cents = f64::from(body.uint(1, 1) as i8);
        self.root_note = Some(body.uint(0, 1) as f64 - tuning_cents / 100.0);
        self.key_zone = Some([7, 2, 3, 4, 5].map(|at| body.uint(at, 1) as u8));
        let marker = |id| self.cues.iter().find(|cue| u64::from(cue.id) == id);
        self.loops = Vec::from_iter(body.skip(8).records(6).filter_map(|record| {
            let direction = record.uint(0, 2).checked_sub(1)? as u32;
            let (start, end) = marker(record.uint(2, 2)).zip(marker(record.uint(4, 2)))?;
            Some(Loop {
                cue_id: start.id,
                start: start.start,
                end: end.start,
                direction,
                play_count: 0,
            })
        }));
    }

    /// After a count, names and values take turns.
    pub fn read_caf_info(&mut self, body: Fields) {
        let mut texts = body.skip(4).bytes.split(|&byte| byte == 0);
        let mut next = || texts.next().map(|text| Fields::big_endian(text).text());
        self.add_tags(std::iter::from_fn(|| {
            let name = match next()?.as_str() {
                "comments" => "COMMENT".into(),
                "year" | "recorded date" => "DATE".into(),
                "tempo" => "BPM".into(),
                name => name.replace(' ', ""),
            };
            Some((name, next()?))
        }));
    }
}
