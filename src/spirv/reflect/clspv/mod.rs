//! Reads the `NonSemantic.ClspvReflection` instructions that clspv leaves in a module.

mod operands;
pub mod types;
mod view;

use std::collections::HashMap;

use rspirv::spirv::{NonsemanticClspvreflectionOp as Reflection, Op};

use self::operands::Operands;
use super::error::{ClspvFault, ReflectError, Unreflectable};
use crate::manifest::*;
use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction};

/// The start of the name of the instruction set; its version follows.
pub const CLSPV_REFLECTION: &str = "NonSemantic.ClspvReflection.";

/// Adds the module's kernels to `interface`, if clspv made it.
pub fn add_kernels(index: &Index, interface: &mut Interface) -> Result<(), ReflectError> {
    let imports = index.module.imports(CLSPV_REFLECTION);
    if imports.is_empty() {
        return Ok(());
    }
    let mut reader = Reader::default();
    for encoded in index.module.instructions() {
        if let Instruction::ExtInst {
            result,
            set,
            instruction,
            operands,
            ..
        } = encoded.decode()
            && imports.contains(&set)
        {
            let op = Reflection::from_u32(instruction)
                .ok_or_else(|| encoded.damage(Unreflectable::NewerClspv(instruction)))?;
            let read = reader.read(op, result, &mut Operands::new(index, operands), interface);
            read.map_err(|fault| encoded.damage(Unreflectable::Clspv(op, fault)))?;
        }
    }
    let Reader {
        mut program,
        functions,
        mut strings,
        ..
    } = reader;
    strings.sort_by_key(|string| string.id);
    program
        .printf
        .iter_mut()
        .for_each(|printf| printf.strings = std::mem::take(&mut strings));
    program
        .kernels
        .iter_mut()
        .for_each(|kernel| kernel.arguments.sort_by_key(|argument| argument.ordinal));
    view::complete(index, &mut program, &functions, interface)?;
    interface.opencl = Some(program);
    Ok(())
}

#[derive(Default)]
struct Reader {
    program: OpenCl,
    /// The function of each kernel.
    functions: Vec<Id>,
    /// The position of each kernel, by the id of its declaration.
    kernels: HashMap<Id, usize>,
    /// Argument names and type names, by the id of their declaration.
    infos: HashMap<Id, (String, Option<String>)>,
    strings: Vec<PrintfString>,
}

