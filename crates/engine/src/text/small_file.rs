//! Files that are read whole.

use anyhow::{Result, ensure};
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub fn read(path: &Path, max_megabytes: u64) -> Result<Vec<u8>> {
    let max_bytes = max_megabytes << 20;
    let mut bytes = Vec::new();
    File::open(path)?
        .take(max_bytes + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= max_bytes,
        "it is over the limit of {max_megabytes} MB"
    );
    Ok(bytes)
}
