//! Joins the sections into a module, and holds that against the device profile.

use rspirv::spirv::{
    AddressingModel, BuiltIn, Decoration, ExecutionMode, ExecutionModel, MAGIC_NUMBER, MemoryModel, Op,
    StorageClass,
};

use super::Checked;
use super::code::{Claim, Code, FIRST_BLOCK, MAIN, MAIN_TYPE, Section, VOID};
use crate::spirv::{Index, Module, declare_missing, encode, encode_string, needs, reflect};
use crate::target::{Stage, Version};

/// From SPIR-V's "Universal Limits"; the ids leave room for those that `finish` adds.
const MOST_IDS: usize = 4_194_303 - 8;
/// The entry point lists the variables, in one instruction of at most 65,535 words.
const MOST_VARIABLES: usize = 65_000;

impl Code {
    /// Checks what the current call has added. The profile is asked once for each kind of call.
    pub fn check_call(&mut self) -> Checked<()> {
        if self.ids.len() > MOST_IDS {
            return Err(format!("the module has more than the {MOST_IDS} ids that SPIR-V allows"));
        }
        if self.target.profile.is_some() && !self.allowed.contains(&self.trace) {
            let (trace, ids) = (self.trace.clone(), self.ids.len());
            let mark = self.mark();
            let fits = self.assemble().and_then(|module| self.check_profile(&module));
            // Nobody has seen the ids that assembling took, and a profile must not change the bytes.
            self.undo(&mark);
            self.ids.truncate(ids);
            fits?;
            self.allowed.insert(trace);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Checked<Module> {
        let module = self.assemble()?;
        self.check_profile(&module)?;
        Ok(module)
    }

    fn check_profile(&self, module: &Module) -> Checked<()> {
        let Some(profile) = &self.target.profile else { return Ok(()) };
        let index = Index::new(module);
        let mut misfits = profile.unmet_needs(&needs(&index, self.target.env), self.stage);
        misfits.extend(profile.exceeded_limits(&reflect(&index).map_err(|error| error.cause)?));
        let lacking: Vec<String> = misfits.iter().map(ToString::to_string).collect();
        match lacking.is_empty() {
            true => Ok(()),
            false => {
                Err(format!("needs {}, which the profile {} lacks", lacking.join(" and "), profile.name))
            }
        }
    }

    /// The `WorkgroupSize` constant, if an axis is specialised. Unlike `LocalSizeId`, it needs no feature.
    fn declare_workgroup_size(&mut self) -> Checked<()> {
        let specialized = [0, 1, 2]
            .map(|axis| self.claims.iter().find(|(claim, _)| *claim == Claim::Axis(axis)).map(|(_, id)| *id));
        if specialized.iter().any(Option::is_some) {
            let mut sizes = Vec::new();
            for (constant, size) in specialized.into_iter().zip(self.local_size) {
                sizes.push(constant.map_or_else(|| self.word(size), Ok)?);
            }
            let ty = self.type_id(super::Type::U32.vector(3))?;
            let id = self.result(Section::Globals, Op::SpecConstantComposite, ty, &sizes);
            self.decorate(id, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        }
        Ok(())
    }

    fn assemble(&mut self) -> Checked<Module> {
        self.declare_workgroup_size()?;
        let version = self.target.env.spirv();
        let globals = &self.sections[Section::Globals as usize];
        let vulkan_model = globals.iter().any(|at| at.op == Op::TypeCooperativeMatrixKHR);
        let variables: Vec<_> = globals.iter().filter(|at| at.op == Op::Variable).collect();
        if variables.len() > MOST_VARIABLES {
            return Err(format!("the module has more than {MOST_VARIABLES} variables"));
        }
        let of_stage = [StorageClass::Input as u32, StorageClass::Output as u32];
        let listed =
            variables.iter().filter(|at| version >= Version(1, 4) || of_stage.contains(&at.operands[2]));
        let interface: Vec<u32> = listed.map(|at| at.operands[1]).collect();
        let section = |section: Section| -> Vec<u32> {
            let encoded = self.sections[section as usize].iter().flat_map(|at| {
                encode(at.op, at.under_vulkan_model.as_ref().filter(|_| vulkan_model).unwrap_or(&at.operands))
            });
            encoded.collect()
        };
        let mode = |mode: ExecutionMode, parameters: &[u32]| {
            encode(Op::ExecutionMode, &[&[MAIN, mode as u32], parameters].concat())
        };
        let (model, modes) = match self.stage {
            Stage::Vertex => (ExecutionModel::Vertex, Vec::new()),
            Stage::Fragment => (ExecutionModel::Fragment, mode(ExecutionMode::OriginUpperLeft, &[])),
            _ => (ExecutionModel::GLCompute, mode(ExecutionMode::LocalSize, &self.local_size)),
        };
        let memory_model = if vulkan_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        let version_word = u32::from_be_bytes([0, version.0, version.1, 0]);
        let words = [
            vec![MAGIC_NUMBER, version_word, 0, self.ids.len() as u32, 0],
            section(Section::Imports),
            encode(Op::MemoryModel, &[AddressingModel::Logical as u32, memory_model as u32]),
            encode(Op::EntryPoint, &[vec![model as u32, MAIN], encode_string("main"), interface].concat()),
            modes,
            section(Section::Names),
            section(Section::Decorations),
            encode(Op::TypeVoid, &[VOID]),
            encode(Op::TypeFunction, &[MAIN_TYPE, VOID]),
            section(Section::Globals),
            encode(Op::Function, &[VOID, MAIN, 0, MAIN_TYPE]),
            encode(Op::Label, &[FIRST_BLOCK]),
            section(Section::Prologue),
            section(Section::Body),
            encode(Op::Return, &[]),
            encode(Op::FunctionEnd, &[]),
        ];
        let mut module = Module::from_words(words.concat()).map_err(|error| error.to_string())?;
        declare_missing(&mut module);
        Ok(module)
    }
}
