//! Turns the chosen devices into the wrapper's flags, leaving out any that cannot be used.

use crate::devices::{DeviceList, JackServer, name_of};
use crate::settings::{BUFFERS_SAMPLES, Channels, Devices, Driver};
use anyhow::{Context, Result, ensure};
use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{Device, SupportedBufferSize, SupportedStreamConfigRange};
use std::fmt::Display;

/// After the devices' own rates.
const COMMON_RATES_HZ: [u32; 2] = [48_000, 44_100];
/// WASAPI delivers input in packets of this length, whatever the buffer.
const SHORTEST_PACKET_SECONDS: f64 = if cfg!(windows) { 0.01 } else { 0.0 };

pub struct Launch {
    pub flags: Vec<String>,
    /// `None` if there is no sound.
    pub driver: Option<Driver>,
    /// Which of the wrapper's two channels hold the input.
    pub channels: Channels,
    /// The rate and the buffer, in words.
    pub format: String,
    pub problems: Vec<String>,
}

impl Launch {
    pub fn new(devices: &Devices) -> Self {
        let list = DeviceList::of(devices.driver.unwrap_or(Driver::Jack));
        let launch = match (&list.jack, devices.driver) {
            (Some(jack), _) => Self::on_jack(devices, &list, jack),
            (None, Some(Driver::Jack)) => return Self::silent("JACK is not running."),
            (None, Some(Driver::System)) => Self::on_system(devices, &list),
            (None, None) => Self::on_system(devices, &DeviceList::of(Driver::System)),
        };
        launch.unwrap_or_else(|error| Self::silent(format!("{error:#}")))
    }

    /// The window still opens, so that another device can be chosen.
    pub fn silent(why: impl Display) -> Self {
        let mut launch = Self::on(None, "dummy");
        launch.problems.push(format!("There is no sound. {why}"));
        launch
    }

    fn on(driver: Option<Driver>, backend: &str) -> Self {
        Self {
            flags: vec![format!("--backend={backend}")],
            driver,
            channels: Channels::Stereo(0),
            format: String::new(),
            problems: Vec::new(),
        }
    }

    fn on_jack(devices: &Devices, list: &DeviceList, jack: &JackServer) -> Result<Self> {
        ensure!(
            !jack.has_app,
            "Another Sinebank is already connected to JACK."
        );
        let mut launch = Self::on(Some(Driver::Jack), "jack");
        launch.flag("audio-layout", 2);
        // The wrapper would tell the plugin its flags' rate and buffer, not the server's.
        launch.set_format(jack.rate_hz, jack.buffer_samples);
        if let Some(client) = launch.if_present(&devices.input, &list.inputs) {
            let ports = Vec::from_iter(jack.ports_of(client));
            match ports.get(devices.channels.indices()) {
                Some(ports) => launch.flag("connect-jack-inputs", ports.join(",")),
                None => launch.lacks_channels(client, devices.channels),
            }
            if let Channels::Mono(_) = devices.channels {
                launch.channels = Channels::Mono(0);
            }
        }
        launch.add_midi(devices, list, "connect-jack-");
        Ok(launch)
    }

    fn on_system(devices: &Devices, list: &DeviceList) -> Result<Self> {
        let host = cpal::default_host();
        let backend = match cfg!(target_os = "macos") {
            true => "core-audio".to_owned(),
            false => host.id().name().to_lowercase(),
        };
        let mut launch = Self::on(Some(Driver::System), &backend);
        let named = |name: &str, device: &Device| name_of(device).is_some_and(|it| it == name);
        let output = match launch.if_present(&devices.output, &list.outputs) {
            Some(name) => {
                launch.flag("output-device", name);
                host.output_devices()?.find(|device| named(name, device))
            }
            None => host.default_output_device(),
        };
        let output = output.context("No output was found.")?;
        let outputs = output.supported_output_configs();
        let outputs = Vec::from_iter(outputs.context("The output cannot be opened")?);
        let output_rate_hz = output.default_output_config()?.sample_rate();
        let buffer = devices.buffer_samples.clamp(
            BUFFERS_SAMPLES[0],
            BUFFERS_SAMPLES[BUFFERS_SAMPLES.len() - 1],
        );
        let mut rates_hz = [&[output_rate_hz][..], &COMMON_RATES_HZ].concat();

        let mut rate_hz = None;
        if let Some(name) = launch.if_present(&devices.input, &list.inputs) {
            let input = host.input_devices()?.find(|device| named(name, device));
            let usual = input.iter().flat_map(Device::default_input_config);
            rates_hz.extend(usual.map(|config| config.sample_rate()));
            rates_hz.retain(|&rate| outputs.iter().any(|it| allows(it, rate, buffer)));
            match launch.add_input(input, name, devices.channels, &rates_hz, buffer) {
                Ok(rate) => rate_hz = Some(rate),
                Err(error) => launch.problems.push(format!("“{name}”: {error:#}")),
            }
        }
        let is_allowed = |&rate: &u32| outputs.iter().any(|it| allows(it, rate, buffer));
        let rate_hz = (rate_hz.or_else(|| rates_hz.into_iter().find(is_allowed)))
            .with_context(|| format!("The output cannot use a buffer of {buffer} samples."))?;
        launch.set_format(rate_hz, buffer);
        launch.add_midi(devices, list, "");
        Ok(launch)
    }

