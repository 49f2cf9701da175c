// Partials sag in pitch as they age, like a tape running down under each note.
// knob1: Depth
// knob2: Time, 0.1 to 3.2 s, log
void sag(Partial *p) {
    float semitones = 12.0f * p->knob1 * p->knob1;
    p->hz *= exp2(-semitones * (1.0f - exp(-p->age / p->value2)) / 12.0f);
}

// Each partial fades in, so that a piano or a guitar sounds bowed while older notes ring on.
// knob1: Time, 40 to 2560 ms, log
void swell(Partial *p) {
    p->gain *= smoothstep(0.0f, p->value1 / 1000.0f, p->age);
}
