//! Says an OpenCL sampler in Vulkan's terms.

use ash::vk::{self, SamplerAddressMode as Mode};

use crate::dispatch::job::Job;
use crate::manifest::{Addressing, Filter, LiteralSampler};

pub fn create_info(sampler: &LiteralSampler, job: &Job) -> vk::SamplerCreateInfo<'static> {
    let mode = match (sampler.addressing, sampler.normalized) {
        (Addressing::Clamp, _) => Mode::CLAMP_TO_BORDER,
        (Addressing::Repeat, true) => Mode::REPEAT,
        (Addressing::MirroredRepeat, true) => Mode::MIRRORED_REPEAT,
        // OpenCL leaves the rest undefined outside the image.
        _ => Mode::CLAMP_TO_EDGE,
    };
    let filter = if sampler.filter == Filter::Linear {
        vk::Filter::LINEAR
    } else {
        vk::Filter::NEAREST
    };
    let mut read = job
        .resources
        .iter()
        .filter(|resource| !resource.output)
        .filter_map(|resource| resource.picture());
    let border = if read.all(|picture| picture.format.scalar().range().is_some()) {
        vk::BorderColor::INT_TRANSPARENT_BLACK
    } else {
        vk::BorderColor::FLOAT_TRANSPARENT_BLACK
    };
    vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .address_mode_u(mode)
        .address_mode_v(mode)
        .address_mode_w(mode)
        .border_color(border)
        .unnormalized_coordinates(!sampler.normalized)
}
