//! Real sounds, from Debian's packages. Unless a test asks for their rate, it plays them at 48 kHz.

use super::{RATE_HZ, note_hz, samples, scaled};

const ADVICE: &str = "`cargo xtask test` installs the packages in tests/packages.txt";

/// The first three seconds of one of `sonic-pi-samples`, which are stereo at 44.1 kHz.
pub fn recording(name: &str) -> [Vec<f32>; 2] {
    let path = format!("/usr/share/sonic-pi/samples/{name}.flac");
    let mut samples = Vec::new();
    let mut reader = flac_codec::decode::FlacSampleReader::open(&path).expect(ADVICE);
    reader.read_to_end(&mut samples).unwrap();
    [0, 1].map(|channel| {
        let samples = samples[channel..].iter().step_by(2).take(3 * 44_100);
        samples.map(|&sample| sample as f32 / 65_536.0).collect()
    })
}

/// A mono file of 16 bits, and its rate.
pub fn mono_wav(path: &str) -> (Vec<f32>, u32) {
    let mut reader = hound::WavReader::open(path).expect(ADVICE);
    let samples = reader.samples::<i16>();
    let samples = samples.map(|sample| f32::from(sample.unwrap()) / 32_768.0);
    (samples.collect(), reader.spec().sample_rate)
}

/// "Side left", from `alsa-utils`.
pub fn speech() -> Vec<f32> {
    mono_wav("/usr/share/sounds/alsa/Side_Left.wav").0
}

/// "Soft and relaxing", from `puredata-doc`.
pub fn low_speech() -> Vec<f32> {
    scaled(&mono_wav("/usr/share/puredata/doc/sound/voice.wav").0, 0.5)
}

/// One period of that voice's "a", repeated for 1.2 s at the pitch of a note.
pub fn sampled_vowel(note: f64) -> Vec<f32> {
    let period = &low_speech()[29_400..29_745];
    let (length, fade) = (samples(1.2), samples(0.02));
    let step = note_hz(note) / RATE_HZ * period.len() as f64;
    let sample = |time: usize| {
        let place = step * time as f64;
        let [from, to] = [0, 1].map(|next| period[(place as usize + next) % period.len()]);
        let gain = time.min(length - time).min(fade) as f32 / fade as f32;
        gain * (from + (to - from) * place.fract() as f32)
    };
    (0..length).map(sample).collect()
}
