// Lays the partials out like a piano's strings: low on the left, high on the right.
// knob1: Width
// knob2: Centre, 110 to 1760 Hz, log
void fan(Partial *p) {
    p->pan += p->knob1 * log2(p->hz / p->value2);
}

// Sends the partials round the stereo field, each a little behind the one below. Bass stays put.
// knob1: Width
// knob2: Rate
void orbit(Partial *p) {
    float turns = p->knob2 * p->knob2 * p->seconds - log2(p->input_hz + 1.0f) * 0.7f;
    float width = min(2.0f * p->knob1, 1.0f) * smoothstep(80.0f, 200.0f, p->hz);
    p->pan = mix(p->pan, sinpi(2.0f * turns), width);
}
