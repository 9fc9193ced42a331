//! Does what an OpenCL runtime does for a kernel: supplies sizes, constant data and samplers, and reads the
//! printf buffer. Cases and generated inputs see none of this; it is added as a job is sent to a device.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::data::{Contents, Scalar, changes};
use super::job::{Job, Kind, Outcome, Run, Work};
use super::printf;
use crate::manifest::{Argument, Kernel, OpenCl, Place, Printf};

/// A `local` argument that no case sizes gets this many elements, or one for each invocation if that is more.
const LOCAL_ELEMENTS: u32 = 256;
/// But all of them together get no more than every device has.
const LOCAL_BYTES: u32 = 16384;

#[derive(Debug, thiserror::Error)]
pub enum CannotSupply {
    #[error("the manifest gives the kernel no entry point")]
    NoEntryPoint,
    #[error("`{kernel}` requires a work group of {required:?}, not {given:?}")]
    WorkGroup {
        kernel: String,
        required: [u32; 3],
        given: [u32; 3],
    },
    #[error("the manifest has program data that is not hexadecimal")]
    BadData,
}

/// The job with all that its runtime supplies.
pub fn supplied(job: &Job, subgroup_size: u32) -> Result<Cow<'_, Job>, CannotSupply> {
    let mut supplied = Cow::Borrowed(job);
    if let Some(program) = &job.runtime.opencl {
        for kernel in &program.kernels {
            supply(supplied.to_mut(), program, kernel, subgroup_size)?;
        }
    }
    if let Some((_, index)) = printf_buffer(job) {
        let job = supplied.to_mut();
        job.resources[index].output = true;
        job.runs
            .iter_mut()
            .for_each(|run| run.contents[index] = Contents::default());
    }
    Ok(supplied)
}

fn printf_buffer(job: &Job) -> Option<(&Printf, usize)> {
    let printf = job.runtime.printf.as_ref()?;
    Some((printf, job.resource_at(printf.place)?))
}

/// Runs `job` through `execute`, with all that its runtime supplies.
pub fn run(job: &Job, subgroup_size: u32, execute: impl FnOnce(&Job) -> Outcome) -> Outcome {
    let job = match supplied(job, subgroup_size) {
        Ok(job) => job,
        Err(cause) => return Outcome::failed(cause),
    };
    let mut outcome = execute(&job);
    hide_addresses(&job, &mut outcome);
    let Some((printf, index)) = printf_buffer(&job) else {
        return outcome;
    };
    for written in &mut outcome.runs {
        let mut buffer = Contents::default().after(
            job.resources[index].size,
            &std::mem::take(&mut written[index]),
        );
        buffer.truncate(printf.buffer_size as usize);
        match printf::decode(&buffer, &printf.strings) {
            Ok(printed) => outcome.printed.push(printed),
            Err(cause) => {
                return Outcome {
                    error: outcome.error.or(Some(cause.to_string())),
                    ..outcome
                };
            }
        }
    }
    outcome
}

/// Each device has addresses of its own, so those that it put among the inputs do not count as written.
fn hide_addresses(job: &Job, outcome: &mut Outcome) {
    let holders = BTreeSet::from_iter(job.addresses.iter().filter_map(|link| link.holder));
    for (run, written) in job.runs.iter().zip(&mut outcome.runs) {
        for &holder in &holders {
            let (contents, size) = (&run.contents[holder], job.resources[holder].size);
            let (before, mut after) = (
                contents.after(size, &[]),
                contents.after(size, &written[holder]),
            );
            for link in job
                .addresses
                .iter()
                .filter(|link| link.holder == Some(holder) && link.offset + 8 <= size)
            {
                after[link.offset..][..8].copy_from_slice(&before[link.offset..][..8]);
            }
            written[holder] = changes(&before, &after);
        }
    }
}

fn constant(job: &Job, id: u32) -> Option<u32> {
    let (_, bytes) = job.constants.iter().find(|(given, _)| *given == id)?;
    Some(u32::from_le_bytes(*bytes.first_chunk()?))
}

/// Sets a constant, unless a case has.
fn default_constant(job: &mut Job, id: Option<u32>, value: u32) {
    let unset = id.filter(|&id| constant(job, id).is_none());
    job.constants
        .extend(unset.map(|id| (id, value.to_le_bytes().to_vec())));
}

/// The work groups along each axis.
fn groups(run: &Run) -> [u32; 3] {
    match &run.work {
        Work::Grid(counts) => *counts,
        Work::Groups(groups) => [0, 1, 2].map(|axis| {
            groups
                .iter()
                .map(|group| group[axis] + 1)
                .max()
                .unwrap_or(1)
        }),
        Work::Draw { .. } => [1; 3],
    }
}

