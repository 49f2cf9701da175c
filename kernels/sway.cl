// Each partial sways in pitch by itself, like a chorus inside one voice.
// knob1: Depth
// knob2: Rate, 0 to 8 Hz
void sway(Partial *p) {
    // A pace taken from input_hz would jump with every waver of the input, since it is multiplied
    // by the time. So time moves at one pace, and each partial reads another stretch of the curve.
    float place = 3.0f * log2(p->input_hz + 1.0f) + p->value2 * p->seconds;
    float semitones = 2.0f * p->knob1 * p->knob1 * noise(place, p->copy);
    p->hz *= exp2(semitones / 12.0f);
}
