//! The parent's side: start workers when they are first needed, hand out jobs, and enforce time limits.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{frame, lanes, process, serve};

/// How to start a copy of this program as a worker.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub arguments: Vec<OsString>,
    /// Added to the parent's environment.
    pub environment: Vec<(OsString, OsString)>,
}

impl Launch {
    /// `command` is the first argument, which makes the program a worker.
    pub fn of(command: &str) -> Self {
        let arguments = process::linker_arguments()
            .into_iter()
            .chain([command.into()])
            .collect();
        Self {
            arguments,
            environment: Vec::new(),
        }
    }
}

/// Why a job got no answer. The next job gets a new process.
#[derive(Clone, Debug)]
pub enum Death {
    TimedOut(Duration),
    OutOfMemory,
    /// How the process ended, and the last that it printed.
    Crashed(String),
    NotStarted(String),
    /// The worker ended itself, with these last words.
    GaveUp(String),
}

/// Completes a sentence whose subject is the work, such as "the compiler".
impl fmt::Display for Death {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TimedOut(limit) => {
                write!(f, "ran past the time limit of {} s", limit.as_secs_f64())
            }
            Self::OutOfMemory => write!(f, "went over the memory limit"),
            Self::Crashed(how) => write!(f, "crashed ({how})"),
            Self::GaveUp(words) => write!(f, "gave up ({words})"),
            Self::NotStarted(why) => write!(f, "could not be started ({why})"),
        }
    }
}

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
    /// Sends one request and waits for its reply, for at most `limit`.
    pub fn call<Reply: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        limit: Duration,
    ) -> Result<Reply, Death> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.launch)
                .map_err(|error| Death::NotStarted(error.to_string()))?,
        };
        if process.requests.write_all(&frame::encode(request)).is_err() {
            return Err(process.cause_of_death());
        }
        match process.replies.recv_timeout(limit) {
            Ok(reply) => {
                let reply = rmp_serde::from_slice(&reply)
                    .map_err(|error| Death::Crashed(error.to_string()))?;
                self.process = Some(process);
                Ok(reply)
            }
            Err(RecvTimeoutError::Timeout) => Err(Death::TimedOut(limit)),
            Err(RecvTimeoutError::Disconnected) => Err(process.cause_of_death()),
        }
    }

    /// Ends the process, so that the next call starts from a clean one.
    pub fn restart(&mut self) {
        self.process = None;
    }
}

struct Process {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Vec<u8>>,
    last_words: Option<JoinHandle<String>>,
}

impl Process {
    fn start(launch: &Launch) -> io::Result<Self> {
        let mut command = Command::new(process::own_executable()?);
        #[cfg(unix)]
        if let Some(name) = std::env::args_os().next() {
            std::os::unix::process::CommandExt::arg0(&mut command, name);
        }
        command
            .args(&launch.arguments)
            .envs(launch.environment.iter().cloned());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (Some(requests), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped")
        };
        let (sender, replies) = mpsc::channel();
        let mut process = Self {
            child,
            requests,
            replies,
            last_words: None,
        };
        thread::Builder::new().spawn(move || {
            let mut stdout = BufReader::with_capacity(1 << 16, stdout);
            while frame::read(&mut stdout).is_ok_and(|reply| sender.send(reply).is_ok()) {}
        })?;
        process.last_words = Some(thread::Builder::new().spawn(move || last_line(stderr))?);
        Ok(process)
    }

    fn cause_of_death(mut self) -> Death {
        let status = self.child.wait();
        let last_words = self
            .last_words
            .take()
            .and_then(|reader| reader.join().ok())
            .unwrap_or_default();
        match status {
            Ok(status) if status.code() == Some(serve::OUT_OF_MEMORY) => Death::OutOfMemory,
            Ok(status) if status.code() == Some(serve::GAVE_UP) => Death::GaveUp(last_words),
            Ok(status) if last_words.is_empty() => Death::Crashed(status.to_string()),
            Ok(status) => Death::Crashed(format!("{status}; {last_words}")),
            Err(error) => Death::Crashed(error.to_string()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only when the process has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Drains `stream`, and returns its last line that says something.
fn last_line(mut stream: impl Read) -> String {
    const KEPT: usize = 2048;
    let (mut tail, mut buffer) = (Vec::new(), [0; KEPT]);
    while let Ok(read @ 1..) = stream.read(&mut buffer) {
        tail.drain(..tail.len().saturating_sub(KEPT));
        tail.extend(&buffer[..read]);
    }
    let text = String::from_utf8_lossy(&tail);
    let mut lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("note:"));
    lines.next_back().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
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
