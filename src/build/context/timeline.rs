//! Records when each job ran, for the progress display, the trace and the list of the slowest variants.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::json;

/// Told a phase's name, and how many of its jobs are done of how many.
type Listener = Box<dyn FnMut(&'static str, usize, usize) + Send>;

pub struct Timeline {
    start: Instant,
    state: Mutex<State>,
}

struct State {
    listener: Listener,
    phase: &'static str,
    done: usize,
    total: usize,
    spans: Vec<Span>,
}

struct Span {
    kind: &'static str,
    name: String,
    /// `None` for the parent process.
    worker: Option<usize>,
    start: Duration,
    length: Duration,
}

impl Timeline {
    pub fn new(listener: impl FnMut(&'static str, usize, usize) + Send + 'static) -> Self {
        let state = State {
            listener: Box::new(listener),
            phase: "",
            done: 0,
            total: 0,
            spans: Vec::new(),
        };
        Self {
            start: Instant::now(),
            state: Mutex::new(state),
        }
    }

    pub fn silent() -> Self {
        Self::new(|_, _, _| {})
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub fn begin(&self, phase: &'static str, total: usize) {
        let mut state = self.state();
        (state.phase, state.done, state.total) = (phase, 0, total);
    }

    /// Counts one job of the phase as done.
    pub fn advance(&self) {
        let state = &mut *self.state();
        state.done += 1;
        (state.listener)(state.phase, state.done, state.total);
    }

    pub fn record<T>(
        &self,
        kind: &'static str,
        name: &str,
        worker: Option<usize>,
        work: impl FnOnce() -> T,
    ) -> T {
        let start = self.elapsed();
        let result = work();
        let span = Span {
            kind,
            name: name.to_owned(),
            worker,
            start,
            length: self.elapsed() - start,
        };
        self.state().spans.push(span);
        result
    }

    /// The variants that took longest to translate and finish.
    pub fn slowest(&self, count: usize) -> Vec<(String, Duration)> {
        let mut totals: BTreeMap<String, Duration> = BTreeMap::new();
        for span in self
            .state()
            .spans
            .iter()
            .filter(|span| matches!(span.kind, "translate" | "unused" | "finish"))
        {
            *totals.entry(span.name.clone()).or_default() += span.length;
        }
        let mut totals: Vec<_> = totals.into_iter().collect();
        totals.sort_by_key(|(_, length)| std::cmp::Reverse(*length));
        totals.truncate(count);
        totals
    }

    /// The Trace Event format that Perfetto and `chrome://tracing` open.
    pub fn to_trace(&self) -> Vec<u8> {
        let event = |span: &Span| {
            json!({
                "name": span.name, "cat": span.kind, "ph": "X", "pid": 1, "tid": span.worker.map_or(0, |number| number + 1),
                "ts": span.start.as_micros() as u64, "dur": span.length.as_micros() as u64,
            })
        };
        json!({"traceEvents": self.state().spans.iter().map(event).collect::<Vec<_>>()})
            .to_string()
            .into_bytes()
    }

    /// Whether [`Self::to_trace`] made `bytes`.
    pub fn is_trace(bytes: &[u8]) -> bool {
        bytes.starts_with(b"{\"traceEvents\":")
    }
}
