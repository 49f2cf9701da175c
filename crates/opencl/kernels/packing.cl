// The words that are uploaded. In crates/bank/src, device/packing.rs and expansion.rs describe them.

typedef struct {
    uint voice_jobs_at, copy_jobs_at, blocks_at;
} BatchHeader;

typedef struct {
    uint frequencies_at, regions_at, phasors_at, count, layer;
} BinRun;

typedef struct {
    uint voices_at, count, shifts_at, rotors_at, region_count;
} PackedVoices;

typedef struct {
    BinRun bins;
    PackedVoices voices;
} VoiceJob;

typedef struct {
    BinRun bins;
    uint first_record, copy_count, first_region, region_count;
    float silent_from, inverse_width;
} CopyJob;

typedef struct {
    uint first_job, job_count, tag;
} BlockJobs;

typedef struct {
    uint copies;
    float sample_rate_hz, sample_seconds, fundamental_hz, seconds, beats, bpm, knobs[8];
} CopyUniforms;

typedef struct {
    PackedVoices voices;
    uint copies_at, rows_at, frequencies_at, levels_at, ages_at, links_at, envelope_at;
    uint envelope_points, first_record;
    CopyUniforms uniforms;
} ExpansionHeader;

typedef struct {
    uint voice, slot, index, kernel_index, past, start_phase;
    int relax_phase;
    float ratio_less_one, gain, pan, envelope_from, envelope_to;
} VoiceCopy;

typedef struct {
    uint first_region, regions, first_phase, first_past_phase, past_regions;
} CopyRow;

typedef struct {
    uint past;
    float lead_samples;
    uint root;
    float meet_samples;
} PhaseLink;

// An array in the upload.
#define AT(type, offset) ((global const type *)(words + (offset)))
