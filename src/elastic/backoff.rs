//! How long to wait before a retry.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(200);
const LONGEST: Duration = Duration::from_secs(10);
const LONGEST_REQUESTED: Duration = Duration::from_secs(60);

/// The retries spent since the last progress.
#[derive(Clone, Copy, Default)]
pub struct Backoff(u32);

impl Backoff {
    pub fn retries(self) -> u32 {
        self.0
    }

    /// Doubles up to a bound. Half of it is random, so that loaders do not come back in step.
    pub fn next_delay(&mut self, requested: Option<Duration>) -> Duration {
        let full = FIRST.saturating_mul(2_u32.saturating_pow(self.0)).min(LONGEST);
        self.0 += 1;
        let jittered = full.mul_f64(0.5 + fastrand::f64() / 2.0);
        jittered.max(requested.unwrap_or_default().min(LONGEST_REQUESTED))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_double_within_bounds() {
        let mut backoff = Backoff::default();
        let delays: Vec<_> = (0..100).map(|_| backoff.next_delay(None)).collect();
        assert!((FIRST / 2..=FIRST).contains(&delays[0]));
        assert!((FIRST * 4..=FIRST * 8).contains(&delays[3]));
        assert!(delays[6..].iter().all(|delay| (LONGEST / 2..=LONGEST).contains(delay)));
        assert_eq!(backoff.next_delay(Some(Duration::MAX)), LONGEST_REQUESTED);
    }
}
