// Moves each partial to the nearest harmonic of one note, so that any sound drones on it.
// knob1: Note, A1 to A3
void drone(Partial *p) {
    float note_hz = 55.0f * exp2((p->value1 - 33.0f) / 12.0f);   // A1 is note 33
    float harmonic = round(p->hz / note_hz);
    p->hz = harmonic * note_hz;
    if (harmonic < 1.0f) p->gain = 0.0f;
}

const float PENTATONIC[] = {0, 2, 4, 7, 9, 12};

// Moves each partial to the nearest note of a pentatonic scale, so that drums and noise chime.
// knob1: Key, F#3 to F#4
void chime(Partial *p) {
    float tonic_hz = 261.626f * exp2(round(12.0f * p->knob1 - 6.0f) / 12.0f);
    float semitones = 12.0f * fract(log2(p->hz / tonic_hz));
    float move = 12.0f;
    for (int i = 0; i < 6; i++) {
        float distance = PENTATONIC[i] - semitones;
        if (fabs(distance) < fabs(move)) move = distance;
    }
    p->hz *= exp2(move / 12.0f);
}
