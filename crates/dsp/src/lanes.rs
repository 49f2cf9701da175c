//! Ways to fill a vector: from runs of values, from records, and from tables.

use sinebank_math::simd::*;

/// `count` vectors' worth, from `start` on. Cut once like this, they need no check in a loop.
#[inline(always)]
pub fn runs(values: &[f32], start: usize, count: usize) -> &[[f32; LANES]] {
    &values[start..].as_chunks().0[..count]
}

/// Appends the places of the lanes that are true. There must be room for `LANES` more.
#[inline(always)]
pub fn append_places<S: Simd>(mask: mask32x16<S>, first_place: usize, places: &mut Vec<u32>) {
    let (count, all) = (
        places.len(),
        lane_numbers(mask.token()) + first_place as i32,
    );
    places.extend_from_slice(&*all.cast_unsigned().compress(mask));
    places.truncate(count + count_true(mask));
}

/// A field of each of the first `LANES` items, and zeros if there are fewer.
#[inline(always)]
pub fn pick<S: Simd, T>(simd: S, items: &[T], field: impl Fn(&T) -> f32) -> f32x16<S> {
    let mut lanes = [0.0; LANES];
    match items.first_chunk::<LANES>() {
        Some(items) => (0..LANES).for_each(|lane| lanes[lane] = field(&items[lane])),
        None => (0..items.len()).for_each(|lane| lanes[lane] = field(&items[lane])),
    }
    lanes.simd_into(simd)
}

/// For a function without branches, which the compiler can vectorise.
#[inline(always)]
pub fn each_lane<S: Simd>(values: f32x16<S>, function: impl Fn(f32) -> f32) -> f32x16<S> {
    let mut lanes = *values;
    for lane in 0..LANES {
        lanes[lane] = function(lanes[lane]);
    }
    lanes.simd_into(values.token())
}

/// The values at the whole parts of `places`. Past either end of the table, the value there holds.
#[inline(always)]
pub fn look_up<S: Simd>(table: &[f32], places: f32x16<S>) -> f32x16<S> {
    let (points, mut lanes) = (points_of(places, table.len() - 1), [0.0; LANES]);
    for lane in 0..LANES {
        lanes[lane] = table[points[lane] as u32 as usize];
    }
    lanes.simd_into(places.token())
}

/// As `look_up`, on straight lines between the values.
#[inline(always)]
pub fn interpolate<S: Simd>(table: &[f32], places: f32x16<S>) -> f32x16<S> {
    let (points, mut pairs) = (points_of(places, table.len() - 2), [[0.0; 2]; LANES]);
    for lane in 0..LANES {
        let point = points[lane] as u32 as usize;
        pairs[lane].copy_from_slice(&table[point..point + 2]);
    }
    let (simd, pairs) = (places.token(), pairs.as_flattened());
    let (below, above) = read(simd, pairs, 0).deinterleave(read(simd, pairs, LANES));
    let fractions = (places - points.to_float::<f32x16<S>>()).max(0.0).min(1.0);
    fractions.mul_add(above, fractions.mul_add(-below, below))
}

#[inline(always)]
fn points_of<S: Simd>(places: f32x16<S>, last: usize) -> i32x16<S> {
    places
        .min(last as f32)
        .to_int::<i32x16<S>>()
        .max(0)
        .min(last as i32)
}
