// Turns the spectrum upside down about an axis, so that a rising tune falls.
// knob1: Axis, 110 to 1760 Hz, log
// knob2: Soften
void mirror(Partial *p) {
    float axis_hz = p->value1;
    float ratio = axis_hz / p->hz;
    p->hz = axis_hz * ratio;
    // The loud low partials land in the treble, where they would be shrill.
    p->gain *= pow(min(1.0f / ratio, 1.0f), p->knob2);
}
