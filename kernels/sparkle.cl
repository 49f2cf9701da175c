// Partials flash up an octave or two at random, and glitter across the stereo field.
// knob1: Density
// knob2: Rate, 2 to 32 Hz, log
void sparkle(Partial *p) {
    // A kernel remembers nothing, so chance comes from hashing a cell of frequency and time.
    float band = round(4.0f * log2(p->input_hz + 1.0f)) + 100.0f * p->copy;
    float time = p->value2 * p->seconds + hash(band);
    float flash = floor(time);
    if (p->input_hz < 250.0f || hash(band, flash, 0.0f) >= p->knob1) return;

    p->hz *= hash(band, flash, 1.0f) < 0.7f ? 2.0f : 4.0f;
    p->pan = 2.0f * hash(band, flash, 2.0f) - 1.0f;
    p->gain *= 1.5f * (1.0f - fract(time));
}
