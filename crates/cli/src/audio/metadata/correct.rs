//! Keeps metadata true through a stretch and a shift. What cannot be corrected is left out.

use super::Metadata;

/// Tags of DJ programs, with beats, cues and keys in encodings of their own.
const DJ_TAGS: [&str; 5] = ["SERATO", "TRAKTOR", "BEATGRID", "CUEPOINTS", "MIXEDINKEY"];
const KEY_TAGS: [&str; 3] = ["INITIALKEY", "INITIAL_KEY", "KEY"];
const CD_FRAMES_PER_SECOND: u64 = 75;
/// A shift this close to a whole number of semitones still leads to a key.
const KEY_TOLERANCE_SEMITONES: f64 = 0.25;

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
        if let Some(tempo) = self.acid.as_mut().and_then(|acid| acid.last_chunk_mut()) {
            *tempo = (f32::from_le_bytes(*tempo) / stretch as f32).to_le_bytes();
        }
        let is_timed = |xml: &mut Vec<u8>| {
            let xml = String::from_utf8_lossy(xml).to_uppercase();
            xml.contains("<SYNC_POINT>") || xml.contains("TEMPO<")
        };
        if self.ixml.take_if(is_timed).is_some() {
            self.left_out.push("iXML".into());
        }
        let rate_hz = f64::from(self.sample_rate_hz);
        let moved_seconds =
            |seconds: f64| moved((seconds * rate_hz).round() as u64) as f64 / rate_hz;
        self.correct_tags(|name, text| match name {
            "BPM" | "FBPM" | "TBPM" | "TEMPO" => {
                let tempo: f64 = text.trim().replace(',', ".").parse().ok()?;
                Some(((tempo / stretch * 100.0).round() / 100.0).to_string())
            }
            "LOOPSTART" | "LOOP_START" | "LOOPEND" | "LOOP_END" => {
                Some(moved(text.trim().parse().ok()?).to_string())
            }
            "CUESHEET" => Some(move_cue_sheet(text, moved_seconds)),
            _ if name.contains("LYRICS") => Some(move_lyrics(text, stretch, moved_seconds)),
            _ => (!is_from_dj_program(name)).then(|| text.into()),
        });
    }

    pub fn transpose(&mut self, semitones: f64) {
        if semitones == 0.0 {
            return;
        }
        let transposed = |note: f64| (note + semitones).clamp(0.0, 127.0);
        self.root_note = self.root_note.map(transposed);
        if let Some(acid) = &mut self.acid {
            acid[4] = transposed(acid[4].into()).round() as u8;
        }
        let is_whole = (semitones - semitones.round()).abs() <= KEY_TOLERANCE_SEMITONES;
        self.transpose_key(is_whole.then_some(semitones.round() as i32));
    }

    /// Names what `stretch` and `transpose` could not correct.
    pub fn warning(&self) -> Option<String> {
        let names = self.left_out.join(", ");
        (!names.is_empty())
            .then(|| format!("these tags are no longer true, and are left out: {names}"))
    }

    /// `None` for an output whose notes are not the input's, all moved by one interval.
    pub fn transpose_key(&mut self, semitones: Option<i32>) {
        self.correct_tags(|name, text| match KEY_TAGS.contains(&name) {
            true => transpose_key(text.trim(), semitones?),
            false => (!is_from_dj_program(name)).then(|| text.into()),
        });
    }

    /// `correct` is given a tag's name and text, and returns `None` to leave it out.
    fn correct_tags(&mut self, correct: impl Fn(&str, &str) -> Option<String>) {
        for (name, text) in std::mem::take(&mut self.tags) {
            match correct(&name, &text) {
                Some(text) => self.tags.push((name, text)),
                None => self.left_out.push(name),
            }
        }
    }
}

fn is_from_dj_program(name: &str) -> bool {
    DJ_TAGS.iter().any(|it| name.starts_with(it))
}

/// Keeps the notation: a name such as `F#m` or `Bb major`, Camelot's `8A`, or Open Key's `1m`.
fn transpose_key(key: &str, semitones: i32) -> Option<String> {
    if semitones % 12 == 0 {
        return Some(key.into());
    }
    let (hour, mode) = key.split_at(key.find(|it: char| !it.is_ascii_digit())?);
    if let (Ok(hour @ 1..=12), "A" | "B" | "a" | "b" | "m" | "d") = (hour.parse::<i32>(), mode) {
        // An hour on those wheels is a fifth, and seven fifths are a semitone.
        let hour = (hour - 1 + 7 * semitones).rem_euclid(12) + 1;
        return Some(format!("{hour}{mode}"));
    }
    let mut letters = key.chars();
    let natural = "C.D.EF.G.A.B".find(letters.next().filter(char::is_ascii_uppercase)?)? as i32;
    let (accidental, mode) = match (letters.as_str(), letters.next()) {
        (_, Some('#' | '♯')) => (1, letters.as_str()),
        (_, Some('b' | '♭')) => (-1, letters.as_str()),
        (mode, _) => (0, mode),
    };
    let names = match mode.trim().to_lowercase().as_str() {
        "" | "maj" | "major" => "C Db D Eb E F F# G Ab A Bb B",
        "m" | "min" | "minor" => "C C# D Eb E F F# G G# A Bb B",
        _ => return None,
    };
    let tonic = (natural + accidental + semitones).rem_euclid(12);
    Some(format!("{}{mode}", names.split(' ').nth(tonic as usize)?))
}

