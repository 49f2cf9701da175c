float decibels(float amplitude) { return 20.0f * log10(amplitude + 1e-9f); }
float amplitude(float db) { return exp10(db / 20.0f); }

// A spectral gate: drops the partials that are quieter than a threshold.
// knob1: Threshold, -80 to -10 dB
// knob2: Knee, 0.1 to 12.1 dB
void gate(Partial *p) {
    p->gain *= smoothstep(-p->value2, p->value2, decibels(p->level) - p->value1);
}

// A compressor for each partial: quiet ones come up and loud ones go down, which brings out
// breath, room and detail.
// knob1: Amount
// knob2: Pivot, -50 to -10 dB
void flatten(Partial *p) {
    float level_db = decibels(p->level);
    float change_db = p->knob1 * (p->value2 - level_db);
    // The noise floor stays where it is.
    float audible = smoothstep(-90.0f, -60.0f, level_db);
    p->gain *= amplitude(min(change_db, 12.0f) * audible);
}
