//! Says a job's sampler in Vulkan's terms.

use ash::vk::{self, SamplerAddressMode as Mode};

use crate::dispatch::data::Format;
use crate::dispatch::job::{Job, Kind, Resource};
use crate::manifest::Addressing;

/// `resource` is a sampler, or an image that comes with one.
pub fn create_info(resource: &Resource, job: &Job) -> vk::SamplerCreateInfo<'static> {
    let sampler = resource.sampler;
    let mode = match (sampler.addressing, sampler.is_normalised) {
        (Addressing::Clamp, _) => Mode::CLAMP_TO_BORDER,
        (Addressing::Repeat, true) => Mode::REPEAT,
        (Addressing::MirroredRepeat, true) => Mode::MIRRORED_REPEAT,
        // OpenCL leaves the rest undefined outside the image.
        _ => Mode::CLAMP_TO_EDGE,
    };
    let own = resource.picture();
    let mut sampled = job
        .resources
        .iter()
        .filter(|other| !other.output && (own.is_none() || std::ptr::eq(*other, resource)))
        .filter_map(Resource::picture);
    let has_integers = sampled.all(|picture| picture.format.scalar().range().is_some());
    let filter = if sampler.is_linear && !has_integers {
        vk::Filter::LINEAR
    } else {
        vk::Filter::NEAREST
    };
    let border = if has_integers {
        vk::BorderColor::INT_TRANSPARENT_BLACK
    } else {
        vk::BorderColor::FLOAT_TRANSPARENT_BLACK
    };
    let compares = own.is_some_and(|picture| picture.format == Format::DEPTH)
        || resource.kind == Kind::Sampler { compares: true };
    vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .address_mode_u(mode)
        .address_mode_v(mode)
        .address_mode_w(mode)
        .border_color(border)
        .unnormalized_coordinates(!sampler.is_normalised)
        .compare_enable(compares)
        .compare_op(vk::CompareOp::LESS)
}
