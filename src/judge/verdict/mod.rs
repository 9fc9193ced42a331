//! The judge: pure functions from what runs saw to a verdict, for a fault, for a variant, and for a whole run.

mod fault;
mod findings;
mod run;
#[cfg(test)]
mod tests;
mod variant;

pub use self::findings::{Judged, Policy, Suspect, judge_suspects};
pub use self::run::{CaseGaps, Complaint, Proof, judge_run};
pub use self::variant::{Check, Facts, judge_variant};
