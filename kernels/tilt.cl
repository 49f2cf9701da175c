// Tilts the spectrum about 1 kHz, by up to 6 dB an octave. Flat with the knob in the middle.
// knob1: Tilt, -6 to 6 dB/oct
void tilt(Partial *p) {
    // The slope levels off at each end, so that rumble and hiss are not raised without limit.
    float octaves = clamp(log2(p->hz / 1000.0f), -2.0f, 3.0f);
    p->gain *= exp10(p->value1 * octaves / 20.0f);
}
