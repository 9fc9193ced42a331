//! The checks. Each file looks for one kind of fault among the machine's events, and writes it in the log.

mod consequences;
mod divergent_barrier;
mod division_by_zero;
mod endless_loop;
mod fault;
mod latitude;
mod log;
mod non_finite;
mod out_of_range;
mod overlong_shift;
mod races;
mod requirements;
mod stray_address;
mod subgroup;
mod undefined_result;
mod undefined_value;
mod wording;

pub use self::fault::{Cause, Fault, Rivals, Undefined};
pub use self::log::Log;
use self::out_of_range::Bounds;
use self::races::Races;
pub use self::wording::Words;
use super::machine::{At, Event, Mark, Observer};
use super::program::Program;
use crate::dispatch::job::{Job, Run, Work};
use crate::manifest::target::Stage;

/// All the checks, for one run.
pub struct Checks {
    pub log: Log,
    races: Races,
    /// One for each resource.
    bounds: Vec<Bounds>,
    /// The resources that buffer addresses point at.
    addressed: Vec<usize>,
    /// Whether an index outside a fixed length is a fault even if what it reads is never used.
    pub is_strict: bool,
}

impl Checks {
    pub fn have_given_up(&self) -> bool {
        self.races.has_given_up()
    }

    pub fn new(program: &Program, job: &Job, run: &Run) -> Self {
        let grid = match run.work {
            Work::Grid([width, height, _]) => [width.max(1), height.max(1)],
            // A batch of vertices is known by its first one.
            _ if job.stage == Stage::Vertex => [u32::MAX, 1],
            _ => [1 << 16, 1 << 12],
        };
        Self {
            log: Log::default(),
            races: Races::new(program, grid),
            is_strict: false,
            addressed: job.addresses.iter().map(|link| link.target).collect(),
            bounds: Bounds::of(job),
        }
    }
}

impl Observer for Checks {
    fn observe(&mut self, at: At, event: Event) -> Mark {
        let log = &mut self.log;
        self.races.observe(log, at, &event);
        if let Event::Touched(..) = event {
            return Mark::NONE;
        }
        consequences::observe(log, at, &event);
        divergent_barrier::observe(log, at, &event);
        division_by_zero::observe(log, at, &event);
        endless_loop::observe(log, at, &event);
        latitude::observe(log, &event);
        requirements::observe(log, at, &event);
        stray_address::observe(log, &event, &self.addressed);
        let mark = (out_of_range::observe(log, at, &event, &self.bounds, self.is_strict))
            .or_else(|| undefined_value::observe(log, at, &event))
            .or_else(|| overlong_shift::observe(log, at, &event))
            .or_else(|| subgroup::observe(log, at, &event))
            .or_else(|| undefined_result::observe(log, at, &event))
            .or_else(|| non_finite::observe(log, at, &event));
        mark.unwrap_or_default()
    }
}
