//! A JACK server on its dummy driver, with a singer, a keyboard and a pair of ears on it.

use jack::contrib::ClosureProcessHandler;
use jack::{
    AsyncClient, AudioIn, AudioOut, Client, ClientOptions, Control, MidiOut, ProcessScope, RawMidi,
};
use parking_lot::Mutex;
use sinebank_test_support::desktop::{Running, wait_for};
use sinebank_test_support::measure::{cents, pitches};
use sinebank_test_support::signals::sampled_vowel;
use std::process::{Command, Stdio};
use std::sync::Arc;

/// Not the wrapper's default.
pub const RATE_HZ: u32 = 44_100;

#[derive(Default)]
struct Air {
    key_to_press: Option<u8>,
    heard: [Vec<f32>; 2],
}

type Play = Box<dyn FnMut(&Client, &ProcessScope) -> Control + Send>;

pub struct Studio {
    /// Dropped before the server.
    client: AsyncClient<(), ClosureProcessHandler<(), Play>>,
    pub server: Running,
    air: Arc<Mutex<Air>>,
    pub sung_hz: f64,
}

impl Studio {
    /// Its client is `studio`. A recorded voice comes from the second of its ports `mic_1` and `mic_2`.
    pub fn open() -> Self {
        let mut jackd = Command::new("jackd");
        // A loaded machine loses blocks, which the measures allow for.
        jackd.args(["--no-realtime", "-d", "dummy"]);
        jackd.args(["--rate", &RATE_HZ.to_string(), "--period", "2048"]);
        let server = Running::start(jackd.stdout(Stdio::null()).stderr(Stdio::null()));
        let connect = || Client::new("studio", ClientOptions::NO_START_SERVER).ok();
        let (client, _) = wait_for("JACK starts", connect);

        let output = |name| client.register_port(name, AudioOut::default()).unwrap();
        let input = |name| client.register_port(name, AudioIn::default()).unwrap();
        let (mut mics, ears) = (
            ["mic_1", "mic_2"].map(output),
            ["ear_1", "ear_2"].map(input),
        );
        let mut keys = client.register_port("keys", MidiOut::default()).unwrap();
        let voice = sampled_vowel(57.0);
        let sung_hz = median_pitch_hz(&voice);
        let (air, mut voice) = (Arc::<Mutex<Air>>::default(), voice.into_iter().cycle());
        let shared_air = air.clone();
        let play = move |_: &Client, block: &ProcessScope| {
            let mut air = shared_air.lock();
            mics[0].as_mut_slice(block).fill(0.0);
            mics[1]
                .as_mut_slice(block)
                .fill_with(|| voice.next().unwrap());
            let mut keys = keys.writer(block);
            if let Some(key) = air.key_to_press.take() {
                let bytes = &[0x90, key, 100];
                keys.write(&RawMidi { time: 0, bytes }).unwrap();
            }
            for (heard, ear) in air.heard.iter_mut().zip(&ears) {
                heard.extend(ear.as_slice(block));
            }
            Control::Continue
        };
        let client = client
            .activate_async((), ClosureProcessHandler::new(Box::new(play) as Play))
            .unwrap();
        Self {
            client,
            server,
            air,
            sung_hz,
        }
    }

    /// Waits until the app's input is connected to `source`, and then listens to the app.
    pub fn listen_to_app(&self, source: &str) {
        let client = self.client.as_client();
        wait_for("the app connects its input", || {
            let input = client.port_by_name("sinebank:input_1")?;
            input.is_connected_to(source).ok()?.then_some(())
        });
        for side in 1..=2 {
            let (from, to) = (
                format!("sinebank:output_{side}"),
                format!("studio:ear_{side}"),
            );
            client.connect_ports_by_name(&from, &to).unwrap();
        }
    }

    pub fn press_key(&self, key: u8) {
        self.air.lock().key_to_press = Some(key);
    }

    /// The next second.
    pub fn listen(&self) -> [Vec<f32>; 2] {
        self.air.lock().heard = Default::default();
        wait_for("a second passes", || {
            let heard = &mut self.air.lock().heard;
            (heard[0].len() >= RATE_HZ as usize).then(|| std::mem::take(heard))
        })
    }

    /// In both ears, within ten cents.
    #[track_caller]
    pub fn wait_to_hear(&self, hz: f64) {
        let is_right = |side: &Vec<f32>| {
            let heard_hz = median_pitch_hz(side);
            println!("{heard_hz} Hz");
            cents(heard_hz, hz).abs() < 10.0
        };
        wait_for(&format!("{hz} Hz"), || {
            self.listen().iter().all(is_right).then_some(())
        });
    }
}

/// Of the moments that have a clear one, or 0.
fn median_pitch_hz(sound: &[f32]) -> f64 {
    let readings = pitches(sound, RATE_HZ, (170.0, 335.0)).into_iter();
    let mut clear = Vec::from_iter(readings.filter(|it| it.1 > 0.9).map(|it| it.0));
    clear.sort_by(f64::total_cmp);
    clear.get(clear.len() / 2).copied().unwrap_or(0.0)
}
