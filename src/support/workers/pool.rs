//! The parent's side: start workers when they are first needed, and hand out jobs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::child::{Death, Launch, Process};
use super::{frame, lanes};

/// Workers that outlive the jobs they are given. Several threads may use one pool at once,
/// and then share its workers.
pub struct Pool {
    launch: Arc<Launch>,
    size: usize,
    idle: Mutex<Vec<Worker>>,
    returned: Condvar,
    made: AtomicUsize,
}

impl Pool {
    pub fn new(launch: Launch, size: usize) -> Self {
        Self {
            launch: Arc::new(launch),
            size: size.max(1),
            idle: Mutex::default(),
            returned: Condvar::new(),
            made: AtomicUsize::new(0),
        }
    }

    /// Runs `job` on every item, started in order and as many at once as the pool is large. The
    /// results are in the order of the items.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        job: impl Fn(&mut Worker, &T) -> R + Sync,
    ) -> Vec<R> {
        let start = |wanted: &dyn Fn() -> bool| {
            Some(Loan {
                pool: self,
                worker: Some(self.borrow(wanted)?),
            })
        };
        lanes::map_with(self.size, items, start, |loan, item| {
            job(loan.worker.as_mut().expect("lent until dropped"), item)
        })
    }

    /// Lends a worker for one piece of work.
    pub fn with_worker<R: Send>(&self, work: impl Fn(&mut Worker) -> R + Sync) -> R {
        self.map(&[()], |worker, ()| work(worker)).remove(0)
    }

    /// Ends the idle workers' processes, to give their memory back. They start again if they are needed.
    pub fn rest(&self) {
        self.idle
            .lock()
            .expect("nothing panics under this lock")
            .iter_mut()
            .for_each(Worker::restart);
    }

    /// A running worker if one is idle, since it has paid for its start-up already. When other threads
    /// hold them all, waits for one for as long as it is `wanted`.
    fn borrow(&self, wanted: impl Fn() -> bool) -> Option<Worker> {
        let idle = self.idle.lock().expect("nothing panics under this lock");
        let all_busy = |idle: &mut Vec<Worker>| {
            idle.is_empty() && self.made.load(Ordering::Relaxed) == self.size
        };
        let waited = self
            .returned
            .wait_while(idle, |idle| all_busy(idle) && wanted());
        let mut idle = waited.expect("nothing panics under this lock");
        idle.sort_by_key(|worker| worker.process.is_some());
        wanted().then(|| {
            idle.pop().unwrap_or_else(|| Worker {
                number: self.made.fetch_add(1, Ordering::Relaxed),
                launch: self.launch.clone(),
                process: None,
            })
        })
    }
}

/// Gives the worker back even after a panic, since other threads may be waiting for it.
struct Loan<'a> {
    pool: &'a Pool,
    worker: Option<Worker>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.pool
            .idle
            .lock()
            .expect("nothing panics under this lock")
            .extend(self.worker.take());
        self.pool.returned.notify_all();
    }
}

/// One lane of a pool. Its process starts at the first call, and again after a death.
pub struct Worker {
    /// Counts from 0 within the pool.
    pub number: usize,
    launch: Arc<Launch>,
    process: Option<Process>,
}

impl Worker {
    /// Sends one request and waits for its reply, for at most `limit`. This is for work that a device does.
    pub fn call<Reply: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        limit: Duration,
    ) -> Result<Reply, Death> {
        self.exchange(request, limit, limit)
    }

    /// The same for work that the worker itself holds to `limit` of processor time, with [`super::within`].
    pub fn compute<Reply: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        limit: Duration,
    ) -> Result<Reply, Death> {
        // Only a worker that is stuck without using the processor takes this many times as long.
        const MOST_SLOWDOWN: u32 = 200;
        self.exchange(request, limit, limit.saturating_mul(MOST_SLOWDOWN))
    }

    fn exchange<Reply: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        limit: Duration,
        wait: Duration,
    ) -> Result<Reply, Death> {
        let process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.launch)
                .map_err(|error| Death::NotStarted(error.to_string()))?,
        };
        let (process, reply) = process.exchange(frame::encode(request), limit, wait)?;
        let reply =
            rmp_serde::from_slice(&reply).map_err(|error| Death::Crashed(error.to_string()))?;
        self.process = Some(process);
        Ok(reply)
    }

    /// Ends the process, so that the next call starts from a clean one.
    pub fn restart(&mut self) {
        self.process = None;
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn threads_that_share_a_pool_get_no_more_workers_than_it_has() {
        let pool = Pool::new(Launch::default(), 3);
        let job = |worker: &mut Worker, item: &usize| {
            thread::sleep(Duration::from_millis(1));
            assert!(worker.number < 3);
            *item
        };
        let items: Vec<usize> = (0..10).collect();
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(pool.map(&items, job), items));
            }
        });
    }
}