impl Reader {
    fn read(
        &mut self,
        op: Reflection,
        result: Id,
        operands: &mut Operands,
        module: &Interface,
    ) -> Result<(), ClspvFault> {
        use ArgumentKind as Kind;
        use Reflection as R;
        match op {
            R::Kernel => self.declare_kernel(result, operands, module),
            R::ArgumentInfo => {
                let info = (operands.string()?, operands.optional(Operands::string)?);
                self.infos.insert(result, info);
                Ok(())
            }
            R::ArgumentStorageBuffer => self.argument(operands, Kind::StorageBuffer, true, false),
            R::ArgumentUniform => self.argument(operands, Kind::Uniform, true, false),
            R::ArgumentPodStorageBuffer => {
                self.argument(operands, Kind::PodStorageBuffer, true, true)
            }
            R::ArgumentPodUniform => self.argument(operands, Kind::PodUniform, true, true),
            R::ArgumentPodPushConstant => {
                self.argument(operands, Kind::PodPushConstant, false, true)
            }
            R::ArgumentSampledImage => self.argument(operands, Kind::SampledImage, true, false),
            R::ArgumentStorageImage => self.argument(operands, Kind::StorageImage, true, false),
            R::ArgumentSampler => self.argument(operands, Kind::Sampler, true, false),
            R::ArgumentWorkgroup => self.argument(operands, Kind::Workgroup, false, false),
            R::ArgumentPointerPushConstant => {
                self.argument(operands, Kind::PointerPushConstant, false, true)
            }
            R::ArgumentPointerUniform => self.argument(operands, Kind::PointerUniform, true, true),
            R::ArgumentStorageTexelBuffer => {
                self.argument(operands, Kind::StorageTexelBuffer, true, false)
            }
            R::ArgumentUniformTexelBuffer => {
                self.argument(operands, Kind::UniformTexelBuffer, true, false)
            }
            R::ImageArgumentInfoChannelOrderPushConstant => {
                self.property(operands, "channel_order", false)
            }
            R::ImageArgumentInfoChannelOrderUniform => {
                self.property(operands, "channel_order", true)
            }
            R::ImageArgumentInfoChannelDataTypePushConstant => {
                self.property(operands, "channel_data_type", false)
            }
            R::ImageArgumentInfoChannelDataTypeUniform => {
                self.property(operands, "channel_data_type", true)
            }
            R::NormalizedSamplerMaskPushConstant => self.property(operands, "sampler_mask", false),
            R::PropertyRequiredWorkgroupSize => {
                let kernel = self.kernel(operands)?;
                kernel.required_local_size =
                    Some([operands.number()?, operands.number()?, operands.number()?]);
                Ok(())
            }
            R::SpecConstantWorkgroupSize => {
                self.spec_ids(operands, &["local_size_x", "local_size_y", "local_size_z"])
            }
            R::SpecConstantGlobalOffset => self.spec_ids(
                operands,
                &["global_offset_x", "global_offset_y", "global_offset_z"],
            ),
            R::SpecConstantWorkDim => self.spec_ids(operands, &["work_dim"]),
            R::SpecConstantSubgroupMaxSize => self.spec_ids(operands, &["subgroup_max_size"]),
            R::PushConstantGlobalOffset => self.host_value(operands, "global_offset"),
            R::PushConstantEnqueuedLocalSize => self.host_value(operands, "enqueued_local_size"),
            R::PushConstantGlobalSize => self.host_value(operands, "global_size"),
            R::PushConstantRegionOffset => self.host_value(operands, "region_offset"),
            R::PushConstantNumWorkgroups => self.host_value(operands, "num_workgroups"),
            R::PushConstantRegionGroupOffset => self.host_value(operands, "region_group_offset"),
            R::ConstantDataStorageBuffer | R::ConstantDataUniform => {
                self.data(operands, false, true)
            }
            R::ConstantDataPointerPushConstant => self.data(operands, false, false),
            R::ProgramScopeVariablesStorageBuffer => self.data(operands, true, true),
            R::ProgramScopeVariablePointerPushConstant => self.data(operands, true, false),
            R::ProgramScopeVariablePointerRelocation => {
                let [object_offset, pointer_offset, pointer_size] =
                    [operands.number()?, operands.number()?, operands.number()?];
                self.program.relocations.push(Relocation {
                    object_offset,
                    pointer_offset,
                    pointer_size,
                });
                Ok(())
            }
            R::LiteralSampler => {
                let (slot, mask) = ((operands.number()?, operands.number()?), operands.number()?);
                let sampler = LiteralSampler::decode(slot, mask);
                let sampler = sampler.ok_or(ClspvFault::SamplerMask(mask))?;
                self.program.literal_samplers.push(sampler);
                Ok(())
            }
            R::PrintfInfo => self.printf_string(operands),
            R::PrintfBufferStorageBuffer => self.printf_buffer(operands, true),
            R::PrintfBufferPointerPushConstant => self.printf_buffer(operands, false),
            // The variable's type says as much.
            R::WorkgroupVariableSize => Ok(()),
        }
    }

    fn declare_kernel(
        &mut self,
        result: Id,
        operands: &mut Operands,
        module: &Interface,
    ) -> Result<(), ClspvFault> {
        let function = operands.defined_as(Op::Function)?;
        let name = operands.string()?;
        if module.entry_points.iter().all(|entry| entry.name != name) {
            return Err(ClspvFault::NoEntryPoint(name));
        }
        if self
            .program
            .kernels
            .iter()
            .any(|kernel| kernel.name == name)
        {
            return Err(ClspvFault::RepeatedKernel(name));
        }
        // The count of arguments, and the flags.
        (0..2).try_for_each(|_| operands.optional(Operands::number).map(drop))?;
        let attributes = operands
            .optional(Operands::string)?
            .unwrap_or_default()
            .trim()
            .to_owned();
        self.kernels.insert(result, self.functions.len());
        self.functions.push(function);
        let interface = Interface::default();
        self.program.kernels.push(Kernel {
            name,
            arguments: Vec::new(),
            required_local_size: None,
            attributes,
            interface,
        });
        Ok(())
    }

