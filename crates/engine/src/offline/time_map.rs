//! Where each moment of the input belongs in the output.

/// Positions are in samples. The stretch moves in a straight line from each to the next.
#[derive(Clone, Copy, Debug)]
struct Knot {
    input: f64,
    output: f64,
    stretch: f64,
    stretch_per_sample: f64,
}

#[derive(Clone, Debug)]
pub struct TimeMap {
    /// The first is at 0.
    knots: Vec<Knot>,
    /// After this much input and output, it begins again.
    period: Option<(f64, f64)>,
}

impl TimeMap {
    pub fn constant(stretch: f64) -> Self {
        Self::through([(0.0, stretch)])
    }

    /// `points` are input positions, in order, each with its stretch. The first stretch holds before
    /// them and the last after, and two at one position make a jump.
    pub fn through(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut points = points.into_iter().peekable();
        let mut last = Knot {
            input: 0.0,
            output: 0.0,
            stretch: points.peek().map_or(1.0, |point| point.1),
            stretch_per_sample: 0.0,
        };
        let mut knots = Vec::new();
        for (input, stretch) in points {
            let length = input - last.input;
            if length > 0.0 {
                knots.push(Knot {
                    stretch_per_sample: (stretch - last.stretch) / length,
                    ..last
                });
            }
            last.output += length * (last.stretch + stretch) / 2.0;
            (last.input, last.stretch) = (input, stretch);
        }
        knots.push(last);
        Self {
            knots,
            period: None,
        }
    }

    /// For an input that repeats. The stretch changes by the least that makes each turn of the
    /// output a whole number of samples.
    pub fn repeating(mut self, input_samples: u64) -> Self {
        let input = input_samples as f64;
        let exact = self.output_at(input);
        let output = exact.round().max(1.0);
        for knot in &mut self.knots {
            for value in [
                &mut knot.output,
                &mut knot.stretch,
                &mut knot.stretch_per_sample,
            ] {
                *value *= output / exact;
            }
        }
        self.period = Some((input, output));
        self
    }

    pub fn is_identity(&self) -> bool {
        self.knots.iter().all(|knot| knot.stretch == 1.0)
    }

    pub fn output_samples(&self, input_samples: u64) -> u64 {
        self.output_at(input_samples as f64).round() as u64
    }

    /// Before the start, nothing is stretched.
    pub fn output_at(&self, input: f64) -> f64 {
        if input <= 0.0 {
            return input;
        }
        let (turns_input, turns_output) = self.whole_turns(|period| input / period.0);
        let input = input - turns_input;
        let knot = self.last_knot(|knot| knot.input <= input);
        let length = input - knot.input;
        turns_output
            + knot.output
            + length * (knot.stretch + knot.stretch_per_sample * length / 2.0)
    }

    pub fn input_at(&self, output: f64) -> f64 {
        if output <= 0.0 {
            return output;
        }
        let (turns_input, turns_output) = self.whole_turns(|period| output / period.1);
        let output = output - turns_output;
        let knot = self.last_knot(|knot| knot.output <= output);
        let length = output - knot.output;
        let stretch_there = (knot.stretch.powi(2) + 2.0 * knot.stretch_per_sample * length).sqrt();
        turns_input + knot.input + 2.0 * length / (knot.stretch + stretch_there)
    }

    /// From the start of its cycle, if the input repeats.
    pub fn input_in_cycle_at(&self, output: f64) -> f64 {
        self.input_at(output) - self.whole_turns(|period| output.max(0.0) / period.1).0
    }

    fn whole_turns(&self, turns: impl Fn((f64, f64)) -> f64) -> (f64, f64) {
        self.period.map_or((0.0, 0.0), |period| {
            let whole = turns(period).floor();
            (whole * period.0, whole * period.1)
        })
    }

    fn last_knot(&self, is_passed: impl Fn(&Knot) -> bool) -> Knot {
        self.knots[self.knots.partition_point(is_passed).saturating_sub(1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_output_is_the_area_under_the_stretch_and_the_map_can_be_undone() {
        let map = TimeMap::through([(100.0, 1.0), (200.0, 3.0), (200.0, 0.5)]);
        let looped = map.clone().repeating(300);
        for (map, input, output) in [
            (&map, -5.0, -5.0),
            (&map, 100.0, 100.0),
            (&map, 150.0, 175.0),
            (&map, 200.0, 300.0),
            (&map, 450.0, 425.0),
            (&looped, 450.0, 525.0),
        ] {
            assert_eq!(
                (map.output_at(input), map.input_at(output)),
                (output, input)
            );
        }
    }

    #[test]
    fn every_turn_of_a_loop_is_equally_long() {
        let map = TimeMap::constant(1.2345).repeating(100);
        assert_eq!(map.output_samples(100_000), 123_000);
    }
}
