//! The `scl` setting, shared between a shifter and whoever sets it.

use super::Scala;
use crossbeam_utils::atomic::AtomicCell;
use parking_lot::Mutex;
use sinebank_dsp::pitch::TuningTable;
use std::sync::Arc;

type Cell = AtomicCell<Option<&'static TuningTable>>;
const _: () = assert!(Cell::is_lock_free());

/// For any thread but the audio thread. A choice is heard from the next frame.
#[derive(Clone, Default)]
pub struct ScalaLink {
    choice: Arc<Mutex<Option<Scala>>>,
    feed: ScalaFeed,
}

impl ScalaLink {
    pub fn choose(&self, scala: Option<Scala>) {
        let mut choice = self.choice.lock();
        self.feed.0.store(scala.as_ref().map(Scala::table));
        *choice = scala;
    }

    pub fn choice(&self) -> Option<Scala> {
        self.choice.lock().clone()
    }

    pub fn feed(&self) -> &ScalaFeed {
        &self.feed
    }
}

/// The audio thread's end.
#[derive(Clone, Default)]
pub struct ScalaFeed(Arc<Cell>);

impl ScalaFeed {
    pub fn table(&self) -> Option<&'static TuningTable> {
        self.0.load()
    }
}
