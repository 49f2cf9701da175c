const float PATTERN[] = {2, 3, 4, 5, 6, 8, 6, 4};

// Picks out one harmonic after another in time with the beat, like overtone singing.
// knob1: Speed, 1 | 2 | 4 | 6 | 8 per beat
// knob2: Depth
void arpeggio(Partial *p) {
    float steps = p->beats * p->value1;
    float wanted = PATTERN[(int)floor(steps) & 7];
    float root_hz = p->fundamental > 0.0f ? p->fundamental : 220.0f;
    float picked = 1.0f - smoothstep(0.3f, 0.7f, fabs(p->input_hz / root_hz - wanted));
    // Each step starts loud and dies away.
    float pluck = 1.0f - 0.7f * fract(steps);
    // High harmonics are weaker, so they get more help.
    float accent = 1.0f + p->knob2 * wanted * pluck;
    p->gain *= mix(exp10(-1.5f * p->knob2), accent, picked);
}
