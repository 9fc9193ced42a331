//! A device whose answers are kept in a cache, for work that has no other result than its answer.

use std::time::Duration;

use crate::dispatch::device::Device;
use crate::dispatch::executor::Executor;
use crate::dispatch::job::{Job, Outcome};
use crate::support::cache::Cache;
use crate::support::digest::Digest;

pub struct Remembering<'a> {
    pub executor: &'a dyn Executor,
    pub cache: &'a Cache,
}

impl Executor for Remembering<'_> {
    fn device(&self) -> &Device {
        self.executor.device()
    }

    /// A failure is not kept, since it may come from a time limit.
    fn dispatch(&self, job: &Job) -> Outcome {
        let key = Digest::of_fields(&("outcome", self.device(), job));
        self.cache.get(key).unwrap_or_else(|| {
            let outcome = self.executor.dispatch(job);
            if outcome.failure().is_none() {
                self.cache.put(key, &outcome);
            }
            outcome
        })
    }

    fn busy(&self) -> Duration {
        self.executor.busy()
    }
}
