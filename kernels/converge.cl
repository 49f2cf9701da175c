// Semitones, over three octaves. The 4 is the third.
const float CHORD[] = {0, 7, -12, 4, 12, -5, 16, 19};

// A swarm wanders in a cluster, then glides onto a chord, and starts again. Use a swarm of 8 or more.
// knob1: Length, 1 to 16 bars, log, 5 steps
// knob2: Scatter, 0 to 18 st
// knob3: Third, minor | major
void converge(Partial *p) {
    float note = CHORD[(int)p->copy & 7];
    if (p->value3 == 0.0f && fmod(note, 12.0f) == 4.0f) note -= 1.0f;

    float progress = fract(p->beats / (4.0f * p->value1));
    // It arrives after five eighths of the time, holds, and falls apart in the last sixteenth.
    float arrived = smoothstep(0.0f, 0.625f, progress) - smoothstep(0.9375f, 1.0f, progress);

    float wandering = p->value2 * noise(0.5f * p->seconds + hash(p->copy), p->copy);
    p->hz *= exp2(mix(wandering, note, arrived) / 12.0f);
}
