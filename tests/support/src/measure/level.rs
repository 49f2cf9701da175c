//! Levels, and differences between waveforms.

/// The larger of two numbers. `f64::max` would drop a NaN, and so hide a fault.
#[track_caller]
pub fn larger<T: PartialOrd>(a: T, b: T) -> T {
    let order = a.partial_cmp(&b).expect("a measure is NaN");
    if order.is_ge() { a } else { b }
}

/// The RMS level against full scale. Silence is −300 dB.
pub fn level_db(samples: &[f32]) -> f32 {
    10.0 * (energy(samples) / samples.len() as f64 + 1e-30).log10() as f32
}

/// The energy of `got` against that of `reference`, which must not be silent.
#[track_caller]
pub fn relative_level_db(got: &[f32], reference: &[f32]) -> f64 {
    assert!(energy(reference) > 0.0, "the reference is silent or NaN");
    10.0 * (energy(got) / energy(reference) + 1e-20).log10()
}

/// Normalised, from −1 to 1. It is 0 if either is silent.
pub fn correlation(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b) + 1e-30).sqrt()
}

pub fn energy(samples: &[f32]) -> f64 {
    samples
        .iter()
        .map(|&sample| f64::from(sample).powi(2))
        .sum()
}

pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample.abs()).fold(0.0, larger)
}

pub fn is_silent(samples: &[f32]) -> bool {
    samples.iter().all(|&sample| sample == 0.0)
}

pub fn loudest_index(samples: &[f32]) -> usize {
    (0..samples.len())
        .max_by(|&a, &b| samples[a].abs().total_cmp(&samples[b].abs()))
        .unwrap()
}

/// The energy of the difference, against the energy of `expected`.
pub fn error_db(actual: &[impl AsRef<[f32]>], expected: &[impl AsRef<[f32]>]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    let (mut error, mut reference) = (0.0, 0.0);
    for (actual, expected) in actual.iter().zip(expected) {
        let (actual, expected) = (actual.as_ref(), expected.as_ref());
        assert_eq!(actual.len(), expected.len());
        let difference = |(a, b): (&f32, &f32)| f64::from(a - b).powi(2);
        error += actual.iter().zip(expected).map(difference).sum::<f64>();
        reference += energy(expected);
    }
    assert!(reference > 0.0, "the reference is silent");
    10.0 * (error / reference).log10()
}

/// `error_db` of one channel.
pub fn null_db(actual: &[f32], expected: &[f32]) -> f64 {
    error_db(&[actual], &[expected])
}

#[track_caller]
pub fn assert_same(actual: &[impl AsRef<[f32]>], expected: &[impl AsRef<[f32]>], what: &str) {
    let error_db = error_db(actual, expected);
    assert!(error_db < -90.0, "{what}: differs at {error_db:.1} dB");
}

/// The largest fourth difference. Partials below 1 kHz hardly show in it, and a step shows threefold.
pub fn sharpest_edge(samples: &[f32]) -> f32 {
    let edge = |[a, b, c, d, e]: &[f32; 5]| (a + e - 4.0 * (b + d) + 6.0 * c).abs();
    samples.array_windows().map(edge).fold(0.0, larger)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "NaN"]
    fn a_nan_among_the_samples_has_no_peak() {
        peak(&[0.1, f32::NAN, 0.2]);
    }

    #[test]
    #[should_panic = "silent"]
    fn silence_is_no_reference() {
        relative_level_db(&[0.0], &[0.0]);
    }
}
