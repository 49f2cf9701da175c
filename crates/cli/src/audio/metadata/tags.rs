//! ID3, MP4, APE and Vorbis tags, through lofty.

use super::Metadata;
use super::wave::chunk;
use anyhow::Result;
use lofty::config::{ParseOptions, ParsingMode, WriteOptions};
use lofty::id3::v2::{Frame, Id3v2Tag};
use lofty::ogg::tag::VorbisComments;
use lofty::prelude::*;
use lofty::probe::Probe;
use lofty::tag::{ItemValue, Tag, TagItem, TagType};
use std::io::{BufReader, Cursor, Read, Seek};

impl Metadata {
    pub(super) fn read_tags(&mut self, file: impl Read + Seek) -> Result<()> {
        let options = ParseOptions::new()
            .read_properties(false)
            .parsing_mode(ParsingMode::Relaxed);
        let probe = Probe::new(BufReader::new(file)).options(options);
        let probe = probe.guess_file_type()?;
        if probe.file_type().is_none() {
            return Ok(());
        }
        let file = probe.read()?;
        let mut tags = Vec::from_iter(file.tags());
        tags.sort_by_key(|tag| tag.tag_type() != file.primary_tag_type());
        tags.into_iter().for_each(|tag| self.add_tag(tag));
        Ok(())
    }

    /// Lofty reads a tag only inside a file, so this puts the smallest WAV around it.
    pub(super) fn read_id3(&mut self, tag: &[u8]) -> Result<()> {
        let wave = chunk(b"RIFF", &[b"WAVE", &chunk(b"id3 ", tag)[..]].concat());
        self.read_tags(Cursor::new(wave))
    }

    fn add_tag(&mut self, tag: &Tag) {
        self.pictures.extend_from_slice(tag.pictures());
        self.add_tags(VorbisComments::from(tag.clone()).take_items());
        let encoder = tag.get_string(ItemKey::EncoderSoftware);
        self.add_tags(encoder.map(|name| ("ENCODER".into(), name.into())));
        let tempo = tag.get_string(ItemKey::IntegerBpm);
        self.add_tags(tempo.map(|tempo| ("BPM".into(), tempo.into())));
        if tag.tag_type() == TagType::Id3v2 {
            self.add_id3_frames(Id3v2Tag::from(tag.clone()));
        }
    }

    /// Those that have no name among comments.
    fn add_id3_frames(&mut self, tag: Id3v2Tag) {
        let mut chapters = Vec::new();
        for frame in tag {
            match frame {
                Frame::UserText(it) => self.add_tags([(it.description.into(), it.content.into())]),
                Frame::Chapter(chapter) => {
                    let title = chapter.children.iter().find_map(|child| match child {
                        Frame::Text(it) if child.id_str() == "TIT2" => Some(it.value.to_string()),
                        _ => None,
                    });
                    let seconds = f64::from(chapter.times.start) / 1000.0;
                    chapters.push((seconds, title.unwrap_or_default()));
                }
                _ if frame.id_str() == "SYLT" => {
                    (self.warnings).push("its synchronised lyrics are not carried over".into());
                }
                _ => {}
            }
        }
        self.add_chapters(chapters.into_iter());
    }

    pub(super) fn to_id3(&self) -> Result<Vec<u8>> {
        let (mut tag, mut others) = (Tag::new(TagType::Id3v2), Vec::new());
        for (name, text) in &self.tags {
            let (key, standard_text) = match text.parse::<f64>() {
                Ok(tempo) if name == "BPM" => (Some(ItemKey::IntegerBpm), format!("{tempo:.0}")),
                _ => (
                    ItemKey::from_key(TagType::VorbisComments, name),
                    text.clone(),
                ),
            };
            let item = |key| TagItem::new(key, ItemValue::Text(standard_text));
            if !key.map(item).is_some_and(|item| tag.push(item)) {
                others.push((name.clone(), text.clone()));
            }
        }
        for picture in &self.pictures {
            tag.push_picture(picture.clone());
        }
        // Lofty's order changes from run to run, and an output must not.
        let mut frames = Vec::from_iter(Id3v2Tag::from(tag));
        frames.sort_by_cached_key(|frame| match frame {
            Frame::UserText(it) => format!("TXXX{}", it.description),
            _ => frame.id_str().to_owned(),
        });
        let (mut id3, mut bytes) = (Id3v2Tag::new(), Vec::new());
        for frame in frames {
            id3.insert(frame);
        }
        for (name, text) in others {
            id3.insert_user_text(name, text);
        }
        id3.dump_to(&mut bytes, WriteOptions::new().preferred_padding(0))?;
        Ok(bytes)
    }
}
