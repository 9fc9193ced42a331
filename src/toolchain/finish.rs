//! Optimises and validates a module, with the tools that can read it.

use std::time::Duration;

use rspirv::spirv::Op;
use serde::{Deserialize, Serialize};

use super::allowances::Allowances;
use super::error::{BrokenTool, FinishError, Verdict};
use super::program::External;
use super::{guards, heap, passes, spirv_tools};
use crate::manifest::{Fallback, Needs};
use crate::spirv::binary::Module;
use crate::spirv::ir::Index;
use crate::spirv::needs::{BlockLayout, add_feature, needs};
use crate::spirv::optimiser;
use crate::spirv::passes::strip;
use crate::target::{DebugInfo, Optimization, TargetEnv};

/// How often one job can run external programs: to learn whether the validator reads the module, to optimise,
/// and to validate two modules under each layout.
pub const MOST_TOOL_RUNS: u32 = 2 + 2 * BlockLayout::ALL.len() as u32;

/// How to finish a module.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finish {
    pub target: TargetEnv,
    pub optimization: Optimization,
    pub debug: DebugInfo,
    /// For a device that takes no non-semantic instructions. The manifest keeps what they said.
    pub strip_clspv_reflection: bool,
    pub declared: DeclaredTools,
    /// Whether another compiler made the module. The declared tools serve those, and any module that is too
    /// new for the built-in ones.
    pub foreign: bool,
    /// Whether the built-in front end made it. Only then may it be optimised before it is validated.
    pub is_from_glslang: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DeclaredTools {
    pub validator: Option<External>,
    pub optimizer: Option<External>,
}

