//! What there is to choose from, under the names by which the wrapper finds it.

use crate::settings::Driver;
use cpal::traits::{DeviceTrait, HostTrait};
use jack::{AudioIn, Client, ClientOptions, MidiIn, PortFlags, PortSpec};
use midir::{MidiIO, MidiInput, MidiOutput};

/// The wrapper's JACK client.
const OWN_PORTS: &str = "sinebank:";
/// The wrapper passes on no more than this many channels of one of the system's devices.
const SYSTEM_CHANNELS: usize = 2;
/// ALSA lists these among its devices.
const ALSA_CONVERTERS: [&str; 8] = [
    "null",
    "lavrate",
    "samplerate",
    "speexrate",
    "speex",
    "upmix",
    "vdownmix",
    "oss",
];

#[derive(Default)]
pub struct DeviceList {
    /// Under JACK, clients.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub midi_inputs: Vec<String>,
    pub midi_outputs: Vec<String>,
    /// `None` unless the driver is JACK, and it is running.
    pub jack: Option<JackServer>,
}

pub struct JackServer {
    pub rate_hz: u32,
    pub buffer_samples: u32,
    /// Whether an app is connected to it: this one, once it has started.
    pub has_app: bool,
    sources: Vec<String>,
}

impl JackServer {
    pub fn ports_of<'a>(&'a self, client: &'a str) -> impl Iterator<Item = &'a str> {
        let ports = self.sources.iter().map(String::as_str);
        ports.filter(move |port| client_of(port) == client)
    }
}

impl DeviceList {
    pub fn of(driver: Driver) -> Self {
        match driver {
            Driver::Jack => Self::of_jack().unwrap_or_default(),
            Driver::System => Self::of_system(),
        }
    }

    fn of_jack() -> Option<Self> {
        let (client, _) = Client::new("sinebank-setup", ClientOptions::NO_START_SERVER).ok()?;
        let ports = |kind: &str, direction| {
            let mut ports = client.ports(None, Some(kind), direction);
            ports.retain(|port| !port.starts_with(OWN_PORTS));
            ports
        };
        let (audio, midi) = (AudioIn::default(), MidiIn::default());
        let sources = ports(audio.jack_port_type(), PortFlags::IS_OUTPUT);
        let all = client.ports(None, None, PortFlags::empty());
        Some(Self {
            inputs: unique(sources.iter().map(|port| client_of(port).to_owned())),
            outputs: Vec::new(),
            midi_inputs: ports(midi.jack_port_type(), PortFlags::IS_OUTPUT),
            midi_outputs: ports(midi.jack_port_type(), PortFlags::IS_INPUT),
            jack: Some(JackServer {
                rate_hz: client.sample_rate(),
                buffer_samples: client.buffer_size(),
                has_app: all.iter().any(|port| port.starts_with(OWN_PORTS)),
                sources,
            }),
        })
    }

    fn of_system() -> Self {
        let host = cpal::default_host();
        Self {
            inputs: unique(
                host.input_devices()
                    .into_iter()
                    .flatten()
                    .filter_map(|it| name_of(&it)),
            ),
            outputs: unique(
                host.output_devices()
                    .into_iter()
                    .flatten()
                    .filter_map(|it| name_of(&it)),
            ),
            midi_inputs: midi_ports(MidiInput::new("Sinebank").ok()),
            midi_outputs: midi_ports(MidiOutput::new("Sinebank").ok()),
            jack: None,
        }
    }

    pub fn channel_count(&self, input: &str) -> usize {
        (self.jack.as_ref()).map_or(SYSTEM_CHANNELS, |jack| jack.ports_of(input).count())
    }
}

pub fn name_of(device: &cpal::Device) -> Option<String> {
    let description = device.description().ok()?;
    let is_converter = (description.driver()).is_some_and(|id| ALSA_CONVERTERS.contains(&id));
    (!is_converter).then(|| description.name().to_owned())
}

fn client_of(port: &str) -> &str {
    port.rsplit_once(':').map_or(port, |(client, _)| client)
}

fn midi_ports(midi: Option<impl MidiIO>) -> Vec<String> {
    let Some(midi) = midi else {
        return Vec::new();
    };
    let ports = midi.ports();
    let names = ports.iter().filter_map(|port| midi.port_name(port).ok());
    unique(names.filter(|name| !name.starts_with("Sinebank:")))
}

fn unique(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(name.clone())).collect()
}
