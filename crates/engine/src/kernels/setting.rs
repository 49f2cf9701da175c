//! The `kernel` setting's value, and its delivery to shifters. The audio thread never comes here.

use super::choice::{KernelChoice, SavedKernel};
use super::error::KernelError;
use super::feed::KernelFeed;
use parking_lot::Mutex;
use sinebank_kernel::Kernel;
use std::sync::{Arc, Weak};
use triple_buffer::{Input, triple_buffer};

type KeptAlive = Mutex<Vec<Arc<Kernel>>>;
type FeedBuffer = Input<Option<Arc<Kernel>>>;

#[derive(Default)]
pub(super) struct Setting {
    pub choice: Option<KernelChoice>,
    /// A project's kernel that this release cannot play, kept so that saving again loses nothing.
    pub unplayable: Option<SavedKernel>,
    pub error: Option<KernelError>,
    pub revision: u64,
    /// Each feed's buffer, and a token that lives as long as the feed.
    feeds: Vec<(FeedBuffer, Weak<Arc<KeptAlive>>)>,
    /// Every kernel that a shifter may still have, so that the audio thread never frees one.
    kept_alive: Arc<KeptAlive>,
}

impl Setting {
    pub fn choose(&mut self, choice: Option<KernelChoice>) {
        (self.choice, self.unplayable, self.error) = (choice, None, None);
        self.revision += 1;
        let kernel = self.kernel();
        self.feeds.retain(|(_, token)| token.strong_count() > 0);
        for (buffer, _) in &mut self.feeds {
            buffer.write(kernel.clone());
        }
        let mut kept = self.kept_alive.lock();
        let is_chosen = |held: &Arc<Kernel>| kernel.iter().any(|it| Arc::ptr_eq(it, held));
        kept.retain(|held| Arc::strong_count(held) > 1 && !is_chosen(held));
        kept.extend(kernel);
    }

    /// Leaves the kernel as it is.
    pub fn report(&mut self, error: KernelError) {
        self.error = Some(error);
        self.revision += 1;
    }

    pub fn feed(&mut self, sample_rate_hz: u32) -> KernelFeed {
        let (input, output) = triple_buffer(&self.kernel());
        let token = Arc::new(self.kept_alive.clone());
        self.feeds.retain(|(_, token)| token.strong_count() > 0);
        self.feeds.push((input, Arc::downgrade(&token)));
        KernelFeed::new(output, token, sample_rate_hz)
    }

    fn kernel(&self) -> Option<Arc<Kernel>> {
        self.choice.as_ref().map(|choice| choice.kernel().clone())
    }
}
