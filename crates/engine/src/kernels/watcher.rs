//! Reloads the chosen kernel when its file is saved.
//!
//! It polls one small file's text, which works with every editor's way of saving and on network
//! drives, where change notices and time stamps do not.

use super::choice::KernelChoice;
use super::error::KernelError;
use super::setting::Setting;
use crate::poller::Poller;
use crate::user_files;
use parking_lot::Mutex;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

const POLL_PERIOD: Duration = Duration::from_millis(100);

pub(super) fn watch(setting: Arc<Mutex<Setting>>) -> io::Result<Poller> {
    let mut reloader = Reloader::default();
    Poller::start("sinebank-kernel", move || {
        reloader.poll(&setting);
        POLL_PERIOD
    })
}

/// The setting's revision, and what its file held then.
type Reading = (u64, Result<String, KernelError>);

#[derive(Default)]
struct Reloader {
    last: Option<Reading>,
    handled: Option<Reading>,
}

impl Reloader {
    fn poll(&mut self, setting: &Mutex<Setting>) {
        let (revision, choice) = {
            let setting = setting.lock();
            (setting.revision, setting.choice.clone())
        };
        let Some((choice, file)) = choice.as_ref().and_then(|it| Some((it, it.file()?))) else {
            return;
        };
        let text = user_files::read(file).map_err(KernelError::io(file));
        let reading = Some((revision, text.clone()));
        // Only a text that is there twice running is whole: a file is empty while it is written.
        let is_settled = self.last == reading;
        self.last = reading;
        if !is_settled || self.handled == self.last {
            return;
        }
        let reloaded = (text.clone()).and_then(|text| reload(&text, file, choice.name()));
        let mut setting = setting.lock();
        if setting.revision != revision {
            return;
        }
        match reloaded {
            Ok(new) if new == *choice && setting.error.is_none() => {}
            Ok(new) => setting.choose(Some(new)),
            Err(error) => setting.report(error),
        }
        self.handled = Some((setting.revision, text));
    }
}

/// A file's only kernel is followed through a change of name.
fn reload(text: &str, file: &Path, name: &str) -> Result<KernelChoice, KernelError> {
    let all = KernelChoice::all_in(text, Some(file))?;
    KernelChoice::pick(&all, (all.len() > 1).then_some(name))
}