    /// Returns the first of `rates_hz` that the input can use.
    fn add_input(
        &mut self,
        input: Option<Device>,
        name: &str,
        channels: Channels,
        rates_hz: &[u32],
        buffer: u32,
    ) -> Result<u32> {
        let configs = input.context("it has gone.")?.supported_input_configs()?;
        let configs = Vec::from_iter(configs);
        // The wrapper opens exactly as many channels as its layout has.
        let fewest_channels = |rate_hz: u32| {
            let allowed = configs.iter().filter(|it| allows(it, rate_hz, buffer));
            let counts = allowed.map(|config| usize::from(config.channels()));
            // A driver that is asked for one channel may mix two into it.
            Some((rate_hz, counts.min_by_key(|&count| (count < 2, count))?))
        };
        let (rate_hz, count) = (rates_hz.iter().copied().find_map(fewest_channels))
            .context("it shares no sample rate with the output at this buffer size.")?;
        ensure!(
            count <= crate::plugin::MOST_INPUTS,
            "it has too many channels."
        );
        ensure!(
            *channels.indices().end() < count.min(2),
            "it has no channel {channels}."
        );
        self.channels = channels;
        self.flag("input-device", name);
        self.flag("audio-layout", count);
        // The wrapper's own queue from input to output would delay the sound by 150 ms.
        let packet_seconds = (f64::from(buffer) / f64::from(rate_hz)).max(SHORTEST_PACKET_SECONDS);
        self.flag("input-latency", 2.0 * packet_seconds);
        self.flag("input-capacity", 6.0 * packet_seconds);
        Ok(rate_hz)
    }

    fn add_midi(&mut self, devices: &Devices, list: &DeviceList, prefix: &str) {
        for (flag, chosen, present) in [
            ("midi-input", &devices.midi_input, &list.midi_inputs),
            ("midi-output", &devices.midi_output, &list.midi_outputs),
        ] {
            if let Some(port) = self.if_present(chosen, present) {
                self.flag(&format!("{prefix}{flag}"), port);
            }
        }
    }

    fn set_format(&mut self, rate_hz: u32, buffer_samples: u32) {
        self.flag("sample-rate", rate_hz);
        self.flag("period-size", buffer_samples);
        self.format = format!("{rate_hz} Hz, {buffer_samples} samples at a time");
    }

    fn flag(&mut self, name: &str, value: impl Display) {
        self.flags.push(format!("--{name}={value}"));
    }

    fn if_present<'a>(&mut self, chosen: &'a Option<String>, all: &[String]) -> Option<&'a str> {
        let name = chosen.as_ref()?;
        if !all.contains(name) {
            self.problems.push(format!("“{name}” is not connected."));
            return None;
        }
        Some(name)
    }

    fn lacks_channels(&mut self, input: &str, channels: Channels) {
        self.problems
            .push(format!("“{input}”: it has no channel {channels}."));
    }
}

fn allows(config: &SupportedStreamConfigRange, rate_hz: u32, buffer_samples: u32) -> bool {
    let &SupportedBufferSize::Range { min, max } = config.buffer_size() else {
        return false;
    };
    (min..=max).contains(&buffer_samples)
        && (config.min_sample_rate()..=config.max_sample_rate()).contains(&rate_hz)
}
