// The oscillator bank, in OpenCL C 1.2 without doubles. crates/bank/src/frame.rs defines the sum.
//
// The host defines:
//   GROUP        work-items in a group
//   WIDTH        channels that one group renders, 1 or 2
//   REACH        samples either side of a centre
//   NATIVE_SINE  if `native_sin` and `native_cos` are known to be good to 1e-6
//
// A group owns a tile: the samples around two centres that mirror each other in the span. About a
// centre, an oscillator with phasor z there is Re(z) cos(wu) -+ Im(z) sin(wu) at +-u. So one
// Chebyshev recurrence for the cosine and sine serves both sides of both centres in every channel,
// and each sample costs one multiply-add.

#define CENTRES (2 * WIDTH)
#define TILE_SAMPLES (4 * REACH)
#define TILE_ROWS (CENTRES * 2 * REACH)
// Adding this leaves a whole number, at a quarter of the cost of `rint`.
#define ROUNDER 0x1.8p23f
// The sums must stay in registers, so no function that reaches them may be called.
#define INLINE static __attribute__((always_inline))

typedef struct {
    uint job, first_channel;
    // The centres lie this far either side of the middle of the span, which is at t = -1/2.
    int distance;
} Tile;

typedef struct {
    float even[CENTRES][REACH], odd[CENTRES][REACH];
} TileSums;

// The cosine and sine of pi x, for |x| <= 1/2. `sincos` is slow, and `native_sin` has no stated
// accuracy.
static float2 half_turn(float x) {
    const float y = x * x;
    const float c = mad(mad(mad(mad(-0.024417305f, y, 0.234951738f), y, -1.33521561f), y,
                        4.05870955f), y, -4.93480215f);
    const float s = mad(mad(mad(mad(0.0772183862f, y, -0.598044194f), y, 2.55003119f), y,
                        -5.16770687f), y, 3.14159258f);
    return (float2)(mad(c, y, 1.0f), s * x);
}

static float2 product(float2 a, float2 b) {
    return (float2)(mad(a.x, b.x, -a.y * b.y), mad(a.x, b.y, a.y * b.x));
}

// The cosine and sine of an angle of a few radians.
static float2 cosine_and_sine(float radians) {
#ifdef NATIVE_SINE
    return (float2)(native_cos(radians), native_sin(radians));
#else
    const float turns = radians * (0.5f * M_1_PI_F);
    const float2 root = half_turn(turns - rint(turns));
    return product(root, root);
#endif
}

// The turns that a frequency makes in `samples`, wrapped. The fused product keeps them exact.
static float turns_after(float frequency, float samples) {
    return fma(frequency, samples, ROUNDER - fma(frequency, samples, ROUNDER));
}

static Tile own_tile(uint channels, uint span) {
    const uint tiles = (span + TILE_SAMPLES - 1) / TILE_SAMPLES;
    const uint sets = (channels + WIDTH - 1) / WIDTH;
    const uint group = get_group_id(0);
    const Tile tile = {group / tiles / sets, group / tiles % sets * WIDTH,
                       (2 * (group % tiles) + 1) * REACH};
    return tile;
}

INLINE void load_phasors(float2 *phasors, global const uint *words, BinRun bins, uint bin,
                         Tile tile, uint channels) {
#pragma unroll
    for (int side = 0; side < WIDTH; side++) {
        const uint channel = min(tile.first_channel + side, channels - 1);
        phasors[side] = AT(float2, bins.phasors_at)[bin * channels + channel];
    }
}

INLINE void clear(TileSums *sums) {
#pragma unroll
    for (int centre = 0; centre < CENTRES; centre++) {
#pragma unroll
        for (int u = 0; u < REACH; u++) sums->even[centre][u] = sums->odd[centre][u] = 0.0f;
    }
}

// `at` is the oscillator's phasor at each centre, and `half_step` its turn in half a sample.
INLINE void add_oscillator(TileSums *sums, const float2 *at, float2 half_step, float twice_cosine) {
    float2 wave = half_step, before = (float2)(half_step.x, -half_step.y);
#pragma unroll
    for (int u = 0; u < REACH; u++) {
#pragma unroll
        for (int centre = 0; centre < CENTRES; centre++) {
            sums->even[centre][u] = mad(at[centre].x, wave.x, sums->even[centre][u]);
            sums->odd[centre][u] = mad(at[centre].y, wave.y, sums->odd[centre][u]);
        }
        const float2 next = mad((float2)twice_cosine, wave, -before);
        before = wave;
        wave = next;
    }
}

