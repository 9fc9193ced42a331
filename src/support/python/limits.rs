//! Ends a worker whose Python runs too long, holds too much or trips the interpreter, and says where.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::time::Duration;
use std::{panic, thread};

use rustpython_vm::signal::UserSignalSender;

use super::failure::{Cause, Failure};
use super::memory;
use crate::support::workers::processor_time;

#[derive(Clone, Copy)]
pub struct Limits {
    /// Of the processor.
    pub time: Duration,
    pub memory: usize,
}

const TICK: Duration = Duration::from_millis(100);
/// One long operation, such as a vast power, never comes back to the interpreter to be asked where it is.
const WAIT_FOR_PLACE: Duration = Duration::from_secs(1);

thread_local! {
    static RUNNING: Cell<bool> = const { Cell::new(false) };
}

/// Watches the runs of one interpreter from another thread.
pub(super) struct Guard {
    deadline: Arc<Deadline>,
    interrupt: UserSignalSender,
}

struct Deadline {
    milliseconds: AtomicU64,
}

impl Deadline {
    fn overdue(&self) -> Option<Duration> {
        processor_time().checked_sub(Duration::from_millis(self.milliseconds.load(Relaxed)))
    }
}

impl Guard {
    pub fn new(interrupt: UserSignalSender) -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(report_panics);
        let deadline = Arc::new(Deadline {
            milliseconds: AtomicU64::new(u64::MAX),
        });
        let guard = Self {
            deadline,
            interrupt,
        };
        guard.start_watching();
        guard
    }

    /// A forked process needs this again, since it inherits no thread.
    pub fn start_watching(&self) {
        let (deadline, interrupt) = (Arc::downgrade(&self.deadline), self.interrupt.clone());
        thread::spawn(move || {
            while let Some(deadline) = deadline.upgrade() {
                match deadline.overdue() {
                    Some(time) if time > WAIT_FOR_PLACE => Failure::from(Cause::Time).stop(),
                    Some(_) => {
                        // By the time that the interpreter looks, it may be in its next run.
                        _ = interrupt.send(Box::new(move |_| match deadline.overdue() {
                            Some(_) => Failure::from(Cause::Time).stop(),
                            None => Ok(()),
                        }));
                    }
                    None => {}
                }
                thread::sleep(TICK);
            }
        });
    }

    /// Also returns the bytes that `work` left allocated.
    pub fn within<T>(&self, limits: Limits, work: impl FnOnce() -> T) -> (T, isize) {
        let end = processor_time().saturating_add(limits.time);
        self.deadline
            .milliseconds
            .store(end.as_millis().try_into().unwrap_or(u64::MAX), Relaxed);
        let result = memory::limited(limits.memory, || without_panics(work));
        self.deadline.milliseconds.store(u64::MAX, Relaxed);
        result
    }
}

/// A panic inside `work` becomes the worker's last words.
pub(super) fn without_panics<T>(work: impl FnOnce() -> T) -> T {
    let outer = RUNNING.replace(true);
    let result = work();
    RUNNING.set(outer);
    result
}

fn report_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if RUNNING.get() {
            let message = panic
                .payload_as_str()
                .unwrap_or_default()
                .chars()
                .take(200)
                .collect();
            Failure::from(Cause::Internal(message)).stop();
        }
        usual(panic);
    }));
}
