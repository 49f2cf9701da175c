//! What a shifter shares with other threads. A plugin keeps these across restarts.

use crate::display::DisplayLink;
use crate::kernels::KernelLink;
use crate::notes::EditsLink;
use crate::renderer::{DeviceChoice, DeviceLink};
use crate::scala::ScalaLink;
use crate::song::SongLink;
use sinebank_dsp::effects::FrozenLink;

#[derive(Clone, Default)]
pub struct Links {
    pub device: DeviceLink,
    pub display: DisplayLink,
    pub edits: EditsLink,
    pub frozen: FrozenLink,
    pub kernel: KernelLink,
    pub scala: ScalaLink,
    pub song: SongLink,
}

impl Links {
    pub(crate) fn to_device(device: DeviceChoice) -> Self {
        Self {
            device: DeviceLink::new(device),
            ..Self::default()
        }
    }
}
