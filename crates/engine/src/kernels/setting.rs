//! The `kernel` setting's value, and its delivery to shifters. The audio thread never comes here.

use super::choice::{KernelChoice, SavedKernel};
use super::error::KernelError;
use crate::broadcast::Broadcast;
use sinebank_kernel::Kernel;

#[derive(Default)]
pub(super) struct Setting {
    pub choice: Option<KernelChoice>,
    /// A project's kernel that this release cannot play, kept so that saving again loses nothing.
    pub unplayable: Option<SavedKernel>,
    pub error: Option<KernelError>,
    pub revision: u64,
    pub kernel: Broadcast<Kernel>,
}

impl Setting {
    pub fn choose(&mut self, choice: Option<KernelChoice>) {
        (self.choice, self.unplayable, self.error) = (choice, None, None);
        self.revision += 1;
        (self.kernel).send(self.choice.as_ref().map(|choice| choice.kernel().clone()));
    }

    /// Leaves the kernel as it is.
    pub fn report(&mut self, error: KernelError) {
        self.error = Some(error);
        self.revision += 1;
    }
}
