const float LAYERS = 4.0f;

// A Shepard-Risset glide, which rises for ever, or falls with the knob to the left. It is fullest
// with a swarm of 4 or 8.
// knob1: Speed, -0.5 to 1 oct/s
void shepard(Partial *p) {
    // Layers are an octave apart. Each copy is one; a lone copy deals out its partials by octave.
    float layer = p->copies > 1.0f ? p->copy : floor(log2(p->input_hz + 1.0f));
    float place = fract((layer + p->value1 * p->seconds) / LAYERS);
    p->hz *= exp2(LAYERS * (place - 0.5f));
    // Silent at both ends, where it jumps back. The layers' powers add up to a constant.
    p->gain *= M_SQRT2_F * sinpi(place);
}
