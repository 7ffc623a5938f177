//! Jobs spread over threads, with results in the order of submission.
//!
//! [`Workers`] are for jobs that mostly wait, such as requests. [`with_pool`] sizes them for jobs
//! that compute, and lets those borrow from the caller.

use std::hint::black_box;
use std::io;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, Scope};

/// One thread reads and writes for all the workers, and cannot feed more than this many.
const MOST_WORKERS: usize = 4;
const JOBS_PER_WORKER: usize = 3;
/// As much as the main thread has, so that the limits on nesting hold on workers too.
const STACK: usize = 8 << 20;

/// Threads that take jobs in turn. With no more jobs pending than threads, none waits for another.
pub struct Workers<J, R> {
    threads: Vec<(Sender<J>, Receiver<R>)>,
    submitted: usize,
    collected: usize,
    /// The oldest result, once [`is_ready`](Self::is_ready) has seen it.
    ready: Option<R>,
}

impl<J: Send, R: Send> Workers<J, R> {
    pub fn start(count: usize, work: impl Fn(J) -> R + Send + Sync + 'static) -> io::Result<Self>
    where
        J: 'static,
        R: 'static,
    {
        let work = Arc::new(work);
        let start = |_| {
            let work = Arc::clone(&work);
            let (ends, serve) = worker(move |job| work(job));
            thread::Builder::new().spawn(serve).map(|_| ends)
        };
        (0..count).map(start).collect::<io::Result<_>>().map(Self::of)
    }

    fn of(threads: Vec<(Sender<J>, Receiver<R>)>) -> Self {
        Workers { threads, submitted: 0, collected: 0, ready: None }
    }

    /// How many jobs are submitted and not collected.
    pub fn pending(&self) -> usize {
        self.submitted - self.collected
    }

    /// Whether another job would have to wait for a thread.
    pub fn is_full(&self) -> bool {
        self.pending() >= self.threads.len()
    }

    pub fn submit(&mut self, job: J) {
        let (jobs, _) = &self.threads[self.submitted % self.threads.len()];
        jobs.send(job).expect("a job does not panic");
        self.submitted += 1;
    }

    /// Whether [`collect`](Self::collect) would give a result at once.
    pub fn is_ready(&mut self) -> bool {
        self.ready = self.ready.take().or_else(|| self.oldest()?.try_recv().ok());
        self.ready.is_some()
    }

    /// Waits for the oldest result, or gives `None` if all have been collected.
    pub fn collect(&mut self) -> Option<R> {
        let ready = self.ready.take();
        let results = self.oldest()?;
        let result = ready.unwrap_or_else(|| results.recv().expect("a job does not panic"));
        self.collected += 1;
        Some(result)
    }

    fn oldest(&self) -> Option<&Receiver<R>> {
        (self.pending() > 0).then(|| &self.threads[self.collected % self.threads.len()].1)
    }
}

/// The ends by which a thread is reached, and what it runs.
fn worker<J, R>(work: impl Fn(J) -> R) -> ((Sender<J>, Receiver<R>), impl FnOnce() -> Option<()>) {
    let ((jobs, inbox), (outbox, results)) = (channel(), channel());
    ((jobs, results), move || inbox.into_iter().try_for_each(|job| outbox.send(work(job)).ok()))
}

/// Draws into this core's cache what another has just written. Fetched all at once, that takes a
/// fraction of the time that it does piece by piece between other work.
#[inline]
pub fn warm<T: Copy>(items: &[T]) {
    const CACHE_LINE: usize = 64;
    items
        .iter()
        .step_by((CACHE_LINE / size_of::<T>()).max(1))
        .for_each(|item| _ = black_box(*item));
}

/// Runs `drive` with a pool that applies `work` to each job. Threads start only when a second
/// job is submitted before the first is collected, so small content costs nothing extra. Let
/// buffers travel inside the jobs and results to reuse them.
pub fn with_pool<J: Send, R: Send, T>(
    work: impl Fn(J) -> R + Sync,
    drive: impl FnOnce(&mut Pool<'_, '_, J, R>) -> T,
) -> T {
    thread::scope(|scope| drive(&mut Pool { scope, work: &work, sole: None, workers: None }))
}

pub struct Pool<'scope, 'env, J, R> {
    scope: &'scope Scope<'scope, 'env>,
    work: &'env (dyn Fn(J) -> R + Sync),
    /// A job that waits to be done on this thread, as long as there are no workers.
    sole: Option<J>,
    workers: Option<Workers<J, R>>,
}

impl<'scope, J: Send + 'scope, R: Send + 'scope> Pool<'scope, '_, J, R> {
    /// Adds a job. When the pool is full, this waits for the oldest result and returns it.
    #[must_use]
    pub fn submit(&mut self, job: J) -> Option<R> {
        if self.workers.is_none() && self.sole.is_some() {
            self.workers = Some(self.start_workers());
        }
        let Some(workers) = self.workers.as_mut().filter(|it| !it.threads.is_empty()) else {
            return self.sole.replace(job).map(self.work);
        };
        self.sole.take().into_iter().chain([job]).for_each(|job| workers.submit(job));
        let is_full = workers.pending() > workers.threads.len() * JOBS_PER_WORKER;
        if is_full { workers.collect() } else { None }
    }

    /// Waits for the oldest result, or gives `None` if all have been collected.
    pub fn collect(&mut self) -> Option<R> {
        let result = self.workers.as_mut().and_then(Workers::collect);
        result.or_else(|| self.sole.take().map(self.work))
    }

    /// None on a single core, and only as many as the system grants.
    fn start_workers(&self) -> Workers<J, R> {
        super::os::keep_freed_memory();
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let wanted = if cores == 1 { 0 } else { cores.min(MOST_WORKERS) };
        let start = |_| {
            let (ends, serve) = worker(self.work);
            thread::Builder::new().stack_size(STACK).spawn_scoped(self.scope, serve).ok()?;
            Some(ends)
        };
        Workers::of((0..wanted).map_while(start).collect())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_their_jobs() {
        for jobs in [0, 1, 2, 100] {
            let results = super::with_pool(
                |job: u32| job * 2,
                |pool| {
                    let mut results: Vec<_> =
                        (0..jobs).filter_map(|job| pool.submit(job)).collect();
                    results.extend(std::iter::from_fn(|| pool.collect()));
                    results
                },
            );
            assert_eq!(results, (0..jobs).map(|job| job * 2).collect::<Vec<_>>());
        }
    }
}