// Adds up the group's sums, and writes them to `part` times the layer's `gains`. `rows` has a row
// for each sample, padded so that neighbouring rows start in different banks.
INLINE void store_tile(const TileSums *sums, local float (*rows)[GROUP + 1], global float *part,
                       global const float *gains, Tile tile, uint channels, uint span) {
    const uint item = get_local_id(0);
#pragma unroll
    for (int centre = 0; centre < CENTRES; centre++) {
#pragma unroll
        for (int u = 0; u < REACH; u++) {
            const float even = sums->even[centre][u], odd = sums->odd[centre][u];
            rows[(2 * centre + 1) * REACH + u][item] = even - odd;
            rows[(2 * centre + 1) * REACH - 1 - u][item] = even + odd;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = item; row < TILE_ROWS; row += GROUP) {
        const int centre = row / (2 * REACH);
        const uint channel = tile.first_channel + centre / 2;
        const int sample = (int)span / 2 + (centre % 2 ? tile.distance : -tile.distance) - REACH +
                           row % (2 * REACH);
        float sum = 0.0f;
#pragma unroll
        for (int column = 0; column < GROUP; column++) sum += rows[row][column];
        if (channel < channels && sample >= 0 && sample < (int)span) {
            part[channel * span + sample] = sum * gains[sample];
        }
    }
}

// Writes each `VoiceJob`'s block to `parts`.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void render_voices(global const uint *restrict words,
                   global const float *restrict window_compensation, global float *restrict parts,
                   uint channels, uint span) {
    const Tile tile = own_tile(channels, span);
    const VoiceJob job = AT(VoiceJob, AT(BatchHeader, 0)->voice_jobs_at)[tile.job];
    global const float *shifts = AT(float, job.voices.shifts_at);
    global const float2 *rotors = AT(float2, job.voices.rotors_at);
    TileSums sums;
    clear(&sums);
    for (uint bin = get_local_id(0); bin < job.bins.count; bin += GROUP) {
        const float unshifted = AT(float, job.bins.frequencies_at)[bin];
        uint region = words[job.bins.regions_at + bin];
        float2 phasors[WIDTH];
        load_phasors(phasors, words, job.bins, bin, tile, channels);
        float next_shift = shifts[region];
        float2 next_rotor = rotors[region];
#pragma unroll 2
        for (uint index = 0; index < job.voices.count; index++) {
            const float4 voice = AT(float4, job.voices.voices_at)[index];
            const float shifted = unshifted + next_shift;
            const float gain = clamp((voice.z - fabs(shifted)) * voice.w, 0.0f, 1.0f);
            float2 rotor = next_rotor * gain;
            // Fetched a voice ahead, to arrive during this one's arithmetic.
            region += index + 1 < job.voices.count ? job.voices.region_count : 0;
            next_shift = shifts[region];
            next_rotor = rotors[region];

            const float frequency = shifted - rint(shifted);
            const float2 half_step = half_turn(frequency);
            const float2 root = half_turn(turns_after(frequency, tile.distance));
            const float2 out = product(root, root);
            rotor = product(rotor, (float2)(half_step.x, -half_step.y));

            float2 at[CENTRES];
#pragma unroll
            for (int side = 0; side < WIDTH; side++) {
                const float2 z = product(phasors[side], rotor) * (side ? voice.y : voice.x);
                const float2 along = z * out.x;
                at[2 * side] = (float2)(mad(z.y, out.y, along.x), mad(-z.x, out.y, along.y));
                at[2 * side + 1] = (float2)(mad(-z.y, out.y, along.x), mad(z.x, out.y, along.y));
            }
            // 2 cos w, from the smaller of the pair: it is ill-conditioned near 0 and Nyquist.
            add_oscillator(&sums, at, half_step,
                           fabs(frequency) < 0.25f ? mad(-4.0f * half_step.y, half_step.y, 2.0f)
                                                   : mad(4.0f * half_step.x, half_step.x, -2.0f));
        }
    }
    local float rows[TILE_ROWS][GROUP + 1];
    store_tile(&sums, rows, parts + tile.job * channels * span,
               window_compensation + job.bins.layer * span, tile, channels, span);
}

// Walks through a work-item's records: every copy's for one bin, and then for its next bin.
typedef struct {
    uint place, copies_left, next_bin, next_bin_place;
} RecordCursor;

// Of the first copy's record. Past the job's end it is the last bin's, which is safe to fetch.
INLINE uint record_place(global const uint *words, CopyJob job, uint bin) {
    const uint region = words[job.bins.regions_at + min(bin, job.bins.count - 1)];
    return job.first_record + region - job.first_region;
}

INLINE uint advance(RecordCursor *cursor, global const uint *words, CopyJob job) {
    const uint place = cursor->place;
    cursor->place += job.region_count;
    if (--cursor->copies_left == 0) {
        cursor->place = cursor->next_bin_place;
        cursor->copies_left = job.copy_count;
        cursor->next_bin += GROUP;
        cursor->next_bin_place = record_place(words, job, cursor->next_bin);
    }
    return place;
}

