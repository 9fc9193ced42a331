//! Reads the `NonSemantic.ClspvReflection` instructions that clspv leaves in a module.

mod view;

use std::collections::{HashMap, HashSet};

use rspirv::spirv::{NonsemanticClspvreflectionOp as Reflection, Op};

use super::{Index, Instruction, Module, ParseError};
use crate::manifest::*;

const IMPORT_PREFIX: &str = "NonSemantic.ClspvReflection.";

/// `module` without the reflection, and without the extension for it unless something else needs that.
pub fn without_clspv_reflection(module: Module) -> Module {
    let own = module.imports(IMPORT_PREFIX);
    let only = !own.is_empty() && module.imports("NonSemantic.") == own;
    let calls = module.instructions().filter(|at| at.is(Op::ExtInst) && own.contains(&at.word(2)));
    let gone: HashSet<u32> = calls.map(|at| at.word(1)).chain(own.iter().copied()).collect();
    module.filtered(|at| match at.op() {
        Some(Op::Extension) => !only || at.string(0) != "SPV_KHR_non_semantic_info",
        Some(Op::ExtInstImport | Op::Name) => !gone.contains(&at.word(0)),
        Some(Op::ExtInst) => !gone.contains(&at.word(1)),
        _ => true,
    })
}

/// Adds the module's kernels to `interface`, if clspv made it.
pub(super) fn add_kernels(index: &Index, interface: &mut Interface) -> Result<(), ParseError> {
    let imports = index.module.imports(IMPORT_PREFIX);
    if imports.is_empty() {
        return Ok(());
    }
    let mut reader = Reader::default();
    for at in index.all(Op::ExtInst).filter(|at| imports.contains(&at.word(2))) {
        reader.read(&mut Operands { index, at, next: 4 }, interface)?;
    }
    let Reader { mut program, functions, mut strings, .. } = reader;
    strings.sort_by_key(|string| string.id);
    program.printf.iter_mut().for_each(|printf| printf.strings = std::mem::take(&mut strings));
    program.kernels.iter_mut().for_each(|kernel| kernel.arguments.sort_by_key(|argument| argument.ordinal));
    view::complete(index, &mut program, &functions, interface)?;
    interface.opencl = Some(program);
    Ok(())
}

/// The operands of one reflection instruction, from first to last.
struct Operands<'a> {
    index: &'a Index<'a>,
    at: Instruction<'a>,
    next: usize,
}

impl<'a> Operands<'a> {
    fn error(&self, cause: impl std::fmt::Display) -> ParseError {
        let name = Reflection::from_u32(self.at.word(3)).map(|op| format!("{op:?}")).unwrap_or_default();
        ParseError { offset: self.at.offset, cause: format!("clspv's {name} {cause}") }
    }

    fn has_more(&self) -> bool {
        self.next < self.at.operands.len()
    }

    fn id(&mut self) -> Result<u32, ParseError> {
        let id = self.at.operands.get(self.next).copied();
        self.next += 1;
        id.ok_or_else(|| self.error("ends before its operands do"))
    }

    fn defined_as(&mut self, op: Op) -> Result<&'a Instruction<'a>, ParseError> {
        let id = self.id()?;
        self.index
            .defined_as(id, op)
            .ok_or_else(|| self.error(format!("takes an Op{op:?}, which %{id} is not")))
    }

    fn number(&mut self) -> Result<u32, ParseError> {
        Ok(self.defined_as(Op::Constant)?.word(2))
    }

    fn string(&mut self) -> Result<String, ParseError> {
        Ok(self.defined_as(Op::String)?.string(1))
    }

    fn optional<T>(&mut self, read: fn(&mut Self) -> Result<T, ParseError>) -> Result<Option<T>, ParseError> {
        self.has_more().then(|| read(self)).transpose()
    }

    /// Reads a set and a binding if `slot`, and then an offset and a size if `range`.
    fn place(&mut self, slot: bool, range: bool) -> Result<Place, ParseError> {
        let mut number = |wanted: bool| wanted.then(|| self.number()).transpose();
        let place = Place {
            set: number(slot)?,
            binding: number(slot)?,
            offset: number(range)?,
            size: number(range)?,
        };
        match place.offset.unwrap_or(0).checked_add(place.size.unwrap_or(0)) {
            Some(_) => Ok(place),
            None => Err(self.error("has a range that ends past 4 GiB")),
        }
    }
}

