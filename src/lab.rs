#![allow(unsafe_code)]
use crate::*;
pub fn knob(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lab_shift(
    data: *mut f32,
    ch: usize,
    len: usize,
    rate: u32,
    mode: f32,
    pitch: f32,
    formants: f32,
) -> usize {
    let mut c = Controls::default();
    c.set(Control::MODE, mode);
    c.set(Control::PITCH, pitch);
    c.set(Control::FORMANTS, formants);
    c.set(Control::FORMANT_SHIFT, knob("fshift", 0.));
    c.set(Control::WINDOW, knob("window", 3.));
    for v in 1..knob("voices", 1.) as usize {
        use crate::controls::VoiceControl::*;
        c.set(Control::voice(v, On), 1.0);
        c.set(
            Control::voice(v, Pitch),
            [0., -12., -5., 4., 7., 12., -8., 16.][v],
        );
    }
    let mut s = Shifter::new(StreamFormat::new(rate, ch, 512), &c, DeviceChoice::Cpu).unwrap();
    let all = unsafe { std::slice::from_raw_parts_mut(data, ch * len) };
    let mut chans: Vec<&mut [f32]> = all.chunks_mut(len).collect();
    s.process(&mut chans);
    s.latency_samples()
}