impl DeclaredTools {
    pub fn iter(&self) -> impl Iterator<Item = &External> {
        self.validator.iter().chain(&self.optimizer)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Finished {
    pub module: Module,
    pub remarks: Remarks,
}

/// What finishing found out about a module.
#[derive(Clone, Serialize, Deserialize)]
pub struct Remarks {
    pub needs: Needs,
    pub fallback: Option<Fallback>,
    /// The name of a capability of the module that the built-in tools do not know.
    pub too_new: Option<String>,
    pub validated: bool,
}

/// Only the module that is kept is validated, so the usual case validates once.
pub fn finish(module: Module, how: &Finish, limit: Duration) -> Result<Finished, FinishError> {
    let _heap = heap::enter();
    let module = if how.strip_clspv_reflection {
        strip::clspv_reflection(&module)
    } else {
        module
    };
    let module = match how.debug {
        DebugInfo::Names => strip::all_but_names(&module),
        DebugInfo::Full => strip::invalid_debug_globals(&module),
        DebugInfo::None | DebugInfo::Source => module,
    };
    let keeps_debug = how.debug != DebugInfo::None;
    let too_new = unknown_capability(&module);
    let none = DeclaredTools::default();
    let declared = if how.foreign || too_new.is_some() {
        &how.declared
    } else {
        &none
    };
    let tools = Tools {
        declared,
        target: how.target,
        limit,
    };
    let validated = too_new.is_none() || tools.validator_reads(&module)?;
    let finished = |module, needs, reason: Option<String>| {
        let reason = reason.filter(|_| how.optimization != Optimization::None);
        let fallback = reason.map(|reason| Fallback {
            requested: how.optimization,
            reason,
        });
        Finished {
            module,
            remarks: Remarks {
                needs,
                fallback,
                too_new: too_new.clone(),
                validated,
            },
        }
    };

    // A declared optimiser runs its own passes at every level. What ours declines goes to SPIRV-Tools.
    let is_ours = how.optimization == Optimization::Fast
        && declared.optimizer.is_none()
        && (how.is_from_glslang || (validated && tools.validate(&module)?.is_ok()));
    let own = is_ours
        .then(|| optimiser::optimise(&module, keeps_debug).ok())
        .flatten();
    let reason = match &too_new {
        Some(capability) if !validated => {
            let is_optimised = own.is_some();
            let module = own.unwrap_or(module);
            let index = Index::new(&module);
            let needs = with_layout(
                needs(&index, how.target),
                how.target,
                BlockLayout::of(&index, how.target),
            );
            let reason =
                (!is_optimised).then(|| format!("no validator knows its capability {capability}"));
            return Ok(finished(module, needs, reason));
        }
        Some(capability) if declared.optimizer.is_none() && own.is_none() => {
            Some(format!("no optimiser knows its capability {capability}"))
        }
        _ if how.optimization == Optimization::None => None,
        // SPIRV-Tools' passes crash on it, where the validator can say what is wrong.
        None if !how.is_from_glslang && uses_undefined_id(&module) => {
            Some("it uses an id that it does not define".into())
        }
        _ => Some(
            match own.map_or_else(
                || tools.optimize(&module, how.optimization, keeps_debug),
                |own| Ok(Ok(own)),
            )? {
                Ok(optimized) => match tools.validate(&optimized)? {
                    Ok(needs) => return Ok(finished(optimized, needs, None)),
                    Err(cause) => format!(
                        "the optimiser made an invalid module: {}",
                        cause.first_line()
                    ),
                },
                Err(cause) => format!("the optimiser failed: {}", cause.first_line()),
            },
        ),
    };
    let needs = tools
        .validate(&module)?
        .map_err(|cause| FinishError::Invalid(how.target, cause))?;
    Ok(finished(module, needs, reason))
}

/// The needs of a module from anywhere, with the block layout that it takes; or why it is invalid.
pub fn check(module: &Module, target: TargetEnv) -> Result<Needs, FinishError> {
    let tools = Tools {
        declared: &DeclaredTools::default(),
        target,
        limit: Duration::ZERO,
    };
    tools
        .validate(module)?
        .map_err(|cause| FinishError::Invalid(target, cause))
}

fn uses_undefined_id(module: &Module) -> bool {
    let (index, mut found) = (Index::new(module), false);
    module.instructions().for_each(|encoded| {
        index.each_reference(encoded, |id| found |= index.definition(id).is_none())
    });
    found
}

/// A new instruction or operand always comes with a new capability.
fn unknown_capability(module: &Module) -> Option<String> {
    let is_read = |module: &Module| spirv_tools::disassemble(module).is_ok();
    let all = capabilities_of(module);
    if is_read(&all) {
        return None;
    }
    let mut each = all
        .instructions()
        .map(|one| all.filtered(|encoded| encoded.offset == one.offset));
    let unknown = each.find(|one| !is_read(one))?.capabilities().next()?;
    Some(unknown.map_or_else(
        |number| number.to_string(),
        |capability| format!("{capability:?}"),
    ))
}

fn capabilities_of(module: &Module) -> Module {
    module.filtered(|encoded| encoded.is(Op::Capability))
}

fn with_layout(mut needs: Needs, target: TargetEnv, layout: BlockLayout) -> Needs {
    layout
        .feature()
        .into_iter()
        .for_each(|feature| add_feature(&mut needs, feature, target));
    needs
}

/// The built-in tools stand in for those that are not declared.
struct Tools<'a> {
    declared: &'a DeclaredTools,
    target: TargetEnv,
    limit: Duration,
}

impl Tools<'_> {
    /// Whether a declared validator knows all of the module's capabilities. Only its words tell.
    fn validator_reads(&self, module: &Module) -> Result<bool, BrokenTool> {
        let Some(validator) = &self.declared.validator else {
            return Ok(false);
        };
        let verdict = validator.validate(
            &capabilities_of(module),
            self.target,
            Allowances::default(),
            self.limit,
        )?;
        Ok(!verdict.is_err_and(|log| log.0.contains("Invalid capability operand")))
    }

    fn optimize(
        &self,
        module: &Module,
        level: Optimization,
        debug: bool,
    ) -> Result<Verdict<Module>, BrokenTool> {
        match &self.declared.optimizer {
            Some(optimizer) => optimizer.optimize(
                module,
                self.target,
                &passes::declared(level, debug),
                self.limit,
            ),
            None => Ok(guards::optimize(
                module,
                self.target,
                &passes::built_in(level, debug),
            )),
        }
    }

    /// Looser block layouts are tried in turn, and the first that fits becomes a need of the module.
    fn validate(&self, module: &Module) -> Result<Verdict<Needs>, BrokenTool> {
        let needs = needs(&Index::new(module), self.target);
        let under = |layout| {
            let allowed = Allowances::of(&needs, layout);
            match &self.declared.validator {
                Some(validator) => validator.validate(module, self.target, allowed, self.limit),
                None => Ok(spirv_tools::validate(module, self.target, allowed)),
            }
        };
        let [stricter @ .., loosest] = BlockLayout::ALL;
        for layout in stricter {
            if under(layout)?.is_ok() {
                return Ok(Ok(with_layout(needs, self.target, layout)));
            }
        }
        Ok(under(loosest)?.map(|()| with_layout(needs, self.target, loosest)))
    }
}