#[derive(Default)]
struct Reader {
    program: OpenCl,
    /// The function of each kernel.
    functions: Vec<u32>,
    /// The position of each kernel, by the id of its declaration.
    kernels: HashMap<u32, usize>,
    /// Argument names and type names, by the id of their declaration.
    infos: HashMap<u32, (String, Option<String>)>,
    strings: Vec<PrintfString>,
}

impl Reader {
    fn read(&mut self, operands: &mut Operands, module: &Interface) -> Result<(), ParseError> {
        use ArgumentKind as Kind;
        use Reflection as R;
        // A later version's instruction may ask something of the host that would then go undone.
        let number = operands.at.word(3);
        let unknown = || {
            operands.error(format!("reflection has the instruction {number}, which is newer than spvkiln"))
        };
        match Reflection::from_u32(number).ok_or_else(unknown)? {
            R::Kernel => self.declare_kernel(operands, module),
            R::ArgumentInfo => {
                let info = (operands.string()?, operands.optional(Operands::string)?);
                self.infos.insert(operands.at.word(1), info);
                Ok(())
            }
            R::ArgumentStorageBuffer => self.argument(operands, Kind::StorageBuffer, true, false),
            R::ArgumentUniform => self.argument(operands, Kind::Uniform, true, false),
            R::ArgumentPodStorageBuffer => self.argument(operands, Kind::PodStorageBuffer, true, true),
            R::ArgumentPodUniform => self.argument(operands, Kind::PodUniform, true, true),
            R::ArgumentPodPushConstant => self.argument(operands, Kind::PodPushConstant, false, true),
            R::ArgumentSampledImage => self.argument(operands, Kind::SampledImage, true, false),
            R::ArgumentStorageImage => self.argument(operands, Kind::StorageImage, true, false),
            R::ArgumentSampler => self.argument(operands, Kind::Sampler, true, false),
            R::ArgumentWorkgroup => self.argument(operands, Kind::Workgroup, false, false),
            R::ArgumentPointerPushConstant => self.argument(operands, Kind::PointerPushConstant, false, true),
            R::ArgumentPointerUniform => self.argument(operands, Kind::PointerUniform, true, true),
            R::ArgumentStorageTexelBuffer => self.argument(operands, Kind::StorageTexelBuffer, true, false),
            R::ArgumentUniformTexelBuffer => self.argument(operands, Kind::UniformTexelBuffer, true, false),
            R::ImageArgumentInfoChannelOrderPushConstant => self.property(operands, "channel_order", false),
            R::ImageArgumentInfoChannelOrderUniform => self.property(operands, "channel_order", true),
            R::ImageArgumentInfoChannelDataTypePushConstant => {
                self.property(operands, "channel_data_type", false)
            }
            R::ImageArgumentInfoChannelDataTypeUniform => self.property(operands, "channel_data_type", true),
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
            R::SpecConstantGlobalOffset => {
                self.spec_ids(operands, &["global_offset_x", "global_offset_y", "global_offset_z"])
            }
            R::SpecConstantWorkDim => self.spec_ids(operands, &["work_dim"]),
            R::SpecConstantSubgroupMaxSize => self.spec_ids(operands, &["subgroup_max_size"]),
            R::PushConstantGlobalOffset => self.host_value(operands, "global_offset"),
            R::PushConstantEnqueuedLocalSize => self.host_value(operands, "enqueued_local_size"),
            R::PushConstantGlobalSize => self.host_value(operands, "global_size"),
            R::PushConstantRegionOffset => self.host_value(operands, "region_offset"),
            R::PushConstantNumWorkgroups => self.host_value(operands, "num_workgroups"),
            R::PushConstantRegionGroupOffset => self.host_value(operands, "region_group_offset"),
            R::ConstantDataStorageBuffer | R::ConstantDataUniform => self.data(operands, false, true),
            R::ConstantDataPointerPushConstant => self.data(operands, false, false),
            R::ProgramScopeVariablesStorageBuffer => self.data(operands, true, true),
            R::ProgramScopeVariablePointerPushConstant => self.data(operands, true, false),
            R::ProgramScopeVariablePointerRelocation => {
                let [object_offset, pointer_offset, pointer_size] =
                    [operands.number()?, operands.number()?, operands.number()?];
                self.program.relocations.push(Relocation { object_offset, pointer_offset, pointer_size });
                Ok(())
            }
            R::LiteralSampler => {
                let (slot, mask) = ((operands.number()?, operands.number()?), operands.number()?);
                let sampler = LiteralSampler::decode(slot, mask);
                let sampler = sampler.ok_or_else(|| {
                    operands.error(format!("has the mask {mask:#x}, which is no sampler's"))
                })?;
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

    fn declare_kernel(&mut self, operands: &mut Operands, module: &Interface) -> Result<(), ParseError> {
        let (function, name) = (operands.defined_as(Op::Function)?.word(1), operands.string()?);
        if module.entry_points.iter().all(|entry| entry.name != name) {
            return Err(operands.error(format!("names `{name}`, which is not an entry point")));
        }
        if self.program.kernels.iter().any(|kernel| kernel.name == name) {
            return Err(operands.error(format!("declares `{name}` twice")));
        }
        // The count of arguments, and the flags.
        (0..2).try_for_each(|_| operands.optional(Operands::number).map(drop))?;
        let attributes = operands.optional(Operands::string)?.unwrap_or_default().trim().to_owned();
        self.kernels.insert(operands.at.word(1), self.functions.len());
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

    fn kernel(&mut self, operands: &mut Operands) -> Result<&mut Kernel, ParseError> {
        let id = operands.id()?;
        let position = self
            .kernels
            .get(&id)
            .ok_or_else(|| operands.error(format!("takes a Kernel, which %{id} is not")))?;
        Ok(&mut self.program.kernels[*position])
    }

    fn argument(
        &mut self,
        operands: &mut Operands,
        kind: ArgumentKind,
        slot: bool,
        range: bool,
    ) -> Result<(), ParseError> {
        let mut owner = Operands { ..*operands };
        let (_, ordinal, place) = (operands.id()?, operands.number()?, operands.place(slot, range)?);
        let mut of_local = || (kind == ArgumentKind::Workgroup).then(|| operands.number()).transpose();
        let (spec_id, element_size) = (of_local()?, of_local()?);
        let (name, type_name) = match operands.optional(Operands::id)? {
            None => Default::default(),
            Some(id) => {
                let missing = || operands.error(format!("takes an ArgumentInfo, which %{id} is not"));
                self.infos.get(&id).cloned().ok_or_else(missing)?
            }
        };
        let name = if name.is_empty() { format!("arg{ordinal}") } else { name };
        let kernel = self.kernel(&mut owner)?;
        if kernel.arguments.iter().any(|other| other.ordinal == ordinal || other.name == name) {
            return Err(
                operands.error(format!("repeats the argument {ordinal}, `{name}`, of `{}`", kernel.name))
            );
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

    fn property(&mut self, operands: &mut Operands, name: &str, in_buffer: bool) -> Result<(), ParseError> {
        let (kernel, ordinal) = (self.kernel(operands)?, operands.number()?);
        let place = operands.place(in_buffer, true)?;
        // An image that is only asked for its format may have no declaration.
        if let Some(argument) = kernel.arguments.iter_mut().find(|argument| argument.ordinal == ordinal) {
            argument.host_values.insert(name.to_owned(), place);
        }
        Ok(())
    }

    fn spec_ids(&mut self, operands: &mut Operands, names: &[&str]) -> Result<(), ParseError> {
        for name in names {
            self.program.spec_ids.insert(name.to_string(), operands.number()?);
        }
        Ok(())
    }

    fn host_value(&mut self, operands: &mut Operands, name: &str) -> Result<(), ParseError> {
        self.program.host_values.insert(name.to_owned(), operands.place(false, true)?);
        Ok(())
    }

    fn data(&mut self, operands: &mut Operands, writable: bool, bound: bool) -> Result<(), ParseError> {
        let data = ProgramData { writable, place: operands.place(bound, !bound)?, hex: operands.string()? };
        data.bytes().ok_or_else(|| operands.error("has data that is not pairs of hexadecimal digits"))?;
        self.program.data.push(data);
        Ok(())
    }

    fn printf_string(&mut self, operands: &mut Operands) -> Result<(), ParseError> {
        let (id, text) = (operands.number()?, operands.string()?);
        if self.strings.iter().any(|string| string.id == id) {
            return Err(operands.error(format!("repeats the id {id}")));
        }
        let sizes = std::iter::from_fn(|| operands.optional(Operands::number).transpose());
        self.strings.push(PrintfString { id, text, argument_sizes: sizes.collect::<Result<_, _>>()? });
        Ok(())
    }

    fn printf_buffer(&mut self, operands: &mut Operands, bound: bool) -> Result<(), ParseError> {
        let (place, buffer_size) = (operands.place(bound, !bound)?, operands.number()?);
        if buffer_size < 4 {
            return Err(operands.error(format!("has {buffer_size} bytes, too few for its counter")));
        }
        self.program.printf = Some(Printf { place, buffer_size, strings: Vec::new() });
        Ok(())
    }
}
