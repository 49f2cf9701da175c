//! An output that reaches its place only once it is complete, so that no failure damages a file.

use anyhow::{Context, Result, bail, ensure};
use parking_lot::{Mutex, MutexGuard};
use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// Linux's own limit.
const MAX_LINKS: usize = 40;

type Unfinished = MutexGuard<'static, BTreeMap<PathBuf, TempPath>>;

/// Where a signal can reach them, even while a driver holds up the main thread.
fn unfinished() -> Unfinished {
    static UNFINISHED: Mutex<BTreeMap<PathBuf, TempPath>> = Mutex::new(BTreeMap::new());
    UNFINISHED.lock()
}

/// No file is begun or finished while the result lives.
pub fn discard_all() -> impl Sized {
    let mut files = unfinished();
    files.clear();
    files
}

enum Delivery {
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
    /// Where a new file could not stand in for the old one.
    Overwrite(File),
    Stream(Box<dyn Write + Send + Sync>),
}

pub struct PendingFile {
    file: File,
    delivery: Delivery,
}

impl PendingFile {
    /// `-` is standard output.
    pub fn create(destination: &Path) -> Result<Self> {
        if destination == "-" {
            ensure!(!io::stdout().is_terminal(), "standard output is a terminal");
            return Self::anonymous(Delivery::Stream(Box::new(io::stdout())));
        }
        let Ok(facts) = fs::metadata(destination) else {
            return Self::beside(link_target(destination)?);
        };
        ensure!(!facts.permissions().readonly(), "it is read-only");
        // A rename would ask only the folder's permission.
        let existing = File::options().write(true).open(destination)?;
        if !facts.is_file() {
            return Self::anonymous(Delivery::Stream(Box::new(existing)));
        }
        let replacement = Self::beside(link_target(destination)?)
            .and_then(|new| Ok(copy_access(&facts, &new.file).map(|()| new)?));
        match replacement {
            Err(error) if is_denied(&error) => Self::anonymous(Delivery::Overwrite(existing)),
            replacement => replacement,
        }
    }

    fn anonymous(delivery: Delivery) -> Result<Self> {
        let file = tempfile::tempfile()?;
        Ok(Self { file, delivery })
    }

    fn beside(to: PathBuf) -> Result<Self> {
        let folder = to.parent().context("it is not a file")?;
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        let mut files = unfinished();
        let (file, path) = tempfile::Builder::new()
            .prefix(".sinebank-")
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        let from = path.to_path_buf();
        files.insert(from.clone(), path);
        let delivery = Delivery::Rename { from, to };
        Ok(Self { file, delivery })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// On the output's own disk if it can be, since the system's temporary folder may be memory.
    pub fn scratch_file(&self) -> io::Result<File> {
        match &self.delivery {
            Delivery::Rename { to, .. } => tempfile::tempfile_in(to.with_file_name("")),
            _ => tempfile::tempfile(),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.file.rewind()?;
        match &mut self.delivery {
            Delivery::Rename { from, to } => {
                // A full disk may only show here.
                self.file.sync_all()?;
                let mut files = unfinished();
                let path = files.remove(from).context("it was discarded")?;
                path.persist(to).map_err(|failure| failure.error)?;
            }
            Delivery::Overwrite(existing) => {
                let _no_interrupt = unfinished();
                let length = io::copy(&mut self.file, existing)?;
                existing.set_len(length)?;
                existing.sync_all()?;
            }
            Delivery::Stream(out) => {
                io::copy(&mut self.file, out)?;
                out.flush()?;
            }
        }
        Ok(())
    }
}

impl Drop for PendingFile {
    fn drop(&mut self) {
        if let Delivery::Rename { from, .. } = &self.delivery {
            unfinished().remove(from);
        }
    }
}

/// A link stays a link, and its target is written, whether or not that exists.
fn link_target(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            return Ok(path);
        };
        path.pop();
        path.push(target);
    }
    bail!("its links go round in a circle")
}

fn copy_access(from: &Metadata, to: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let new = to.metadata()?;
        if (new.uid(), new.gid()) != (from.uid(), from.gid()) {
            fchown(to, Some(from.uid()), Some(from.gid()))?;
        }
    }
    // Some file systems have no permissions to keep.
    let _ = to.set_permissions(from.permissions());
    Ok(())
}

fn is_denied(error: &anyhow::Error) -> bool {
    error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::PermissionDenied)
}
