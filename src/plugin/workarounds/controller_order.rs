//! Puts the controllers of a registered parameter (RPN) back in order.
//!
//! VST3 carries each controller in a queue of its own, so within one sample only the order of a
//! controller's own values is known. But "select, enter, deselect" is usually sent within one.
//! Hosts built on JUCE, such as pedalboard 0.9, even keep only each controller's last value, which
//! loses the selection.

use sinebank_engine::NoteEvent;

/// Each pair is coarse and fine.
const SELECT: [u8; 2] = [101, 100];
const SELECT_UNREGISTERED: [u8; 2] = [99, 98];
const ENTER: [u8; 2] = [6, 38];
const NOTHING: u8 = 127;
const BEND_RANGE_PARAMETER: [u8; 2] = [0, 0];
const ZONE_PARAMETER: [u8; 2] = [0, 6];
const CHANNELS: usize = 16;
/// Enough for four parameters on every channel. Any more are passed on as they come.
const CAPACITY: usize = CHANNELS * 4 * 6;

pub struct ControllerOrder {
    /// Channel, controller and value, as they came within the present sample.
    held: Vec<[u8; 3]>,
    /// For each channel, whether an entry would reach a parameter that is known to be selected.
    has_selection: [bool; CHANNELS],
}

impl ControllerOrder {
    pub fn new() -> Self {
        Self {
            held: Vec::with_capacity(CAPACITY),
            has_selection: [false; _],
        }
    }

    /// Keeps the event for `release` if its order matters, and says whether it did.
    pub fn hold(&mut self, event: NoteEvent) -> bool {
        let NoteEvent::Controller {
            channel,
            number,
            value,
        } = event
        else {
            return false;
        };
        self.has_selection[usize::from(channel) % CHANNELS] |=
            SELECT_UNREGISTERED.contains(&number);
        let holds = [SELECT, ENTER].as_flattened().contains(&number) && self.held.len() < CAPACITY;
        self.held.extend(holds.then_some([channel, number, value]));
        holds
    }

    /// Plays what is held.
    pub fn release(&mut self, mut play: impl FnMut(NoteEvent)) {
        while let Some(&[channel, ..]) = self.held.first() {
            self.release_channel(channel, |numbers, values| {
                for (number, value) in numbers.into_iter().zip(values) {
                    if let Some(value) = value {
                        play(NoteEvent::Controller {
                            channel,
                            number,
                            value,
                        });
                    }
                }
            });
            self.held.retain(|it| it[0] != channel);
        }
    }

    /// Each selection is followed by the next entry. Entries that are left over belong to an
    /// earlier selection, so they come first.
    fn release_channel(&mut self, channel: u8, mut send: impl FnMut([u8; 2], [Option<u8>; 2])) {
        let values = |number| {
            let held = self
                .held
                .iter()
                .filter(move |it| it[..2] == [channel, number]);
            held.map(|it| it[2])
        };
        let nth = |pair: [u8; 2], index| pair.map(|number| values(number).nth(index));
        let count = |[coarse, fine]: [u8; 2]| values(coarse).count().max(values(fine).count());
        let selects = |round| !nth(SELECT, round).contains(&Some(NOTHING));
        let has_selection = &mut self.has_selection[usize::from(channel) % CHANNELS];

        let selections = (0..count(SELECT)).filter(|&round| selects(round)).count();
        let mut entries = 0..count(ENTER);
        let left_over = entries.len().saturating_sub(selections);
        for entry in entries
            .by_ref()
            .take(left_over)
            .map(|index| nth(ENTER, index))
        {
            let is_orphan = !*has_selection && count(SELECT) > selections;
            if let Some(parameter) = likely_parameter(channel, entry[0]).filter(|_| is_orphan) {
                send(SELECT, parameter.map(Some));
            }
            send(ENTER, entry);
        }
        for round in 0..count(SELECT) {
            send(SELECT, nth(SELECT, round));
            *has_selection = selects(round);
            if let Some(index) = selects(round).then(|| entries.next()).flatten() {
                send(ENTER, nth(ENTER, index));
            }
        }
    }
}

/// For an entry whose selection was lost. The two parameters for tuning have values around 64.
fn likely_parameter(channel: u8, value: Option<u8>) -> Option<[u8; 2]> {
    match (channel, value?) {
        (0 | 15, 15) => Some(ZONE_PARAMETER),
        (_, 1..=48) => Some(BEND_RANGE_PARAMETER),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANGE: &[[u8; 2]] = &[[101, 0], [100, 0]];
    const ZONE: &[[u8; 2]] = &[[101, 0], [100, 6]];
    const END: &[[u8; 2]] = &[[101, 127], [100, 127]];

    fn event(&[number, value]: &[u8; 2]) -> NoteEvent {
        NoteEvent::Controller {
            channel: 1,
            number,
            value,
        }
    }

    #[track_caller]
    fn assert_plays(received: &[[u8; 2]], expected: &[[u8; 2]]) {
        let (mut order, mut played) = (ControllerOrder::new(), Vec::new());
        played.extend(received.iter().map(event).filter(|&it| !order.hold(it)));
        order.release(|event| played.push(event));
        assert_eq!(played, Vec::from_iter(expected.iter().map(event)));
    }

    #[test]
    fn what_a_host_has_sorted_by_controller_comes_out_as_it_was_sent() {
        for sent in [
            [RANGE, &[[6, 12], [38, 50]]].concat(),
            [RANGE, &[[6, 12]], END].concat(),
            [ZONE, &[[6, 15]], END, RANGE, &[[6, 12]], END].concat(),
            [ZONE, &[[6, 15], [100, 0], [6, 12]]].concat(),
        ] {
            for direction in [1, -1] {
                let mut received = sent.clone();
                received.sort_by_key(|it| direction * i32::from(it[0]));
                assert_plays(&received, &sent);
            }
        }
    }

    #[test]
    fn a_lost_selection_is_taken_for_the_bend_range_unless_it_may_be_another() {
        let range = [&[[6, 12]], END].concat();
        assert_plays(&range, &[RANGE, &range].concat());
        for other in [
            [&[[6, 64]], END].concat(),
            [&[[99, 1], [6, 12]], END].concat(),
        ] {
            assert_plays(&other, &other);
        }
    }
}