// Writes each `CopyJob`'s block to `parts`, after those of the voices' jobs. A swarm is noise-like
// and needs 20 dB less accuracy than a voice, which makes each oscillator's set-up cheaper.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void render_copies(global const uint *restrict words,
                   global const float *restrict window_compensation, global float *restrict parts,
                   uint channels, uint span, global const float4 *restrict records,
                   uint voice_jobs) {
    const Tile tile = own_tile(channels, span);
    const CopyJob job = AT(CopyJob, AT(BatchHeader, 0)->copy_jobs_at)[tile.job];
    const float fade_top = job.silent_from * job.inverse_width;
    TileSums sums;
    clear(&sums);
    // Bins are fetched one ahead and records two, to arrive during earlier oscillators' arithmetic.
    const uint item = get_local_id(0), last_bin = job.bins.count - 1;
    RecordCursor cursor = {record_place(words, job, item), job.copy_count, item + GROUP,
                           record_place(words, job, item + GROUP)};
    float next_unshifted = AT(float, job.bins.frequencies_at)[min(item, last_bin)];
    float2 next_phasors[WIDTH];
    load_phasors(next_phasors, words, job.bins, min(item, last_bin), tile, channels);
    float4 next = records[advance(&cursor, words, job)];
    float4 after = records[advance(&cursor, words, job)];
    for (uint bin = item; bin <= last_bin; bin += GROUP) {
        const float unshifted = next_unshifted;
        float2 phasors[WIDTH];
#pragma unroll
        for (int side = 0; side < WIDTH; side++) phasors[side] = next_phasors[side];
        next_unshifted = AT(float, job.bins.frequencies_at)[min(bin + GROUP, last_bin)];
        load_phasors(next_phasors, words, job.bins, min(bin + GROUP, last_bin), tile, channels);
#pragma unroll 2
        for (uint left = job.copy_count; left > 0; left--) {
            const float4 record = next;
            next = after;
            after = records[advance(&cursor, words, job)];

            const float frequency = unshifted + record.x;
            const float gain = clamp(mad(fabs(frequency), -job.inverse_width, fade_top), 0.0f, 1.0f);
            const float half_radians = M_PI_F * frequency;
            const float2 half_step = cosine_and_sine(half_radians);
            const float middle = mad(record.y, 2.0f * M_PI_F, -half_radians);
            const float out = turns_after(frequency, tile.distance);
            const float2 early = cosine_and_sine(mad(out, -2.0f * M_PI_F, middle));
            const float2 late = cosine_and_sine(mad(out, 2.0f * M_PI_F, middle));

            float2 at[CENTRES];
#pragma unroll
            for (int side = 0; side < WIDTH; side++) {
                const float2 z = phasors[side] * (gain * (side ? record.w : record.z));
                at[2 * side] = product(z, early);
                at[2 * side + 1] = product(z, late);
            }
            add_oscillator(&sums, at, half_step, mad(-4.0f * half_step.y, half_step.y, 2.0f));
        }
    }
    local float rows[TILE_ROWS][GROUP + 1];
    store_tile(&sums, rows, parts + (voice_jobs + tile.job) * channels * span,
               window_compensation + job.bins.layer * span, tile, channels, span);
}

// Adds up each block's jobs, and gives each group of its samples a checksum, by which the host
// detects stale or damaged samples and a damaged upload.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void sum_parts(global const uint *restrict words, global const float *restrict parts,
               global uint *restrict results, uint length, uint upload_words) {
    const uint item = get_local_id(0);
    const uint chunks = (length + GROUP - 1) / GROUP;
    const uint block = (uint)get_group_id(0) / chunks, chunk = (uint)get_group_id(0) % chunks;
    const BlockJobs jobs = AT(BlockJobs, AT(BatchHeader, 0)->blocks_at)[block];
    const uint sample = chunk * GROUP + item;

    float sum = 0.0f;
    if (sample < length) {
        global const float *part = parts + jobs.first_job * length + sample;
#pragma unroll 8
        for (uint job = 0; job < jobs.job_count; job++) sum += part[job * length];
    }
    global uint *result = results + block * chunks * (GROUP + 1);
    result[sample] = as_uint(sum);

    uint term = as_uint(sum) * (2 * sample + 1);
#pragma unroll 8
    for (uint word = get_global_id(0); word < upload_words; word += get_global_size(0)) {
        term += words[word];
    }
    local uint terms[GROUP];
    terms[item] = term;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) {
        uint checksum = jobs.tag;
        for (int index = 0; index < GROUP; index++) checksum += terms[index];
        result[chunks * GROUP + chunk] = checksum;
    }
}