/// Moves each `INDEX`, and drops the lines of ReplayGain.
fn move_cue_sheet(sheet: &str, moved_seconds: impl Fn(f64) -> f64) -> String {
    let move_index = |line: &str| {
        let ["INDEX", _, time] = Vec::from_iter(line.split_whitespace())[..] else {
            return None;
        };
        let (seconds, frames) = time.rsplit_once(':')?;
        let frames_per_second = CD_FRAMES_PER_SECOND as f64;
        let seconds = read_clock(seconds)? + read_clock(frames)? / frames_per_second;
        let frames = (moved_seconds(seconds) * frames_per_second).round() as u64;
        let (seconds, frames) = (frames / CD_FRAMES_PER_SECOND, frames % CD_FRAMES_PER_SECOND);
        let moved = format!("{:02}:{:02}:{frames:02}", seconds / 60, seconds % 60);
        Some(line.replace(time, &moved))
    };
    let lines = (sheet.split_inclusive('\n')).filter(|line| !line.contains("REM REPLAYGAIN"));
    (lines.map(|line| move_index(line).unwrap_or(line.into()))).collect()
}

/// Moves LRC's times: `[01:02.50]` for a line, `<01:02.50>` for a word, `offset` and `length`.
fn move_lyrics(lyrics: &str, stretch: f64, moved_seconds: impl Fn(f64) -> f64) -> String {
    let move_time = |time: &str| {
        let (minutes, seconds) = time.split_once(':')?;
        // Some write hundredths after a second colon.
        let seconds = 60.0 * read_clock(minutes)? + read_clock(&seconds.replace(':', "."))?;
        let hundredths = (moved_seconds(seconds) * 100.0).round() as u64;
        let (minutes, seconds) = (hundredths / 6000, hundredths / 100 % 60);
        Some(format!("{minutes:02}:{seconds:02}.{:02}", hundredths % 100))
    };
    let move_piece = |piece: &str| {
        let (tag, after) = piece.split_at(piece.find([']', '>'])?);
        let tag = match tag.split_once(':')? {
            ("offset", ms) => format!("offset:{:+.0}", ms.trim().parse::<f64>().ok()? * stretch),
            ("length", time) => format!("length:{}", move_time(time)?),
            _ => move_time(tag)?,
        };
        Some(tag + after)
    };
    let pieces = lyrics.split_inclusive(['[', '<']);
    (pieces.map(|piece| move_piece(piece).unwrap_or(piece.into()))).collect()
}

/// Seconds, after any hours and minutes.
pub fn read_clock(text: &str) -> Option<f64> {
    let mut parts = text.split(':').map(|part| part.trim().parse::<f64>().ok());
    parts.try_fold(0.0, |total, part| Some(total * 60.0 + part?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_moves_in_its_own_notation() {
        for (key, semitones, expected) in [
            ("Am", 2, Some("Bm")),
            ("Bbm", 3, Some("C#m")),
            ("C", -2, Some("Bb")),
            ("F♯ minor", 13, Some("G minor")),
            ("8A", 2, Some("10A")),
            ("1d", -1, Some("6d")),
            ("A dorian", 12, Some("A dorian")),
            ("A dorian", 1, None),
            ("Banana", 1, None),
            ("", 1, None),
        ] {
            assert_eq!(transpose_key(key, semitones).as_deref(), expected, "{key}");
        }
    }

    #[test]
    fn only_the_times_in_lyrics_and_cue_sheets_move() {
        let doubled = |seconds| 2.0 * seconds;
        assert_eq!(
            move_lyrics(
                "[ar:A: B][offset:-50]\n[00:59.999]at 1:30 <0:40>[Chorus]\r\n[01:00:25]é",
                2.0,
                doubled
            ),
            "[ar:A: B][offset:-100]\n[02:00.00]at 1:30 <01:20.00>[Chorus]\r\n[02:00.50]é"
        );
        assert_eq!(
            move_cue_sheet(
                "REM REPLAYGAIN_ALBUM_GAIN -3 dB\r\n TITLE \"00:01:00\"\r\n  INDEX 01 59:59:74\r\n",
                doubled
            ),
            " TITLE \"00:01:00\"\r\n  INDEX 01 119:59:73\r\n"
        );
    }
}
