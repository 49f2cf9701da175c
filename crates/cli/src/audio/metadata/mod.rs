//! What a file carries beside its samples: tags, cue and loop points, a root note, broadcast time.

mod apple;
mod chapters;
mod comments;
mod correct;
mod tags;
mod wave;

pub use wave::chunk;

use super::fields::Fields;
use super::{AudioFormat, Source};
use anyhow::Result;
use lofty::picture::Picture;
use symphonia::core::formats::well_known::{FORMAT_ID_FLAC, FORMAT_ID_ISOMP4, FORMAT_ID_WAVE};
use symphonia::core::formats::{Attachment, FormatReader};

/// What every output gives as its encoder.
const ENCODER: &str = concat!("Sinebank ", env!("CARGO_PKG_VERSION"));

/// Parts of the names of tags that measure the input or tell how it was encoded.
const UNTRUE_OF_ANY_OUTPUT: &str =
    "REPLAYGAIN R128_ MP3GAIN ITUN ACOUSTID ACCURATERIP CTDB CDTOC ENCODER";

/// Positions are in samples.
#[derive(Clone, Default)]
pub struct Metadata {
    /// Under the names that Vorbis comments give them, in capitals.
    tags: Vec<(String, String)>,
    /// Whether the file that was read names Sinebank as its encoder.
    pub is_from_sinebank: bool,
    pub pictures: Vec<Picture>,
    cues: Vec<Cue>,
    pub loops: Vec<Loop>,
    /// The MIDI note that it sounds, with a fraction.
    pub root_note: Option<f64>,
    /// WAV's `bext` chunk, which has the time of day at which the recording starts.
    pub broadcast: Option<Vec<u8>>,
    /// The end of WAV's `inst` chunk: gain, then the lowest and highest key and velocity.
    key_zone: Option<[u8; 5]>,
    /// WAV's `acid` chunk, which has a loop's tempo and root note.
    acid: Option<[u8; 24]>,
    ixml: Option<Vec<u8>>,
    sample_rate_hz: u32,
    /// As WAV's bits.
    speakers: Option<u32>,
    /// The names of the tags that a stretch or a shift made untrue.
    left_out: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Clone, Default)]
struct Cue {
    id: u32,
    start: u64,
    /// Makes it a region.
    length: u64,
    label: String,
    note: String,
}

#[derive(Clone, Default)]
pub struct Loop {
    cue_id: u32,
    pub start: u64,
    /// One past its last sample.
    pub end: u64,
    /// 0 forwards, 1 to and fro, 2 backwards.
    pub direction: u32,
    /// 0 for ever.
    play_count: u32,
}

impl Metadata {
    /// Also gives `format` the speakers that the file names.
    pub fn read(
        file: &Source,
        demuxer: Option<&dyn FormatReader>,
        format: &mut AudioFormat,
        warnings: &mut Vec<String>,
    ) -> Self {
        let mut metadata = Self {
            sample_rate_hz: format.sample_rate_hz,
            ..Self::default()
        };
        let outcome = match demuxer.map(|it| (it.format_info().format, it)) {
            Some((FORMAT_ID_WAVE, demuxer)) => metadata.read_chunks(demuxer.attachments()),
            Some((FORMAT_ID_ISOMP4, _)) => {
                (metadata.read_tags(file.clone())).and(metadata.read_mp4_chapters(file))
            }
            _ => metadata.read_tags(file.clone()),
        };
        metadata.read_comment_markers();
        let flac = demuxer.filter(|it| it.format_info().format == FORMAT_ID_FLAC);
        if let Some(sheet) = flac.and_then(|it| it.chapters()) {
            metadata.read_cue_sheet(sheet);
        }
        let fits = |mask: &u32| mask.count_ones() as usize <= format.channels;
        format.channel_mask = (metadata.speakers.filter(fits)).unwrap_or(format.channel_mask);
        warnings.append(&mut metadata.warnings);
        if let Err(error) = outcome {
            warnings.push(format!("some of its tags are not carried over ({error})"));
        }
        metadata
    }

    /// The first has the file's signature for its name.
    fn read_chunks(&mut self, attachments: &[Attachment]) -> Result<()> {
        let chunks = Vec::from_iter(attachments.iter().filter_map(|it| match it {
            Attachment::VendorData(chunk) => Some((chunk.ident.as_str(), &chunk.data[..])),
            Attachment::File(_) => None,
        }));
        let signature = chunks[0].0;
        let fields = |bytes| Fields {
            bytes,
            is_big_endian: matches!(signature, "FORM" | "caff" | "RIFX"),
        };
        let find = |id: &str| chunks.iter().find(|it| it.0 == id).map(|it| fields(it.1));
        match signature {
            "FORM" => self.read_aiff(find),
            "caff" => self.read_caf(find),
            _ => (chunks.iter()).for_each(|&(id, body)| self.read_wave_chunk(id, fields(body))),
        }
        (find("id3 ").or(find("ID3 "))).map_or(Ok(()), |tag| self.read_id3(tag.bytes))
    }

    /// A name keeps the values of the first tag that has it.
    fn add_tags(&mut self, tags: impl IntoIterator<Item = (String, String)>) {
        let earlier = self.tags.len();
        for (name, text) in tags {
            let name = name.to_ascii_uppercase();
            match name.as_str() {
                // An editor that keeps this tag adds its own name to it.
                "ENCODER" => {
                    let version = text.strip_prefix("Sinebank ");
                    self.is_from_sinebank |= version.is_some_and(|it| !it.contains(' '));
                }
                "WAVEFORMATEXTENSIBLE_CHANNEL_MASK" => {
                    let digits = text.get(2..).unwrap_or_default();
                    self.speakers = u32::from_str_radix(digits, 16).ok();
                }
                "ENCODING" | "LENGTH" | "DURATION" => {}
                _ if UNTRUE_OF_ANY_OUTPUT.split(' ').any(|it| name.contains(it)) => {}
                _ if text.is_empty() || self.tags[..earlier].iter().any(|it| it.0 == name) => {}
                _ => self.tags.push((name, text)),
            }
        }
    }
}

/// WAV's and AIFF's instrument chunks both begin with a note and its tuning in cents.
fn instrument_note(body: Fields) -> f64 {
    body.uint(0, 1) as f64 - f64::from(body.uint(1, 1) as i8) / 100.0
}
