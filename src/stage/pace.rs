//! When to stop waiting for a batch to fill.

use std::time::{Duration, Instant};

/// A pause in the input that is this long sends off an unfilled batch.
const PAUSE: Duration = Duration::from_millis(200);
/// So does input that has trickled in for this long with nothing finished.
const TRICKLE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Pace {
    /// How much had been finished when we first had to wait, and when that was.
    waiting: Option<(u64, Instant)>,
}

impl Pace {
    /// Asked before a read, while work is held back. `finished` is any count that grows when
    /// such work ends, and `stalls_for` tells whether the read would wait that long.
    pub fn is_due(&mut self, finished: u64, stalls_for: impl Fn(Duration) -> bool) -> bool {
        if !stalls_for(Duration::ZERO) {
            return false;
        }
        self.waiting.take_if(|(before, _)| *before != finished);
        let (_, since) = self.waiting.get_or_insert_with(|| (finished, Instant::now()));
        since.elapsed() > TRICKLE || stalls_for(PAUSE)
    }
}
