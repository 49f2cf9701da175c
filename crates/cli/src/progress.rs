//! The one progress bar, which is drawn only on a terminal. Each file has a share of it by its size.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const BAR: &str = "{msg} {wide_bar} {percent:>3} %, {eta} left";
const SPINNER: &str = "{msg} {spinner} {elapsed}";

pub struct Progress {
    pub bar: ProgressBar,
    sizes_bytes: Vec<u64>,
    files_done: AtomicUsize,
}

/// One file's part of the bar, which is filled when this is dropped.
pub struct FileProgress<'a> {
    progress: &'a Progress,
    size_bytes: u64,
    shown_bytes: u64,
    expected_samples: Option<u64>,
    pub samples: u64,
}

impl Progress {
    pub fn new(inputs: &[&Path]) -> Result<Self> {
        // A pipe has no size.
        let size = |input: &&Path| fs::metadata(input).map_or(0, |it| it.len()).max(1000);
        let sizes_bytes = Vec::from_iter(inputs.iter().map(size));
        let message = match inputs {
            [input] => (input.file_name().unwrap_or_default().display()).to_string(),
            _ => format!("0 of {} files", inputs.len()),
        };
        Ok(Self {
            bar: ProgressBar::new(sizes_bytes.iter().sum())
                .with_style(ProgressStyle::with_template(BAR)?)
                .with_message(message)
                .with_finish(ProgressFinish::AndClear),
            sizes_bytes,
            files_done: AtomicUsize::new(0),
        })
    }

    pub fn of_file(&self, job_index: usize) -> FileProgress<'_> {
        FileProgress {
            progress: self,
            size_bytes: self.sizes_bytes[job_index],
            shown_bytes: 0,
            expected_samples: None,
            samples: 0,
        }
    }

    fn is_batch(&self) -> bool {
        self.sizes_bytes.len() > 1
    }
}

impl FileProgress<'_> {
    pub fn expect(&mut self, samples: Option<u64>) -> Result<()> {
        self.expected_samples = samples;
        if samples.is_none() && !self.progress.is_batch() {
            (self.progress.bar).set_style(ProgressStyle::with_template(SPINNER)?);
        }
        Ok(())
    }

    pub fn advance(&mut self, samples: usize) {
        self.samples += samples as u64;
        let done = (self.expected_samples).map_or(0.0, |all| self.samples as f64 / all as f64);
        self.show((done.min(1.0) * self.size_bytes as f64) as u64);
    }

    fn show(&mut self, bytes: u64) {
        (self.progress.bar).inc(bytes.saturating_sub(self.shown_bytes));
        self.shown_bytes = bytes;
    }
}

impl Drop for FileProgress<'_> {
    fn drop(&mut self) {
        self.show(self.size_bytes);
        let progress = self.progress;
        let done = progress.files_done.fetch_add(1, Relaxed) + 1;
        if progress.is_batch() {
            let files = progress.sizes_bytes.len();
            progress.bar.set_message(format!("{done} of {files} files"));
        }
    }
}
