//! Symphonia's probe and codecs with ours added, and their refusals in plain words.

use super::chunked::ChunkedReader;
use super::xiph::XiphDecoder;
use crate::audio::format::unsupported;
use crate::audio::source::{ReadAt, Source};
use anyhow::{Result, anyhow, bail, ensure};
use std::io::{ErrorKind, Seek};
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::formats::probe::{Hint, Probe};
use symphonia::core::io::MediaSourceStream;

/// Asked about one of these, the probe could take some bytes in it for an MP3.
const UNSUPPORTED: [(&[u8], &str); 15] = [
    (b"wvpk", "WavPack"),
    (b"MAC ", "Monkey's Audio"),
    (b"TTA1", "True Audio"),
    (b"MPCK", "Musepack"),
    (b"\x1A\x45\xDF\xA3", "Matroska or WebM"),
    (b"\x30\x26\xB2\x75", "Windows Media"),
    (b"\x0B\x77", "AC-3"),
    (b"#!AMR", "AMR"),
    (b"DSD ", "DSD"),
    (b"FRM8", "DSD"),
    (b"Creative Voice", "Creative VOC"),
    (b"NIST_1A", "NIST SPHERE"),
    (b"\x64\xA3", "IRCAM"),
    (b"MThd", "MIDI"),
    (b"CAT ", "ReCycle"),
];

pub fn probe(file: &mut Source) -> Result<Box<dyn FormatReader>> {
    let head = file.bytes_at(0, 33)?;
    file.rewind()?;
    ensure!(!head.is_empty(), "it has 0 bytes, not even a header");
    if let Some((_, name)) = UNSUPPORTED.iter().find(|it| head.starts_with(it.0)) {
        return Err(unsupported(name));
    }
    if head.starts_with(b"OggS") && head.ends_with(b"Speex") {
        return Err(unsupported("Speex"));
    }
    let mut probe = Probe::new();
    symphonia::default::register_enabled_formats(&mut probe);
    probe.register_format::<ChunkedReader>();
    let bytes = MediaSourceStream::new(Box::new(file.clone()), Default::default());
    match probe.probe(&Hint::new(), bytes, Default::default(), Default::default()) {
        Ok(demuxer) => Ok(demuxer),
        Err(Error::IoError(ours)) if ours.kind() == ErrorKind::Other => bail!("{ours}"),
        Err(Error::Unsupported(why)) if why.starts_with("core") => {
            bail!("it is not WAV, AIFF, CAF, AU, FLAC, MP3, M4A or Ogg audio")
        }
        Err(error) => bail!("it is truncated or damaged, or is not audio ({error})"),
    }
}

pub fn decoder(parameters: &AudioCodecParameters, verify: bool) -> Result<Box<dyn AudioDecoder>> {
    let mut codecs = CodecRegistry::new();
    symphonia::default::register_enabled_codecs(&mut codecs);
    codecs.register_audio_decoder::<XiphDecoder>();
    // Symphonia's own trimming would cut the audio at a wrong length.
    let options = AudioDecoderOptions::default().gapless(false).verify(verify);
    (codecs.make_audio_decoder(parameters, &options)).map_err(|error| match parameters.codec {
        CODEC_ID_AAC => unsupported("HE-AAC or surround AAC"),
        CODEC_ID_AC3 | CODEC_ID_EAC3 => unsupported("AC-3"),
        _ => anyhow!("its encoding is damaged or not supported ({error})"),
    })
}
