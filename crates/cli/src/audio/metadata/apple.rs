//! Metadata in AIFF and CAF.

use super::{Cue, Loop, Metadata, instrument_note};
use crate::audio::fields::Fields;

impl Metadata {
    pub(super) fn read_aiff<'a>(&mut self, find: impl Fn(&str) -> Option<Fields<'a>>) {
        self.read_speakers(find("CHAN"), find("COMM").map_or(0, |it| it.uint(0, 2)));
        if let Some(markers) = find("MARK") {
            self.read_markers(markers);
        }
        if let Some(instrument) = find("INST") {
            self.read_instrument(instrument);
        }
        let texts = [
            ("NAME", "TITLE"),
            ("AUTH", "ARTIST"),
            ("(c) ", "COPYRIGHT"),
            ("ANNO", "COMMENT"),
        ];
        self.add_tags(
            (texts.iter()).filter_map(|&(id, name)| Some((name.into(), find(id)?.text()))),
        );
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
        self.root_note = Some(instrument_note(body));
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

    pub(super) fn read_caf<'a>(&mut self, find: impl Fn(&str) -> Option<Fields<'a>>) {
        // ALAC has a layout of its own, and its decoder gives WAV's order.
        if let Some(description) = find("desc").filter(|it| it.slice(8, 4) != b"alac") {
            self.read_speakers(find("chan"), description.uint(24, 4));
        }
        // After a count, names and values take turns.
        let info = find("info").map_or(&[][..], |it| it.skip(4).bytes);
        let mut texts = info.split(|&byte| byte == 0);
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

    /// Core Audio's channel layout, where WAV has the same speakers in that order.
    fn read_speakers(&mut self, layout: Option<Fields>, channels: u64) {
        let Some(layout) = layout.filter(|_| channels > 2) else {
            return;
        };
        self.speakers = Some(match layout.uint(0, 2) {
            1 => layout.uint(4, 4) as u32,
            108 | 132 => 0x33,
            113 => 0x7,
            115 => 0x107,
            117 => 0x607,
            121 => 0x60F,
            133 => 0xB,
            _ => {
                (self.warnings)
                    .push("its speaker layout is not carried over; the order is kept".into());
                0
            }
        });
    }
}