fn supply(
    job: &mut Job,
    program: &OpenCl,
    kernel: &Kernel,
    subgroup_size: u32,
) -> Result<(), CannotSupply> {
    let entry = kernel
        .interface
        .entry_points
        .first()
        .ok_or(CannotSupply::NoEntryPoint)?;
    let local = [0, 1, 2].map(|axis| {
        let given = entry.local_size_ids[axis].and_then(|id| constant(job, id));
        given.unwrap_or(entry.local_size.map_or(1, |size| size[axis]))
    });
    if let Some(required) = kernel
        .required_local_size
        .filter(|required| *required != local)
    {
        return Err(CannotSupply::WorkGroup {
            kernel: kernel.name.clone(),
            required,
            given: local,
        });
    }
    let global = |run: &Run| [0, 1, 2].map(|axis| groups(run)[axis].saturating_mul(local[axis]));
    let dimensions = job
        .runs
        .iter()
        .filter_map(|run| global(run).iter().rposition(|&size| size > 1))
        .max();
    default_constant(
        job,
        program.spec_ids.get("work_dim").copied(),
        dimensions.unwrap_or(0) as u32 + 1,
    );
    let subgroup_size = job.subgroup_size.unwrap_or(subgroup_size);
    default_constant(
        job,
        program.spec_ids.get("subgroup_max_size").copied(),
        subgroup_size,
    );
    let element_sizes = kernel
        .arguments
        .iter()
        .filter_map(|argument| argument.element_size)
        .fold(0, u32::saturating_add);
    let elements = local
        .into_iter()
        .fold(1, u32::saturating_mul)
        .max(LOCAL_ELEMENTS);
    for argument in &kernel.arguments {
        default_constant(
            job,
            argument.spec_id,
            elements.min(LOCAL_BYTES / element_sizes.max(1)).max(1),
        );
    }

    let mut runs = std::mem::take(&mut job.runs);
    for run in &mut runs {
        let sizes = [
            ("enqueued_local_size", local),
            ("global_size", global(run)),
            ("num_workgroups", groups(run)),
        ];
        for (place, size) in sizes
            .iter()
            .filter_map(|(name, size)| Some((program.host_values.get(*name)?, size)))
        {
            put(job, run, *place, size);
        }
        for argument in &kernel.arguments {
            for (name, place) in &argument.host_values {
                put(
                    job,
                    run,
                    *place,
                    &[property(job, argument, name).unwrap_or(0)],
                );
            }
        }
        for data in &program.data {
            let bytes = data.bytes().ok_or(CannotSupply::BadData)?;
            job.resource_at(data.place)
                .into_iter()
                .for_each(|index| run.contents[index] = Contents::of(bytes.clone()));
        }
    }
    job.runs = runs;
    Ok(())
}

/// Writes words to a range of the push constants or of a buffer.
fn put(job: &Job, run: &mut Run, place: Place, words: &[u32]) {
    let bytes = match job.resource_at(place) {
        Some(index) => {
            run.contents[index] =
                Contents::of(run.contents[index].after(job.resources[index].size, &[]));
            &mut run.contents[index].head
        }
        None => &mut run.push,
    };
    let range = bytes
        .iter_mut()
        .skip(place.offset.unwrap_or(0) as usize)
        .take(place.size.unwrap_or(0) as usize);
    range
        .zip(words.iter().flat_map(|word| word.to_le_bytes()))
        .for_each(|(byte, value)| *byte = value);
}

/// What OpenCL calls the format of an image argument, or the runner's sampler.
fn property(job: &Job, argument: &Argument, name: &str) -> Option<u32> {
    let resource = &job.resources[job.resource_at(argument.place)?];
    if name == "sampler_mask" {
        // Normalised, and clamped to the edge.
        return Some(
            0x03 | if resource.sampler.is_linear {
                0x20
            } else {
                0x10
            },
        );
    }
    let format = match resource.kind {
        Kind::TexelBuffer(format) => format,
        _ => resource.picture()?.format,
    };
    let width = format.scalar().size().ilog2();
    Some(match (name, format.scalar()) {
        // CL_R, CL_RG, CL_RGB and CL_RGBA.
        ("channel_order", _) => {
            *[0x10b0, 0x10b2, 0x10b4, 0x10b5].get(format.components() as usize - 1)?
        }
        // From CL_SNORM_INT8, CL_UNORM_INT8, CL_SIGNED_INT8 and CL_UNSIGNED_INT8; CL_HALF_FLOAT and CL_FLOAT.
        (_, Scalar::Snorm(_)) => 0x10d0 + width,
        (_, Scalar::Unorm(_)) => 0x10d2 + width,
        (_, Scalar::Int(_)) => 0x10d7 + width,
        (_, Scalar::Uint(_)) => 0x10da + width,
        _ => 0x10dc + width,
    })
}
