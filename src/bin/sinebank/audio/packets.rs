//! Decodes an open file, and notices when it is damaged or cut off.

use super::Block;
use anyhow::{Result, anyhow, bail, ensure};
use std::io::ErrorKind;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, well_known::FORMAT_ID_OGG};

pub(super) struct Packets {
    pub demuxer: Box<dyn FormatReader>,
    pub decoder: Box<dyn AudioDecoder>,
    pub track_id: u32,
    pub sample_rate_hz: u32,
    /// 0 when the header promises nothing.
    pub promised_samples: u64,
    pub samples_read: u64,
    pub decoded: Block,
}

impl Packets {
    /// False at the end.
    pub fn append_next(&mut self, block: &mut Block) -> Result<bool> {
        let at_seconds = self.seconds(self.samples_read);
        let damaged = |error| anyhow!("it is damaged at {at_seconds:.2} s ({error})");
        let packet = match self.demuxer.next_packet() {
            Ok(Some(packet)) if packet.track_id != self.track_id => return Ok(true),
            Ok(Some(packet)) => packet,
            Ok(None) => return self.check_end(false).map(|()| false),
            Err(error) if is_end_of_file(&error) => return self.check_end(true).map(|()| false),
            Err(Error::ResetRequired) => {
                bail!("a second stream starts at {at_seconds:.2} s; split the file there")
            }
            Err(Error::IoError(error)) => return Err(error.into()),
            Err(error) => return Err(damaged(error)),
        };
        let audio = self.decoder.decode(&packet).map_err(damaged)?;
        ensure!(
            audio.num_planes() == block.len() && audio.spec().rate() == self.sample_rate_hz,
            "its rate or channels change at {at_seconds:.2} s"
        );
        audio.copy_to_vecs_planar(&mut self.decoded);
        for (channel, samples) in block.iter_mut().zip(&self.decoded) {
            channel.extend_from_slice(samples);
        }
        self.samples_read += audio.frames() as u64;
        Ok(true)
    }

    fn check_end(&self, abrupt: bool) -> Result<()> {
        let found = self.seconds(self.samples_read);
        ensure!(
            self.samples_read >= self.promised_samples,
            "it is truncated or damaged: it has {found:.3} s of the {:.3} s that its header promises",
            self.seconds(self.promised_samples)
        );
        // Only Ogg marks its own end; a WAV written to a pipe just stops.
        let is_ogg = self.demuxer.format_info().format == FORMAT_ID_OGG;
        ensure!(!(abrupt && is_ogg), "it is truncated after {found:.3} s");
        Ok(())
    }

    fn seconds(&self, samples: u64) -> f64 {
        samples as f64 / f64::from(self.sample_rate_hz)
    }
}

pub(super) fn is_end_of_file(error: &Error) -> bool {
    matches!(error, Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof)
}
