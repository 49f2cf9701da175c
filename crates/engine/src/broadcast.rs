//! A setting that lives on the heap, on its way to the audio thread, which never frees it.

use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use triple_buffer::{Input, Output, triple_buffer};

/// Every value that a feed may still have.
type KeptAlive<T> = Mutex<Vec<Arc<T>>>;
/// Lives as long as its feed, and keeps every value alive even if the broadcast goes first.
type Token<T> = Arc<KeptAlive<T>>;
type Buffer<T> = Input<Option<Arc<T>>>;

/// For any thread but the audio thread.
pub struct Broadcast<T: Send + Sync> {
    value: Option<Arc<T>>,
    feeds: Vec<(Buffer<T>, Weak<Token<T>>)>,
    kept_alive: Arc<KeptAlive<T>>,
}

impl<T: Send + Sync> Default for Broadcast<T> {
    fn default() -> Self {
        Self {
            value: None,
            feeds: Vec::new(),
            kept_alive: Arc::default(),
        }
    }
}

impl<T: Send + Sync> Broadcast<T> {
    pub fn value(&self) -> Option<&Arc<T>> {
        self.value.as_ref()
    }

    pub fn send(&mut self, value: Option<Arc<T>>) {
        self.value = value;
        self.feeds.retain(|(_, token)| token.strong_count() > 0);
        for (buffer, _) in &mut self.feeds {
            buffer.write(self.value.clone());
        }
        let mut kept = self.kept_alive.lock();
        let is_sent = |held: &Arc<T>| self.value.iter().any(|it| Arc::ptr_eq(it, held));
        kept.retain(|held| Arc::strong_count(held) > 1 && !is_sent(held));
        kept.extend(self.value.clone());
    }

    /// For a new shifter.
    pub fn feed(&mut self) -> Feed<T> {
        let (input, values) = triple_buffer(&self.value);
        let token = Arc::new(self.kept_alive.clone());
        self.feeds.retain(|(_, token)| token.strong_count() > 0);
        self.feeds.push((input, Arc::downgrade(&token)));
        Feed {
            values,
            _token: token,
        }
    }
}

/// The audio thread's end. Nothing here allocates, frees or waits, and nor does cloning or dropping
/// the value's `Arc`.
pub struct Feed<T: Send + Sync> {
    values: Output<Option<Arc<T>>>,
    _token: Arc<Token<T>>,
}

impl<T: Send + Sync> Feed<T> {
    /// Takes the latest value.
    pub fn update(&mut self) {
        self.values.update();
    }

    pub fn value(&self) -> Option<&Arc<T>> {
        self.values.output_buffer().as_ref()
    }
}
