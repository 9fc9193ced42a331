//! Runs a job's twin on lavapipe, to learn which of its runs meet a hazard.

use super::bench::Bench;
use super::data::Contents;
use super::job::{Job, Kind, Resource, Slot};
use super::rewrite::hazard::Hazards;
use super::rewrite::tame;
use super::rewrite::twin::{self, Options};
use crate::manifest::{DescriptorType, Variant};
use crate::target::Stage;

pub struct Screen<'a> {
    pub lavapipe: Option<&'a Bench>,
    /// Whether every device in play defines a read outside a buffer.
    pub robust: bool,
}

impl Screen<'_> {
    /// The hazards of each run of `job`, or why they cannot be known.
    pub fn hazards(
        &self,
        variant: &Variant,
        job: &Job,
        races: bool,
        loop_budget: u32,
    ) -> Result<Vec<Hazards>, String> {
        let binding =
            job.slots.iter().filter(|slot| slot.set == 0).map(|slot| slot.binding + 1).max().unwrap_or(0);
        let options = Options { slot: (0, binding), loop_budget, races, robust: self.robust };
        let Some(module) = twin::instrument(&tame::specialised(&job.module, &job.constants), options) else {
            return Ok(vec![Hazards::default(); job.runs.len()]);
        };
        let lavapipe = self.lavapipe.ok_or("there is no lavapipe to screen its inputs on")?;
        let cannot = |cause: String| format!("lavapipe cannot screen its inputs: {cause}");
        let mut twin = Job { module, ..job.clone() };
        let mut variant = variant.clone();
        if variant.required_subgroup_size != Some(lavapipe.device.subgroup_size)
            && variant.needs.subgroup_operations.is_empty()
        {
            (variant.required_subgroup_size, twin.subgroup_size) = (None, None);
        }
        if let Some(cause) = lavapipe.device.refuses(&variant).or_else(|| lavapipe.device.refuses_job(job)) {
            return Err(cannot(format!("it {cause}")));
        }
        if job.stage != Stage::Compute {
            twin.enabled
                .features
                .extend(["vertexPipelineStoresAndAtomics", "fragmentStoresAndAtomics"].map(String::from));
        }
        twin.resources.iter_mut().for_each(|resource| resource.output = false);
        let resources = vec![twin.resources.len()];
        twin.slots.push(Slot { set: 0, binding, descriptor_type: DescriptorType::StorageBuffer, resources });
        twin.resources.push(Resource {
            name: "hazards".into(),
            kind: Kind::Buffer,
            size: options.buffer_size(),
            output: true,
        });
        twin.runs.iter_mut().for_each(|run| run.contents.push(Contents::default()));
        let outcome = lavapipe.execute(&twin);
        if let Some(cause) = outcome.failure() {
            return Err(cannot(cause));
        }
        let first_word = |written: &super::job::Written| {
            let change = written.last()?.first().filter(|change| change.offset == 0)?;
            Some(Hazards(u32::from_le_bytes(*change.bytes.first_chunk()?)))
        };
        Ok(outcome.runs.iter().map(|written| first_word(written).unwrap_or_default()).collect())
    }
}
