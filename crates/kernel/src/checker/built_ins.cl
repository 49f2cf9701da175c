// The built-in functions, in the kernel language. Names that start with `_` are private.
// No result may depend on the bits of a NaN, which differ between machines.

const float M_PI_F = 3.14159265f, M_PI = M_PI_F, M_PI_2_F = 1.57079633f, M_E_F = 2.71828183f;
const float M_LN2_F = 0.693147181f, M_SQRT2_F = 1.41421356f, M_SQRT1_2_F = 0.707106781f;
const float FLT_MIN = 1.17549435e-38f, FLT_MAX = 3.40282347e38f;
const float INFINITY = _as_float(0x7f800000), NAN = _as_float(0x7fc00000);

// Signs, rounding and ranges

float fabs(float x) { return _as_float(_as_int(x) & 0x7fffffff); }
int abs(int x) { return x < 0 ? -x : x; }
float abs(float x) { return fabs(x); }
float sign(float x) { return x > 0.0f ? 1.0f : x < 0.0f ? -1.0f : 0.0f; }
float copysign(float x, float y) { return y < 0.0f ? -fabs(x) : fabs(x); }
bool isnan(float x) { return x != x; }
bool isinf(float x) { return fabs(x) == INFINITY; }
bool isfinite(float x) { return fabs(x) < INFINITY; }

float floor(float x) { return _floor(x); }
float ceil(float x) { return -_floor(-x); }
float trunc(float x) { return _trunc(x); }
float rint(float x) { return _rint(x); }
float round(float x) { return _trunc(x + copysign(0.49999997f, x)); }
float fract(float x) { return _fmin(x - _floor(x), 0.99999994f); }

float fmod(float x, float y) {
    // The quotient may have been rounded up to a whole number, or down from one.
    float size = fabs(y);
    float rest = fabs(x) - size * _floor(fabs(x) / size);
    return copysign(rest < 0.0f ? rest + size : rest >= size ? rest - size : rest, x);
}

float fmin(float x, float y) { return _fmin(x, y); }
float fmax(float x, float y) { return _fmax(x, y); }
int min(int x, int y) { return y < x ? y : x; }
float min(float x, float y) { return _fmin(x, y); }
int max(int x, int y) { return y > x ? y : x; }
float max(float x, float y) { return _fmax(x, y); }
int clamp(int x, int low, int high) { return min(max(x, low), high); }
float clamp(float x, float low, float high) { return _fmin(_fmax(x, low), high); }
float mix(float x, float y, float share) { return x + (y - x) * share; }
float mad(float x, float y, float z) { return x * y + z; }
float step(float edge, float x) { return x < edge ? 0.0f : 1.0f; }

