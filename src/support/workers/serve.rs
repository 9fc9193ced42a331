//! The worker's side: answer requests until the parent goes away.

use std::io::{self, BufReader, Write};
use std::process::exit;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::clock::processor_time;
use super::{frame, process};

/// The exit status of a worker that went over its memory limit.
pub(super) const OUT_OF_MEMORY: i32 = 77;

/// The exit status of a worker that has called [`give_up`].
pub const GAVE_UP: i32 = 78;

/// The exit status of a worker that went over its limit of processor time.
pub(super) const OUT_OF_TIME: i32 = 79;

/// The processor time, in milliseconds, at which this worker ends itself.
static DEADLINE: AtomicU64 = AtomicU64::new(u64::MAX);

/// glslang recurses once for each term of an expression. Pages are only taken when touched.
const STACK_BYTES: usize = 256 << 20;

/// Answers each request with the handler that `start` makes, on a large stack. Never returns.
pub fn serve<Request, Reply, Handler>(
    memory_limit: u64,
    start: impl FnOnce() -> Handler + Send + 'static,
) -> !
where
    Request: DeserializeOwned,
    Reply: Serialize,
    Handler: FnMut(Request) -> Reply,
{
    process::forbid_core_dumps();
    let answer = move || -> io::Result<()> {
        let mut replies = process::take_stdout()?;
        let mut requests = BufReader::with_capacity(1 << 16, io::stdin());
        let mut handler = start();
        while let Ok(request) = frame::read(&mut requests) {
            let reply = handler(rmp_serde::from_slice(&request).map_err(io::Error::other)?);
            replies.write_all(&frame::encode(&reply))?;
            replies.flush()?;
        }
        Ok(())
    };
    let fail = |error: io::Error| -> ! {
        eprintln!("{error}");
        exit(1)
    };
    let working = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(answer)
        .unwrap_or_else(|error| fail(error));
    thread::spawn(move || watch(memory_limit));
    match working.join() {
        Ok(Ok(())) => exit(0),
        Ok(Err(error)) => fail(error),
        Err(_) => exit(101),
    }
}

/// Does `work`, and ends this worker if that takes more processor time than `limit`.
pub fn within<T>(limit: Duration, work: impl FnOnce() -> T) -> T {
    let deadline = processor_time().saturating_add(limit).as_millis();
    DEADLINE.store(deadline.try_into().unwrap_or(u64::MAX), Ordering::Relaxed);
    let result = work();
    DEADLINE.store(u64::MAX, Ordering::Relaxed);
    result
}

/// Ends this worker in the middle of a job. The parent gets `last_words`, which must be one short line.
pub fn give_up(last_words: &str) -> ! {
    _ = io::stderr().write_all(format!("\n{last_words}\n").as_bytes());
    process::leave(GAVE_UP)
}

/// Ends the process when it grows too large or runs too long, or when its parent was killed in the middle of a job.
fn watch(memory_limit: u64) {
    #[cfg(unix)]
    let parent = std::os::unix::process::parent_id();
    // Linux starts a child's peak at its parent's size.
    let limit = memory_limit + process::peak_memory();
    loop {
        thread::sleep(Duration::from_millis(50));
        if process::peak_memory() > limit {
            exit(OUT_OF_MEMORY);
        }
        if processor_time().as_millis() > u128::from(DEADLINE.load(Ordering::Relaxed)) {
            process::leave(OUT_OF_TIME);
        }
        #[cfg(unix)]
        if std::os::unix::process::parent_id() != parent {
            exit(1);
        }
    }
}