    fn kernel(&mut self, operands: &mut Operands) -> Result<&mut Kernel, ClspvFault> {
        let id = operands.id()?;
        let position = self.kernels.get(&id).ok_or(ClspvFault::NoKernel(id))?;
        Ok(&mut self.program.kernels[*position])
    }

    fn argument(
        &mut self,
        operands: &mut Operands,
        kind: ArgumentKind,
        slot: bool,
        range: bool,
    ) -> Result<(), ClspvFault> {
        let mut owner = operands.clone();
        let (_, ordinal, place) = (
            operands.id()?,
            operands.number()?,
            operands.place(slot, range)?,
        );
        let mut of_local = || {
            (kind == ArgumentKind::Workgroup)
                .then(|| operands.number())
                .transpose()
        };
        let (spec_id, element_size) = (of_local()?, of_local()?);
        let (name, type_name) = match operands.optional(Operands::id)? {
            None => Default::default(),
            Some(id) => self
                .infos
                .get(&id)
                .cloned()
                .ok_or(ClspvFault::NoArgumentInfo(id))?,
        };
        let name = if name.is_empty() {
            format!("arg{ordinal}")
        } else {
            name
        };
        let kernel = self.kernel(&mut owner)?;
        if kernel
            .arguments
            .iter()
            .any(|other| other.ordinal == ordinal || other.name == name)
        {
            return Err(ClspvFault::RepeatedArgument {
                ordinal,
                name,
                kernel: kernel.name.clone(),
            });
        }
        let host_values = Default::default();
        kernel.arguments.push(Argument {
            ordinal,
            name,
            kind,
            type_name,
            place,
            spec_id,
            element_size,
            host_values,
        });
        Ok(())
    }

    fn property(
        &mut self,
        operands: &mut Operands,
        name: &str,
        in_buffer: bool,
    ) -> Result<(), ClspvFault> {
        let (kernel, ordinal) = (self.kernel(operands)?, operands.number()?);
        let place = operands.place(in_buffer, true)?;
        // An image that is only asked for its format may have no declaration.
        if let Some(argument) = kernel
            .arguments
            .iter_mut()
            .find(|argument| argument.ordinal == ordinal)
        {
            argument.host_values.insert(name.to_owned(), place);
        }
        Ok(())
    }

    fn spec_ids(&mut self, operands: &mut Operands, names: &[&str]) -> Result<(), ClspvFault> {
        for name in names {
            self.program
                .spec_ids
                .insert(name.to_string(), operands.number()?);
        }
        Ok(())
    }

    fn host_value(&mut self, operands: &mut Operands, name: &str) -> Result<(), ClspvFault> {
        self.program
            .host_values
            .insert(name.to_owned(), operands.place(false, true)?);
        Ok(())
    }

    fn data(
        &mut self,
        operands: &mut Operands,
        writable: bool,
        bound: bool,
    ) -> Result<(), ClspvFault> {
        let data = ProgramData {
            writable,
            place: operands.place(bound, !bound)?,
            hex: operands.string()?,
        };
        data.bytes().ok_or(ClspvFault::NotHexadecimal)?;
        self.program.data.push(data);
        Ok(())
    }

    fn printf_string(&mut self, operands: &mut Operands) -> Result<(), ClspvFault> {
        let (id, text) = (operands.number()?, operands.string()?);
        if self.strings.iter().any(|string| string.id == id) {
            return Err(ClspvFault::RepeatedPrintfId(id));
        }
        let sizes = std::iter::from_fn(|| operands.optional(Operands::number).transpose());
        self.strings.push(PrintfString {
            id,
            text,
            argument_sizes: sizes.collect::<Result<_, _>>()?,
        });
        Ok(())
    }

    fn printf_buffer(&mut self, operands: &mut Operands, bound: bool) -> Result<(), ClspvFault> {
        let (place, buffer_size) = (operands.place(bound, !bound)?, operands.number()?);
        if buffer_size < 4 {
            return Err(ClspvFault::PrintfBufferTooSmall(buffer_size));
        }
        self.program.printf = Some(Printf {
            place,
            buffer_size,
            strings: Vec::new(),
        });
        Ok(())
    }
}
