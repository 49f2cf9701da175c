import numpy as np

RATE = 48_000


def hertz(note):
    return 440 * 2 ** ((note - 69) / 12)


def tone(note=57, seconds=0.5):
    """Six harmonics, with soft ends."""
    time = np.arange(round(seconds * RATE)) / RATE
    wave = sum(np.sin(2 * np.pi * k * hertz(note) * time) / k for k in range(1, 7))
    return (0.2 * wave * np.minimum(1, 50 * np.minimum(time, time[::-1]))).astype(np.float32)


def melody(*notes):
    return np.concatenate([np.pad(tone(note, 0.4), (0, RATE // 10)) for note in notes])


def stereo():
    noise = np.random.default_rng(1).normal(0, 0.02, RATE // 2).astype(np.float32)
    return np.stack([tone(57), tone(64) + noise])


def note_of(audio):
    """Of the strongest partial."""
    spectrum = np.abs(np.fft.rfft(audio * np.hanning(len(audio)), 10 * RATE))
    return 69 + 12 * np.log2(spectrum.argmax() / 10 / 440)
