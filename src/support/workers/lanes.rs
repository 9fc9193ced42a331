//! Shares a list of jobs among threads.

use std::panic;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Runs `job` on every item, started in order and `threads` at once. The results are in the order of the items.
pub fn parallel_map<T: Sync, R: Send>(
    threads: usize,
    items: &[T],
    job: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    map_with(threads, items, |_| Some(()), |(), item| job(item))
}

/// The same, where each thread first gets something to work with. `start` can ask whether any items are
/// left, and may give up when none are.
pub(super) fn map_with<T: Sync, R: Send, Lane>(
    threads: usize,
    items: &[T],
    start: impl Fn(&dyn Fn() -> bool) -> Option<Lane> + Sync,
    job: impl Fn(&mut Lane, &T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut results = Vec::new();
        let Some(mut lane) = start(&|| next.load(Ordering::Relaxed) < items.len()) else {
            return results;
        };
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return results;
            };
            results.push((index, job(&mut lane, item)));
        }
    };
    let mut results = thread::scope(|scope| {
        // A thread that the system refuses leaves its share to the others.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads.min(items.len())).filter_map(spawn).collect();
        let mut results = work();
        for other in others {
            results.extend(
                other
                    .join()
                    .unwrap_or_else(|cause| panic::resume_unwind(cause)),
            );
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
