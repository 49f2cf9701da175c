//! Chapters and the tracks of a cue sheet, which become cues.

use super::{Cue, Metadata};
use crate::audio::Source;
use anyhow::{Context, Result};
use std::io::{BufReader, Seek};
use symphonia::core::meta::{ChapterGroup, ChapterGroupItem, StandardTag};

impl Metadata {
    /// A file that has them in two forms keeps the first. Each is a start in seconds and a title.
    pub(super) fn add_chapters(&mut self, chapters: impl Iterator<Item = (f64, String)>) {
        if self.cues.is_empty() {
            let cue = |(id, (seconds, label)): (u32, (f64, String))| Cue {
                id,
                start: (seconds * f64::from(self.sample_rate_hz)).round() as u64,
                label,
                ..Cue::default()
            };
            self.cues = (1..).zip(chapters).map(cue).collect();
            self.cues.sort_by_key(|cue| cue.start);
        }
    }

    pub(super) fn read_mp4_chapters(&mut self, file: &Source) -> Result<()> {
        let wanted = mp4ameta::ReadConfig {
            read_chapter_list: true,
            read_chapter_track: true,
            ..mp4ameta::ReadConfig::NONE
        };
        let mut file = file.clone();
        file.skip_leading_tags()?;
        file.rewind()?;
        let mp4 = mp4ameta::Tag::read_with(&mut BufReader::new(file), &wanted);
        let mp4 = mp4.ok().context("its chapters are damaged")?;
        // A list holds 255 at most, so the track comes first.
        for chapters in [mp4.chapter_track(), mp4.chapter_list()] {
            let chapters = chapters.iter();
            self.add_chapters(chapters.map(|it| (it.start.as_secs_f64(), it.title.clone())));
        }
        Ok(())
    }

    /// Symphonia gives each of FLAC's tracks as a group of its indices. It begins at index 1.
    pub(super) fn read_cue_sheet(&mut self, sheet: &ChapterGroup) {
        let start_seconds = |track: &ChapterGroupItem| match track {
            ChapterGroupItem::Group(track) => track.items.iter().find_map(|index| match index {
                ChapterGroupItem::Chapter(index) => (index.tags.iter())
                    .any(|tag| tag.std == Some(StandardTag::CdTrackIndex(1)))
                    .then(|| index.start_time.as_secs_f64()),
                ChapterGroupItem::Group(_) => None,
            }),
            ChapterGroupItem::Chapter(_lead_out) => None,
        };
        let tracks = sheet.items.iter().filter_map(start_seconds).zip(1..);
        self.add_chapters(tracks.map(|(seconds, number)| (seconds, format!("Track {number}"))));
    }
}
