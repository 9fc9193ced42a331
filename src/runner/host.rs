//! Does what an OpenCL runtime does for a kernel: supplies sizes, constant data and samplers, and reads the
//! printf buffer. Cases and generated inputs see none of this; it is added as a job is sent to a device.

use serde::{Deserialize, Serialize};

use super::data::{Contents, Scalar};
use super::job::{Job, Outcome, Run, Work};
use super::plan::Plan;
use super::printf;
use super::subject::Subject;
use crate::manifest::{Argument, Kernel, LiteralSampler, OpenCl, Place, Printf};

/// A `local` argument that no case sizes gets this many elements, or one for each invocation if that is more.
const LOCAL_ELEMENTS: u32 = 256;
/// But all of them together get no more than every device has.
const LOCAL_BYTES: u32 = 16384;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Host {
    /// With only the kernel that the job runs.
    pub opencl: Option<OpenCl>,
    pub printf: Option<Printf>,
}

/// Gives the plan its host, and keeps what is the host's from cases and comparisons.
pub fn adopt(plan: &mut Plan, subject: &Subject) {
    let opencl = subject.variant.interface.opencl.clone();
    let printf = subject.debug_printf.clone().or_else(|| opencl.as_ref()?.printf.clone());
    let data = opencl.iter().flat_map(|program| &program.data).map(|data| (data.place, data.hex.len() / 2));
    // One word is spare.
    for (place, size) in
        data.chain(printf.iter().map(|printf| (printf.place, printf.buffer_size as usize + 4)))
    {
        if let Some(index) = resource_at(&plan.job, place) {
            let resource = &mut plan.job.resources[index];
            (resource.size, resource.output) = (size.next_multiple_of(16).max(16), false);
        }
    }
    if opencl.is_some() || printf.is_some() {
        plan.parts.iter_mut().for_each(|part| part.views.retain(|(name, _)| !is_hosts(name)));
    }
    for kernel in opencl.iter().flat_map(|program| &program.kernels) {
        let ids = kernel.interface.entry_points.iter().flat_map(|entry| entry.local_size_ids);
        let sizes = ids.zip(kernel.required_local_size.into_iter().flatten());
        plan.job.constants.extend(sizes.filter_map(|(id, size)| Some((id?, size.to_le_bytes().to_vec()))));
    }
    plan.job.host = Host { opencl, printf };
}

/// Whether reflection gave this name to something that is no argument. The blocks of arguments stay in view.
pub fn is_hosts(name: &str) -> bool {
    name.starts_with("__") && !name.starts_with("__arguments")
}

fn resource_at(job: &Job, place: Place) -> Option<usize> {
    job.slots.iter().find(|slot| Some((slot.set, slot.binding)) == place.slot())?.resources.first().copied()
}

impl Host {
    pub fn literal_sampler(&self, slot: (u32, u32)) -> Option<&LiteralSampler> {
        self.opencl.as_ref()?.literal_samplers.iter().find(|sampler| (sampler.set, sampler.binding) == slot)
    }
}

/// Runs `job` through `execute`, with all that its host supplies.
pub fn run(job: &Job, subgroup_size: u32, execute: impl FnOnce(&Job) -> Outcome) -> Outcome {
    let Host { opencl, printf } = &job.host;
    if opencl.is_none() && printf.is_none() {
        return execute(job);
    }
    let mut job = job.clone();
    if let Some(program) = opencl
        && let Err(cause) =
            program.kernels.iter().try_for_each(|kernel| supply(&mut job, program, kernel, subgroup_size))
    {
        return Outcome { error: Some(cause), ..Outcome::default() };
    }
    let Some((printf, index)) =
        printf.as_ref().and_then(|printf| Some((printf, resource_at(&job, printf.place)?)))
    else {
        return execute(&job);
    };
    job.resources[index].output = true;
    job.runs.iter_mut().for_each(|run| run.contents[index] = Contents::default());
    let mut outcome = execute(&job);
    for written in &mut outcome.runs {
        let mut buffer =
            Contents::default().after(job.resources[index].size, &std::mem::take(&mut written[index]));
        buffer.truncate(printf.buffer_size as usize);
        match printf::decode(&buffer, &printf.strings) {
            Ok(printed) => outcome.printed.push(printed),
            Err(cause) => return Outcome { error: outcome.error.or(Some(cause)), ..outcome },
        }
    }
    outcome
}

fn constant(job: &Job, id: u32) -> Option<u32> {
    let (_, bytes) = job.constants.iter().find(|(given, _)| *given == id)?;
    Some(u32::from_le_bytes(*bytes.first_chunk()?))
}

/// Sets a constant, unless a case has.
fn default_constant(job: &mut Job, id: Option<u32>, value: u32) {
    let unset = id.filter(|&id| constant(job, id).is_none());
    job.constants.extend(unset.map(|id| (id, value.to_le_bytes().to_vec())));
}

