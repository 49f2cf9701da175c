//! A session bus of the test's own, and a screen reader on it.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub const BUS_VARIABLE: &str = "DBUS_SESSION_BUS_ADDRESS";

/// A value for `BUS_VARIABLE`. Nothing is there until `start_session_bus`.
pub fn bus_address(folder: &Path) -> String {
    format!("unix:path={}/bus", folder.display())
}

/// Asks until there is an answer. The limit is only there to end a test that has failed.
#[track_caller]
pub fn wait_for<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(Instant::now() < deadline, "it never happened: {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// A program that is ended when this is dropped.
pub struct Running(pub Child);

impl Running {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let needed = format!(
            "{:?} is needed: see `cargo xtask test`",
            command.get_program()
        );
        Self(command.spawn().expect(&needed))
    }

    /// Asked politely, a server removes its sockets.
    pub fn end(&mut self) -> ExitStatus {
        if self.0.try_wait().unwrap().is_none() {
            _ = Command::new("kill").arg(self.0.id().to_string()).status();
        }
        let deadline = Instant::now() + Duration::from_secs(30);
        while self.0.try_wait().unwrap().is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        _ = self.0.kill();
        self.0.wait().unwrap()
    }

    pub fn lines(&mut self) -> Lines<BufReader<ChildStdout>> {
        BufReader::new(self.0.stdout.take().unwrap()).lines()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end();
    }
}

/// So that it neither finds nor changes the accessibility settings of whoever runs the tests.
fn apart_from_the_user(program: &str) -> Command {
    let mut command = Command::new(program);
    let address = std::env::var(BUS_VARIABLE).unwrap();
    let socket = Path::new(address.strip_prefix("unix:path=").unwrap());
    (command.env_clear().stdout(Stdio::piped()))
        .env("PATH", "/usr/bin:/bin")
        .env(BUS_VARIABLE, &address)
        .env("XDG_RUNTIME_DIR", socket.parent().unwrap())
        .env("GSETTINGS_BACKEND", "memory");
    command
}

/// At the address in `BUS_VARIABLE`, which `bus_address` has made.
pub fn start_session_bus() -> Running {
    let address = format!("--address={}", std::env::var(BUS_VARIABLE).unwrap());
    let mut command = apart_from_the_user("dbus-daemon");
    let mut bus = Running::start(command.args(["--session", "--print-address", &address]));
    bus.lines().next().expect("the bus did not start").unwrap();
    bus
}

/// Each method waits for the name to appear.
pub struct ScreenReader {
    script: Running,
    answers: Lines<BufReader<ChildStdout>>,
}

impl ScreenReader {
    pub fn start() -> Self {
        // Debian's own Python, which has the bindings.
        let mut command = apart_from_the_user("/usr/bin/python3");
        command.args(["-c", include_str!("reader.py")]);
        let mut script = Running::start(command.stdin(Stdio::piped()));
        let mut answers = script.lines();
        answers.next().expect("the reader did not start").unwrap();
        Self { script, answers }
    }

    /// Tells the desktop that no reader is running.
    pub fn quit(mut self) {
        assert!(self.script.0.wait().unwrap().success());
    }

    #[track_caller]
    fn ask(&mut self, verb: &str, name: &str, value: f64) -> Value {
        wait_for(&format!("{verb} {name}"), || {
            let requests = self.script.0.stdin.as_mut().unwrap();
            writeln!(requests, "{}", json!([verb, name, value])).unwrap();
            let answer = self.answers.next().unwrap().unwrap();
            serde_json::from_str(&answer).unwrap()
        })
    }

    /// Of everything on the desktop.
    pub fn names(&mut self) -> Vec<String> {
        serde_json::from_value(self.ask("names", "", 0.0)).unwrap()
    }

    /// Its `role`, `description`, `value`, `states` and `centre`.
    #[track_caller]
    pub fn read(&mut self, name: &str) -> Value {
        self.ask("read", name, 0.0)
    }

    #[track_caller]
    pub fn has_state(&mut self, name: &str, state: &str) -> bool {
        let states = &self.read(name)["states"];
        states.as_array().unwrap().contains(&state.into())
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.ask("click", name, 0.0);
    }

    #[track_caller]
    pub fn focus(&mut self, name: &str) {
        self.ask("focus", name, 0.0);
    }

    #[track_caller]
    pub fn set(&mut self, name: &str, value: f64) {
        self.ask("set", name, value);
    }
}
