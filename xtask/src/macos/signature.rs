//! Checks an ad hoc signature against what it signs, which rcodesign's own check cannot do.
//!
//! Its code directory has a hash of each page of the code, and before those, counting backwards, the
//! hashes of other files of a bundle.

use anyhow::{Context, Result, ensure};
use goblin::mach::MachO;
use goblin::mach::load_command::CommandVariant;
use sha2::{Digest, Sha256};

pub const INFO_SLOT: usize = 1;
pub const RESOURCES_SLOT: usize = 3;
const DIRECTORY_MAGIC: usize = 0xfade_0c02;
const SHA_256: u8 = 2;
const HASH_BYTES: usize = 32;
/// A directory's own hash, by which a bundle names the code inside it, is cut to this.
const IDENTITY_BYTES: usize = 20;

pub struct CodeDirectory<'a>(&'a [u8]);

impl<'a> CodeDirectory<'a> {
    /// Fails unless it matches all of `bytes`, which are one processor's part of a file.
    pub fn verified(code: &MachO, bytes: &'a [u8]) -> Result<Self> {
        let start = code.load_commands.iter().find_map(|it| match it.command {
            CommandVariant::CodeSignature(place) => Some(place.dataoff as usize),
            _ => None,
        });
        let (signed, blobs) = bytes.split_at(start.context("it is not signed")?);
        let directory = (0..word(blobs, 8))
            .map(|index| &blobs[word(blobs, 16 + 8 * index)..])
            .find(|blob| word(blob, 0) == DIRECTORY_MAGIC && blob[37] == SHA_256)
            .context("its signature has no SHA-256 hashes")?;
        let directory = Self(&directory[..word(directory, 4)]);
        let mut pages = signed.chunks(1 << directory.0[39]).zip(0..);
        let is_whole = word(directory.0, 32) == signed.len()
            && pages.all(|(page, slot)| directory.has(slot, page));
        ensure!(is_whole, "its code has changed since it was signed");
        Ok(directory)
    }

    pub fn seals(&self, slot: usize, file: &[u8]) -> bool {
        slot <= word(self.0, 24) && self.has(-(slot as isize), file)
    }

    pub fn identity(&self) -> Vec<u8> {
        Sha256::digest(self.0)[..IDENTITY_BYTES].to_vec()
    }

    fn has(&self, slot: isize, bytes: &[u8]) -> bool {
        let start = word(self.0, 16).saturating_add_signed(slot * HASH_BYTES as isize);
        self.0.get(start..start + HASH_BYTES) == Some(&Sha256::digest(bytes)[..])
    }
}

fn word(bytes: &[u8], offset: usize) -> usize {
    u32::from_be_bytes(std::array::from_fn(|index| bytes[offset + index])) as usize
}
