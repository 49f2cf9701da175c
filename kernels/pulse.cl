// Strikes each partial again and again at the song's tempo, counting from its own start.
// knob1: Speed, 1 | 2 | 3 | 4 | 6 | 8 per beat, default 2
// knob2: Depth, 0 to 30 dB, default 18
void pulse(Partial *p) {
    float strikes = p->age * p->bpm / 60.0f * p->value1;
    p->gain *= exp10(-p->value2 * fract(strikes) / 20.0f);
}
