//! The `kernel` setting, shared between a shifter and whoever sets it.

use super::choice::{KernelChoice, SavedKernel};
use super::error::KernelError;
use super::library::KernelLibrary;
use super::setting::Setting;
use super::watcher::watch;
use crate::broadcast::Feed;
use crate::poller::Poller;
use parking_lot::Mutex;
use sinebank_kernel::Kernel;
use std::sync::{Arc, OnceLock};

/// For any thread but the audio thread. A choice is heard from the next frame.
#[derive(Clone, Default)]
pub struct KernelLink {
    setting: Arc<Mutex<Setting>>,
    /// Set if saved files are followed.
    library: Option<KernelLibrary>,
    /// Started by the first kernel with a file, so that an instance without one has no thread.
    watcher: Arc<OnceLock<Option<Poller>>>,
}

impl KernelLink {
    /// Makes a link that reloads its kernel when the file is saved. A kernel from a project or a
    /// preset follows the library's file that has exactly its source, if there is one.
    pub fn following(library: KernelLibrary) -> Self {
        Self {
            library: Some(library),
            ..Self::default()
        }
    }

    pub fn choose(&self, mut choice: Option<KernelChoice>) {
        if let Some(library) = &self.library {
            choice = choice.map(|choice| library.locate(choice));
            if choice.as_ref().and_then(KernelChoice::file).is_some() {
                (self.watcher).get_or_init(|| watch(self.setting.clone()).ok());
            }
        }
        self.setting.lock().choose(choice);
    }

    pub fn choice(&self) -> Option<KernelChoice> {
        self.setting.lock().choice.clone()
    }

    /// Why the kernel's file, or the project's kernel, is not what is playing.
    pub fn reload_error(&self) -> Option<KernelError> {
        self.setting.lock().error.clone()
    }

    /// Goes up whenever the choice or the error changes.
    pub fn revision(&self) -> u64 {
        self.setting.lock().revision
    }

    pub fn save(&self) -> Option<SavedKernel> {
        let setting = self.setting.lock();
        (setting.choice.as_ref().map(KernelChoice::saved)).or_else(|| setting.unplayable.clone())
    }

    pub fn restore(&self, saved: Option<SavedKernel>) {
        let check = |it: &SavedKernel| KernelChoice::from_source(&it.source, &it.name);
        match saved.as_ref().map(check).transpose() {
            Ok(choice) => self.choose(choice),
            Err(error) => {
                let mut setting = self.setting.lock();
                setting.choose(None);
                setting.report(error);
                setting.unplayable = saved;
            }
        }
    }

    /// For a new shifter.
    pub(crate) fn feed(&self) -> Feed<Kernel> {
        self.setting.lock().kernel.feed()
    }
}
