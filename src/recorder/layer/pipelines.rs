//! Shader modules and compute pipelines.

use std::collections::BTreeSet;
use std::ffi::CStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use ash::vk;
use rustc_hash::FxHashMap;

use super::raw::{find, slice};
use super::traits::Traits;
use crate::recorder::spool::{Miss, Setup, Span};
use crate::spirv::analysis::ResourceUsage;
use crate::spirv::binary::Module;
use crate::spirv::ir::Index;
use crate::spirv::reflect::reflect;

/// The flags of a pipeline that takes its descriptors from a buffer, or from a heap.
const WITHOUT_SETS: u64 = 1 << 29 | 1 << 36;

/// How a module uses one binding.
pub struct Use {
    pub slot: (u32, u32),
    /// 0 for an array whose length is open, or up to a specialisation constant.
    pub count: u32,
    pub reads: bool,
    pub writes: bool,
}

pub struct Interface {
    pub uses: Vec<Use>,
    pub follows_addresses: bool,
    /// If so, some of the uses may be another entry point's.
    pub has_several_entries: bool,
}

pub struct Code {
    pub module: Module,
    /// Worked out for the first dispatch.
    interface: OnceLock<Option<Interface>>,
    pub in_spool: OnceLock<Span>,
}

pub struct Pipeline {
    pub code: Arc<Code>,
    pub setup: Setup,
    /// The same for two pipelines that are alike.
    pub key: u64,
}

#[derive(Default)]
pub struct Pipelines {
    pub modules: FxHashMap<vk::ShaderModule, Arc<Code>>,
    pub made: FxHashMap<vk::Pipeline, Result<Arc<Pipeline>, Miss>>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Code {
    pub unsafe fn of(info: &vk::ShaderModuleCreateInfo) -> Option<Arc<Self>> {
        let module = Module::from_bytes(slice(
            info.p_code.cast(),
            u32::try_from(info.code_size).ok()?,
        ))
        .ok()?;
        Some(Arc::new(Self {
            module,
            interface: OnceLock::new(),
            in_spool: OnceLock::new(),
        }))
    }

    pub fn interface(&self) -> Option<&Interface> {
        let work_out = || {
            let index = Index::new(&self.module);
            let reflected = reflect(&index).ok()?;
            let usage = ResourceUsage::of(&self.module);
            let mut named = BTreeSet::new();
            for encoded in self.module.code() {
                index.each_reference(encoded, |id| named.extend(index.slot(id)));
            }
            let uses = reflected
                .bindings
                .iter()
                .filter(|binding| named.contains(&binding.slot()))
                .map(|binding| Use {
                    slot: binding.slot(),
                    count: if reflected.spec_constants.is_empty() {
                        binding.count
                    } else {
                        0
                    },
                    reads: usage.reads(binding.slot()),
                    writes: binding.is_writable(),
                });
            Some(Interface {
                uses: uses.collect(),
                follows_addresses: usage.follows_addresses,
                has_several_entries: reflected.entry_points.len() > 1,
            })
        };
        self.interface.get_or_init(work_out).as_ref()
    }
}

impl Pipelines {
    pub unsafe fn add(
        &mut self,
        infos: &[vk::ComputePipelineCreateInfo],
        handles: &[vk::Pipeline],
        traits: &Traits,
    ) {
        for (info, &handle) in infos.iter().zip(handles) {
            self.made.insert(handle, self.pipeline(info, traits));
        }
    }

    unsafe fn pipeline(
        &self,
        info: &vk::ComputePipelineCreateInfo,
        traits: &Traits,
    ) -> Result<Arc<Pipeline>, Miss> {
        let stage = &info.stage;
        let flags = find::<vk::PipelineCreateFlags2CreateInfoKHR>(info.p_next)
            .map_or(info.flags.as_raw().into(), |newer| newer.flags.as_raw());
        if flags & WITHOUT_SETS != 0 {
            return Err(Miss::DescriptorBuffer);
        }
        let code = self
            .modules
            .get(&stage.module)
            .cloned()
            .or_else(|| Code::of(find(stage.p_next)?))
            .ok_or(Miss::NoModule)?;
        let mut setup = Setup {
            entry: CStr::from_ptr(stage.p_name).to_string_lossy().into_owned(),
            constants: Default::default(),
            subgroup_size: find::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>(
                stage.p_next,
            )
            .map(|size| size.required_subgroup_size)
            .or(traits.subgroup_size),
            robustness: traits.robustness,
        };
        if let Some(constants) = stage.p_specialization_info.as_ref() {
            let data = slice(constants.p_data.cast::<u8>(), constants.data_size as u32);
            let entries = slice(constants.p_map_entries, constants.map_entry_count).iter();
            setup.constants.extend(entries.filter_map(|entry| {
                Some((
                    entry.constant_id,
                    data.get(entry.offset as usize..)?
                        .get(..entry.size)?
                        .to_vec(),
                ))
            }));
        }
        if let Some(own) =
            find::<vk::PipelineRobustnessCreateInfoEXT>(stage.p_next).or_else(|| find(info.p_next))
        {
            // For both, 0 is the device's default, and 1 turns it off.
            let is_on = |behaviour: i32, default: bool| {
                if behaviour == 0 {
                    default
                } else {
                    behaviour > 1
                }
            };
            setup.robustness.buffers =
                is_on(own.storage_buffers.as_raw(), traits.robustness.buffers);
            setup.robustness.images = is_on(own.images.as_raw(), traits.robustness.images);
        }
        Ok(Arc::new(Pipeline {
            key: hash((code.module.words(), &setup)),
            code,
            setup,
        }))
    }
}
