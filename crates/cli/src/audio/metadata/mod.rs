//! What a file carries beside its samples: tags, cue and loop points, a root note, broadcast time.

mod apple;
mod comments;
mod tags;
mod wave;

pub use wave::chunk;

use lofty::picture::Picture;

/// What every output gives as its encoder.
const ENCODER: &str = concat!("Sinebank ", env!("CARGO_PKG_VERSION"));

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
    root_note: Option<f64>,
    /// WAV's `bext` chunk, which has the time of day at which the recording starts.
    pub broadcast: Option<Vec<u8>>,
    /// The end of WAV's `inst` chunk: gain, then the lowest and highest key and velocity.
    key_zone: Option<[u8; 5]>,
    /// WAV's `acid` chunk, which has a loop's tempo and root note.
    acid: Option<[u8; 24]>,
    ixml: Option<Vec<u8>>,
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
    /// Moves every position, and changes the tempo by `stretch`.
    pub fn stretch(&mut self, stretch: f64, moved: impl Fn(u64) -> u64) {
        for cue in &mut self.cues {
            let end = moved(cue.start.saturating_add(cue.length));
            cue.start = moved(cue.start);
            cue.length = end - cue.start;
        }
        for looped in &mut self.loops {
            (looped.start, looped.end) = (moved(looped.start), moved(looped.end));
        }
        for (_, text) in self.tags.iter_mut().filter(|(name, _)| name == "BPM") {
            if let Ok(tempo) = text.parse::<f64>() {
                *text = ((tempo / stretch * 100.0).round() / 100.0).to_string();
            }
        }
        if let Some(tempo) = self.acid.as_mut().and_then(|acid| acid.last_chunk_mut()) {
            *tempo = (f32::from_le_bytes(*tempo) / stretch as f32).to_le_bytes();
        }
    }

    pub fn transpose(&mut self, semitones: f64) {
        let transposed = |note: f64| (note + semitones).clamp(0.0, 127.0);
        self.root_note = self.root_note.map(transposed);
        if let Some(acid) = &mut self.acid {
            acid[4] = transposed(acid[4].into()).round() as u8;
        }
    }

    pub fn set_root_note(&mut self, note: f64) {
        self.root_note = Some(note);
    }

    /// A name keeps the values of the first tag that has it.
    fn add_tags(&mut self, tags: impl IntoIterator<Item = (String, String)>) {
        const UNTRUE_AFTERWARDS: [&str; 7] = [
            "REPLAYGAIN_",
            "R128_",
            "ITUN",
            "WAVEFORMAT",
            "LENGTH",
            "ENCODER",
            "ENCODING",
        ];
        let earlier = self.tags.len();
        for (name, text) in tags {
            let name = name.to_ascii_uppercase();
            // An editor that keeps the tag adds its own name to it.
            self.is_from_sinebank |= name == "ENCODER"
                && (text.strip_prefix("Sinebank ")).is_some_and(|version| !version.contains(' '));
            if !text.is_empty()
                && !UNTRUE_AFTERWARDS.iter().any(|it| name.starts_with(it))
                && self.tags[..earlier].iter().all(|(known, _)| *known != name)
            {
                self.tags.push((name, text));
            }
        }
    }
}
