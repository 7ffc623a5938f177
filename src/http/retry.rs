//! How long to wait before a retry, and when to give up.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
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
    fn next_delay(&mut self, requested: Option<Duration>) -> Duration {
        let full = FIRST.saturating_mul(2_u32.saturating_pow(self.0)).min(LONGEST);
        self.0 += 1;
        let jittered = full.mul_f64(0.5 + fastrand::f64() / 2.0);
        jittered.max(requested.unwrap_or_default().min(LONGEST_REQUESTED))
    }
}

/// Hears why the run is waiting.
type Listener = Box<dyn Fn(&str) + Send + Sync>;

/// Shared by the threads that make requests.
pub struct Retries {
    most: u32,
    made: AtomicU64,
    listener: OnceLock<Listener>,
}

impl Retries {
    pub fn at_most(most: u32) -> Self {
        Retries { most, made: 0.into(), listener: OnceLock::new() }
    }

    pub fn report_to(&self, listener: impl Fn(&str) + Send + Sync + 'static) {
        self.listener.get_or_init(|| Box::new(listener));
    }

    /// How many requests have been repeated so far.
    pub fn made(&self) -> u64 {
        self.made.load(Relaxed)
    }

    /// Sleeps before the next attempt, or says that there is to be none.
    pub fn wait(
        &self,
        cause: &str,
        requested: Option<Duration>,
        backoff: &mut Backoff,
    ) -> Result<(), String> {
        if backoff.retries() >= self.most {
            return Err(format!(
                "{cause}; gave up after {} {} (--retries)",
                self.most,
                if self.most == 1 { "retry" } else { "retries" }
            ));
        }
        let delay = backoff.next_delay(requested);
        if let Some(listener) = self.listener.get() {
            listener(&format!(
                "{cause}; retry {} in {:.1} s",
                backoff.retries(),
                delay.as_secs_f64()
            ));
        }
        self.made.fetch_add(1, Relaxed);
        std::thread::sleep(delay);
        Ok(())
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