/// The work groups along each axis.
fn groups(run: &Run) -> [u32; 3] {
    match &run.work {
        Work::Grid(counts) => *counts,
        Work::Groups(groups) => {
            [0, 1, 2].map(|axis| groups.iter().map(|group| group[axis] + 1).max().unwrap_or(1))
        }
        Work::Draw { .. } => [1; 3],
    }
}

fn supply(job: &mut Job, program: &OpenCl, kernel: &Kernel, subgroup_size: u32) -> Result<(), String> {
    let entry =
        kernel.interface.entry_points.first().ok_or("the manifest gives the kernel no entry point")?;
    let local = [0, 1, 2].map(|axis| {
        let given = entry.local_size_ids[axis].and_then(|id| constant(job, id));
        given.unwrap_or(entry.local_size.map_or(1, |size| size[axis]))
    });
    if let Some(required) = kernel.required_local_size.filter(|required| *required != local) {
        return Err(format!("`{}` requires a work group of {required:?}, not {local:?}", kernel.name));
    }
    let global = |run: &Run| [0, 1, 2].map(|axis| groups(run)[axis].saturating_mul(local[axis]));
    let dimensions = job.runs.iter().filter_map(|run| global(run).iter().rposition(|&size| size > 1)).max();
    default_constant(job, program.spec_ids.get("work_dim").copied(), dimensions.unwrap_or(0) as u32 + 1);
    let subgroup_size = job.subgroup_size.unwrap_or(subgroup_size);
    default_constant(job, program.spec_ids.get("subgroup_max_size").copied(), subgroup_size);
    let element_sizes =
        kernel.arguments.iter().filter_map(|argument| argument.element_size).fold(0, u32::saturating_add);
    let elements = local.into_iter().fold(1, u32::saturating_mul).max(LOCAL_ELEMENTS);
    for argument in &kernel.arguments {
        default_constant(job, argument.spec_id, elements.min(LOCAL_BYTES / element_sizes.max(1)).max(1));
    }

    let mut runs = std::mem::take(&mut job.runs);
    for run in &mut runs {
        let sizes =
            [("enqueued_local_size", local), ("global_size", global(run)), ("num_workgroups", groups(run))];
        for (place, size) in
            sizes.iter().filter_map(|(name, size)| Some((program.host_values.get(*name)?, size)))
        {
            put(job, run, *place, size);
        }
        for argument in &kernel.arguments {
            for (name, place) in &argument.host_values {
                put(job, run, *place, &[property(job, argument, name).unwrap_or(0)]);
            }
        }
        for data in &program.data {
            let bytes = data.bytes().ok_or("the manifest has program data that is not hexadecimal")?;
            resource_at(job, data.place)
                .into_iter()
                .for_each(|index| run.contents[index] = Contents::of(bytes.clone()));
        }
    }
    job.runs = runs;
    Ok(())
}

/// Writes words to a range of the push constants or of a buffer.
fn put(job: &Job, run: &mut Run, place: Place, words: &[u32]) {
    let bytes = match resource_at(job, place) {
        Some(index) => {
            run.contents[index] = Contents::of(run.contents[index].after(job.resources[index].size, &[]));
            &mut run.contents[index].head
        }
        None => &mut run.push,
    };
    let range =
        bytes.iter_mut().skip(place.offset.unwrap_or(0) as usize).take(place.size.unwrap_or(0) as usize);
    range.zip(words.iter().flat_map(|word| word.to_le_bytes())).for_each(|(byte, value)| *byte = value);
}

/// What OpenCL calls the format of an image argument, or the runner's sampler.
fn property(job: &Job, argument: &Argument, name: &str) -> Option<u32> {
    if name == "sampler_mask" {
        // Normalised, and clamped to the edge.
        return Some(0x03 | if job.linear_filter { 0x20 } else { 0x10 });
    }
    let resource = &job.resources[resource_at(job, argument.place)?];
    let format = match resource.kind {
        super::job::Kind::TexelBuffer(format) => format,
        _ => resource.picture()?.format,
    };
    let width = format.scalar().size().ilog2();
    Some(match (name, format.scalar()) {
        // CL_R, CL_RG, CL_RGB and CL_RGBA.
        ("channel_order", _) => *[0x10b0, 0x10b2, 0x10b4, 0x10b5].get(format.components() as usize - 1)?,
        // From CL_SNORM_INT8, CL_UNORM_INT8, CL_SIGNED_INT8 and CL_UNSIGNED_INT8; CL_HALF_FLOAT and CL_FLOAT.
        (_, Scalar::Snorm(_)) => 0x10d0 + width,
        (_, Scalar::Unorm(_)) => 0x10d2 + width,
        (_, Scalar::Int(_)) => 0x10d7 + width,
        (_, Scalar::Uint(_)) => 0x10da + width,
        _ => 0x10dc + width,
    })
}
