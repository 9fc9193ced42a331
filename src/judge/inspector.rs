//! What looks inside a run for faults, and makes up inputs that reach a shader's code.

use super::progress::Stop;
use crate::report::Finding;
use crate::scenarios::inputs::plan::Plan;
use crate::scenarios::subject::Subject;

#[derive(Default)]
pub struct Exploration {
    pub findings: Vec<Finding>,
    /// Whether any run came to its end, and whether any wrote something.
    pub ran: bool,
    pub wrote: bool,
    /// Why nothing could be learnt, although the variant ran.
    pub unchecked: Option<String>,
    /// The runs that came to their end, in one plan for each set of constants.
    pub plans: Vec<Plan>,
}

pub trait Inspector: Sync {
    /// `plan` has no runs yet.
    fn explore(
        &self,
        subject: &Subject,
        plan: &Plan,
        subgroup_size: u32,
    ) -> Result<Exploration, Stop>;

    /// `plan` has the case's one run. Unless `in_full`, it finds only what could hang or crash a device.
    fn inspect_case(
        &self,
        subject: &Subject,
        plan: &Plan,
        subgroup_size: u32,
        in_full: bool,
    ) -> Result<Vec<Finding>, Stop>;
}
