//! Bars and beats over the roll, or seconds where the host tells of none, and the playhead.

use super::axes::Axes;
use crate::editor::theme;
use egui::{Painter, Rect, Shape, Stroke, pos2, vec2};
use sinebank_engine::song::Bars;

const LEAST_LABEL_POINTS: f64 = 44.0;
const LEAST_BEAT_POINTS: f64 = 14.0;
const MOST_LABELS: usize = 200;

/// Lines go across the plot, and labels in `ruler`.
pub fn paint_bars(painter: &Painter, axes: &Axes, ruler: Rect, bars: &Bars) {
    let Some(first) = bars.number_at(axes.seconds[0]) else {
        return paint_seconds(painter, axes, Some(ruler));
    };
    let points = |seconds: f64| seconds * axes.points_per_second();
    let bar_seconds = bars.numbered(first).map_or(1.0, |it| it.1);
    let step = ((LEAST_LABEL_POINTS / points(bar_seconds)).ceil() as u32).min(1 << 30);
    let step = step.next_power_of_two() as usize;
    let numbers = (first - (first - 1).rem_euclid(step as i64)..).step_by(step);
    let shown = numbers.map_while(|number| Some((number, bars.numbered(number)?)));
    let shown = shown.take_while(|(_, bar)| bar.0 < axes.seconds[1]);
    for (number, (start_seconds, seconds, beats)) in shown.take(MOST_LABELS) {
        mark(
            painter,
            axes,
            start_seconds,
            Some((ruler, number.to_string())),
        );
        let beat_seconds = seconds / f64::from(beats);
        for beat in (1..beats).filter(|_| step == 1 && points(beat_seconds) > LEAST_BEAT_POINTS) {
            mark(
                painter,
                axes,
                start_seconds + f64::from(beat) * beat_seconds,
                None,
            );
        }
    }
}

pub fn paint_seconds(painter: &Painter, axes: &Axes, ruler: Option<Rect>) {
    let least = LEAST_LABEL_POINTS / axes.points_per_second();
    let round = [1.0, 2.0, 5.0, 10.0, 30.0]
        .into_iter()
        .find(|&it| it >= least);
    let step = round.unwrap_or(60.0 * (least / 60.0).ceil());
    let times = ((axes.seconds[0] / step).floor() as i64..).map(|count| count as f64 * step);
    for seconds in times
        .take_while(|&it| it < axes.seconds[1])
        .take(MOST_LABELS)
    {
        let label = format!("{}:{:02}", (seconds / 60.0).floor(), seconds % 60.0);
        mark(painter, axes, seconds, ruler.map(|ruler| (ruler, label)));
    }
}

/// One with a label is stronger.
fn mark(painter: &Painter, axes: &Axes, seconds: f64, label: Option<(Rect, String)>) {
    let x = painter.round_to_pixel_center(axes.x(seconds));
    let (mut range, mut opacity) = (axes.plot.y_range(), 0.035);
    if let Some((ruler, text)) = label {
        (range.min, opacity) = (ruler.top() + 4.0, 0.12);
        theme::regular(10.5, theme::DIM).left(painter, pos2(x + 5.0, ruler.center().y), text);
    }
    painter.vline(
        x,
        range,
        Stroke::new(1.0, theme::TEXT.gamma_multiply(opacity)),
    );
}

pub fn paint_playhead(painter: &Painter, axes: &Axes, seconds: f64) {
    let (x, top) = (
        painter.round_to_pixel_center(axes.x(seconds)),
        axes.plot.top(),
    );
    let colour = theme::TEXT.gamma_multiply(0.8);
    painter.vline(x, axes.plot.y_range(), Stroke::new(1.0, colour));
    let head = [vec2(-4.5, -7.0), vec2(4.5, -7.0), vec2(0.0, 0.0)].map(|it| pos2(x, top) + it);
    painter.add(Shape::convex_polygon(head.to_vec(), colour, Stroke::NONE));
}
