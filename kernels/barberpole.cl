// A phaser whose notches climb for ever, or fall with the knob to the left.
// knob1: Speed, -1 to 2 Hz
// knob2: Notches, 0.5 to 2 per oct, log
void barberpole(Partial *p) {
    float turns = p->value2 * log2(p->hz) - p->value1 * p->seconds;
    p->gain *= M_SQRT2_F * fabs(sinpi(turns));
}
