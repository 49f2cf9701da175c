// Makes a record for each region in each copy's row. crates/bank/src/expansion.rs has the formula,
// and cpu/expand.rs beside it the same steps on the CPU.
//
// A record is a shift, a phase in turns, and gains for the even and the odd channels.
//
// The host defines EXPAND_GROUP, a power of two, and USER_KERNEL if `user_kernel` comes before this.

#define MOST_TIMBRE_CHANGE 4.0f

// Between 2 and 4 a float's low 22 bits are its fraction.
static uint phase_of(float turns) {
#pragma OPENCL FP_CONTRACT OFF
    return as_uint((turns - rint(turns)) + 3.0f) << 10;
}

static float envelope_level(global const float *envelope, uint points, float place) {
    place = fmax(fmin(place, points - 1.001f), 0.0f);
    const uint point = place;
    return mix(envelope[point], envelope[point + 1], place - point);
}

// A group owns one copy. It does nothing unless that is one of this program's kernel.
kernel __attribute__((reqd_work_group_size(EXPAND_GROUP, 1, 1)))
void expand_copies(global const uint *restrict words, global const uint *restrict past,
                   global uint *restrict next, global uint2 *restrict unlocked,
                   global float4 *restrict records, uint header_at, uint kernel_index,
                   uint channels, uint span) {
// A fused product would give other phases than the CPU's.
#pragma OPENCL FP_CONTRACT OFF
    const uint item = get_local_id(0), place = get_group_id(0);
    const ExpansionHeader header = *AT(ExpansionHeader, header_at);
    const VoiceCopy copy = AT(VoiceCopy, header.copies_at)[place];
    const CopyRow row = AT(CopyRow, header.rows_at)[place];
    const uint regions = copy.kernel_index == kernel_index ? row.regions : 0;
    const uint voice_row = copy.voice * header.voices.region_count + row.first_region;
    global const float *shifts = AT(float, header.voices.shifts_at) + voice_row;
    global const float2 *rotors = AT(float2, header.voices.rotors_at) + voice_row;
    global const PhaseLink *links = AT(PhaseLink, header.links_at) + row.first_region;
    past += row.first_past_phase;
    next += row.first_phase;
    unlocked += row.first_phase;
    records += header.first_record + row.first_phase;

    // The copy's power without and with its timbre.
    float2 power = 0.0f;
    for (uint region = item; region < regions; region += EXPAND_GROUP) {
        const float frequency = AT(float, header.frequencies_at)[row.first_region + region];
        const float level = AT(float, header.levels_at)[row.first_region + region];
        const float voiced = frequency + shifts[region];
        float extra = copy.ratio_less_one * voiced, gain = 1.0f, pan = copy.pan;
        if (header.envelope_points) {
            global const float *envelope = AT(float, header.envelope_at);
            const float root = sqrt(fabs(frequency));
            const float change =
                envelope_level(envelope, header.envelope_points, root * copy.envelope_to) -
                envelope_level(envelope, header.envelope_points, root * copy.envelope_from);
            gain = exp2(clamp(change, -MOST_TIMBRE_CHANGE, MOST_TIMBRE_CHANGE));
            power += level * level * dot(rotors[region], rotors[region]) * (float2)(1.0f, gain * gain);
        }
#ifdef USER_KERNEL
        const float before = voiced + extra, hz = fabs(before) * header.uniforms.sample_rate_hz;
        Partial partial = {
            .hz = hz,
            .gain = 1.0f,
            .pan = pan,
            .input_hz = fabs(frequency) * header.uniforms.sample_rate_hz,
            .level = level,
            .age = AT(float, header.ages_at)[row.first_region + region],
            .fundamental = header.uniforms.fundamental_hz,
            .voice = copy.slot,
            .copy = copy.index,
            .copies = header.uniforms.copies,
            .seconds = header.uniforms.seconds,
            .beats = header.uniforms.beats,
            .bpm = header.uniforms.bpm,
        };
#pragma unroll
        for (int knob = 0; knob < 8; knob++) partial.knobs[knob] = header.uniforms.knobs[knob];
        user_kernel(&partial);
        extra += (partial.hz - hz) * copysign(header.uniforms.sample_seconds, before);
        gain *= partial.gain;
        pan = partial.pan;
#endif
        const PhaseLink link = links[region];
        const uint start = link.past < row.past_regions ? past[link.past] : copy.start_phase;
        unlocked[region] = (uint2)(as_uint(extra), start + phase_of(extra * link.lead_samples));
        records[region].zw = gain * sqrt(1.0f + (channels == 2 ? (float2)(-pan, pan) : (float2)0.0f));
    }

    local float2 powers[EXPAND_GROUP];
    powers[item] = power;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint width = EXPAND_GROUP / 2; width > 0; width /= 2) {
        if (item < width) powers[item] += powers[item + width];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const float gain = copy.gain * sqrt((powers[0].x + FLT_MIN) / (powers[0].y + FLT_MIN));

    for (uint region = item; region < regions; region += EXPAND_GROUP) {
        const PhaseLink link = links[region];
        const uint2 root = unlocked[link.root];
        const float extra = as_float(unlocked[region].x);
        uint phase = root.y + phase_of((as_float(root.x) - extra) * link.meet_samples);
        phase -= as_uint(clamp(as_int(phase), -copy.relax_phase, copy.relax_phase));
        next[region] = phase + phase_of(extra * (0.25f * span));

        const float2 rotor = rotors[region];
        const float turns = as_int(phase) * 0x1p-32f + 0.5f * atan2pi(rotor.y, rotor.x);
        // Past 2 every bin is silent, and the bound keeps the renderer's angles small.
        records[region] = (float4)(clamp(shifts[region] + extra, -2.0f, 2.0f), turns - rint(turns),
                                   records[region].zw * gain * sqrt(dot(rotor, rotor)));
    }
}