float smoothstep(float from, float to, float x) {
    float t = clamp((x - from) / (to - from), 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}

// Powers and logarithms

float sqrt(float x) { return _sqrt(x); }
float rsqrt(float x) { return 1.0f / _sqrt(x); }
float hypot(float x, float y) { return _sqrt(x * x + y * y); }

float exp2(float x) {
    x = x < -127.0f ? -127.0f : x > 128.0f ? 128.0f : x;
    // Adding 1.5 * 2^23 leaves the nearest whole number in the low bits.
    float scale = _as_float((_as_int(x + 12582912.0f) + 127) << 23);
    float f = x - _rint(x);
    return scale * (1.0f + f * (0.693147181f + f * (0.240226507f + f * (0.0555041087f
        + f * (0.00961812911f + f * (0.00133335581f + f * (1.54035304e-4f + f * 1.52527338e-5f)))))));
}

float log2(float x) {
    // The mantissa is taken from the root of 1/2 to the root of 2, where atanh's series is short.
    int exponent = (_as_int(x) - 0x3f3504f3) >> 23;
    float mantissa = _as_float(_as_int(x) - (exponent << 23));
    float s = (mantissa - 1.0f) / (mantissa + 1.0f), z = s * s;
    float series = 2.88539008f
        + z * (0.961796694f + z * (0.577078016f + z * (0.412198583f + z * 0.320598898f)));
    if (x >= FLT_MIN) return x == INFINITY ? x : exponent + s * series;
    return x >= 0.0f ? -INFINITY : NAN;
}

float exp(float x) { return exp2(x * 1.44269504f); }
float exp10(float x) { return exp2(x * 3.32192809f); }
float log(float x) { return log2(x) * M_LN2_F; }
float log10(float x) { return log2(x) * 0.301029996f; }
float powr(float x, float y) { return y == 0.0f ? 1.0f : exp2(y * log2(x)); }
float cbrt(float x) { return copysign(exp2(log2(fabs(x)) / 3.0f), x); }

float pow(float x, float y) {
    float size = powr(fabs(x), y);
    if (!(x < 0.0f)) return size;
    return y != _floor(y) ? NAN : y * 0.5f == _floor(y * 0.5f) ? size : -size;
}

float sinh(float x) { return 0.5f * (exp(x) - exp(-x)); }
float cosh(float x) { return 0.5f * (exp(x) + exp(-x)); }
float tanh(float x) { return 1.0f - 2.0f / (exp2(x * 2.88539008f) + 1.0f); }

// A knob's range. It has no steps if `intervals` is 0.
float _span(float position, float from, float slope, float intervals, bool is_logarithmic) {
    float distance = slope * (intervals > 0.0f ? round(position * intervals) : position);
    return is_logarithmic ? from * exp2(distance) : from + distance;
}

// Angles

// The sine of at most a quarter of a turn, by its Taylor series.
float _quarter_sine(float turns) {
    float z = turns * turns;
    float sine = turns * (6.28318531f + z * (-41.3417022f + z * (81.6052493f
        + z * (-76.7058598f + z * (42.0586939f + z * (-15.0946426f + z * 3.81995258f))))));
    return fabs(sine) > 1.0f ? _trunc(sine) : sine;
}

float _sine(float turns) {
    float near = turns - _rint(turns);
    return _quarter_sine(_fmax(_fmin(near, 0.5f - near), -0.5f - near));
}

float _cosine(float turns) { return _quarter_sine(0.25f - fabs(turns - _rint(turns))); }
float sin(float x) { return _sine(x * 0.159154943f); }
float cos(float x) { return _cosine(x * 0.159154943f); }
float tan(float x) { return sin(x) / cos(x); }
float sinpi(float x) { return _sine(x * 0.5f); }
float cospi(float x) { return _cosine(x * 0.5f); }

float atan(float x) {
    // Fold onto 0 to 1, then halve the angle, where the series is short.
    float size = fabs(x), t = size > 1.0f ? 1.0f / size : size;
    float h = t / (1.0f + _sqrt(1.0f + t * t)), z = h * h;
    float angle = 2.0f * h * (1.0f + z * (-1.0f / 3 + z * (1.0f / 5 + z * (-1.0f / 7
        + z * (1.0f / 9 + z * (-1.0f / 11 + z * (1.0f / 13 + z * (-1.0f / 15))))))));
    return copysign(size > 1.0f ? M_PI_2_F - angle : angle, x);
}

float atan2(float y, float x) {
    float angle = y == 0.0f ? 0.0f : atan(fabs(y / x));
    return copysign(x < 0.0f ? M_PI_F - angle : angle, y);
}

float asin(float x) { return atan2(x, _sqrt((1.0f - x) * (1.0f + x))); }
float acos(float x) { return atan2(_sqrt((1.0f - x) * (1.0f + x)), x); }

// Chance. Saved kernels depend on these exact values.

// Folds a number into a seed, with the multiply and shift rounds of MurmurHash3's finaliser.
int _stir(int seed, float x) {
    int h = seed + 0x9e3779b9 + (fabs(x) >= FLT_MIN ? _as_int(x) : 0);
    h = (h ^ ((h >> 16) & 0xffff)) * 0x85ebca6b;
    h = (h ^ ((h >> 13) & 0x7ffff)) * 0xc2b2ae35;
    return h ^ ((h >> 16) & 0xffff);
}

float _unit(int bits) { return (bits & 0xffffff) * 5.96046448e-8f; }
float hash(float x) { return _unit(_stir(0, x)); }
float hash(float x, float y) { return _unit(_stir(_stir(0, y), x)); }
float hash(float x, float y, float z) { return _unit(_stir(_stir(_stir(0, z), y), x)); }

// Value noise: a hash at each whole number, and a smooth curve between.
float noise(float x, float seed) {
    float cell = _floor(x), t = x - cell;
    return 2.0f * mix(hash(cell, seed), hash(cell + 1.0f, seed), t * t * (3.0f - 2.0f * t)) - 1.0f;
}

float noise(float x) { return noise(x, 0.0f); }
