//! One run of the app: what its threads share, and the file that outlasts it.

use crate::launch::Launch;
use crate::settings::{Settings, TEMPOS_BPM};
use nice_plug::prelude::AtomicF32;
use parking_lot::Mutex;
use sinebank::app::Project;
use sinebank_engine::user_files;
use std::path::PathBuf;
use std::process::{Command, exit};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;
use std::{fs, io};

const SAVING_PERIOD: Duration = Duration::from_secs(2);
const LONGEST_CLOSING: Duration = Duration::from_secs(4);

/// The wrapper makes its plugin from nothing, so this cannot be handed to it.
pub fn session() -> &'static Session {
    static SESSION: LazyLock<Session> = LazyLock::new(Session::open);
    &SESSION
}

pub struct Session {
    pub project: Project,
    pub settings: Mutex<Settings>,
    pub launch: Mutex<Launch>,
    /// With the file.
    pub problem: Mutex<Option<String>>,
    /// Never saved: every start is muted, so that a microphone cannot howl.
    pub is_muted: AtomicBool,
    pub tempo_bpm: AtomicF32,
    /// Stands still if the driver has stopped.
    pub blocks: AtomicU32,
    pub has_drawn: AtomicBool,
    pub should_close: AtomicBool,
    pub has_closed: AtomicBool,
    pub should_restart: AtomicBool,
    /// As it was last written.
    saved_text: Mutex<String>,
}

fn file() -> PathBuf {
    user_files::config_folder().join("app.json")
}

/// A file that cannot be read is moved aside, not written over.
fn read_settings() -> Result<Settings, String> {
    let error = match fs::read(file()).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
        Ok(settings) => return Ok(settings),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Settings::default()),
        Err(error) => error,
    };
    let aside = file().with_extension("json.unreadable");
    _ = fs::rename(file(), &aside);
    let aside = aside.display();
    Err(format!(
        "The last settings could not be read ({error}). They are kept as {aside}."
    ))
}

impl Session {
    fn open() -> Self {
        let (mut settings, problem) = match read_settings() {
            Ok(settings) => (settings, None),
            Err(problem) => (Settings::default(), Some(problem)),
        };
        let project = Project::default();
        if let Some(state) = settings.plugin.take() {
            project.load(state);
        }
        let tempo_bpm = settings
            .tempo_bpm
            .clamp(*TEMPOS_BPM.start(), *TEMPOS_BPM.end());
        Self {
            project,
            settings: settings.into(),
            launch: Launch::silent("").into(),
            problem: problem.into(),
            is_muted: true.into(),
            tempo_bpm: tempo_bpm.into(),
            blocks: 0.into(),
            has_drawn: false.into(),
            should_close: false.into(),
            has_closed: false.into(),
            should_restart: false.into(),
            saved_text: Mutex::default(),
        }
    }

    pub fn has_had_window(&self) -> bool {
        self.has_drawn.load(Relaxed) || self.has_closed.load(Relaxed)
    }

    /// Saves each change, since a crash gives no notice, and nor does Quit on a Mac. It also ends
    /// the app if the wrapper hangs after its window has gone, as it does once JACK has died.
    pub fn keep_saving(&self) -> ! {
        while !self.should_close.load(Relaxed) && !self.has_closed.load(Relaxed) {
            std::thread::sleep(SAVING_PERIOD);
            self.save(&mut self.saved_text.lock());
        }
        std::thread::sleep(LONGEST_CLOSING);
        self.end()
    }

    fn save(&self, saved_text: &mut String) {
        let settings = Settings {
            devices: self.settings.lock().devices.clone(),
            tempo_bpm: self.tempo_bpm.load(Relaxed),
            plugin: Some(self.project.save()),
        };
        let text = serde_json::to_string_pretty(&settings).expect("all its keys are strings");
        if text == *saved_text {
            return;
        }
        match user_files::write(&user_files::config_folder(), &file(), &text) {
            Ok(()) => *saved_text = text,
            Err(error) => {
                let problem = format!("{} cannot be written: {error}", file().display());
                *self.problem.lock() = Some(problem);
            }
        }
    }

    /// Any thread may call it.
    pub fn end(&self) -> ! {
        // Held to the last, so that only one thread restarts the app, and none is half way through a save.
        let mut saved_text = self.saved_text.lock();
        self.save(&mut saved_text);
        if self.should_restart.load(Relaxed) {
            let Err(error) = restart() else { exit(0) };
            eprintln!("Sinebank could not start itself again: {error}");
            exit(1);
        }
        if self.has_closed.load(Relaxed) && !self.has_drawn.load(Relaxed) {
            eprintln!("Sinebank could not open its window. It needs a display with OpenGL.");
            exit(1);
        }
        exit(0)
    }
}

/// On Linux it stays the same process, so that a terminal or a session manager keeps track of it.
fn restart() -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    #[cfg(target_os = "linux")]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(target_os = "linux"))]
    command.spawn().map(drop)
}
