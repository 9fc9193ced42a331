//! Optimises and validates a module, with the tools that can read it.

use std::time::Duration;

use rspirv::spirv::Op;
use serde::{Deserialize, Serialize};

use super::allowances::Allowances;
use super::error::{BrokenTool, FinishError, Objection, Verdict};
use super::program::External;
use super::{heap, spirv_tools};
use crate::manifest::target::{DebugInfo, Optimization, TargetEnv};
use crate::manifest::{Fallback, Needs};
use crate::spirv::binary::Module;
use crate::spirv::ir::Index;
use crate::spirv::needs::{BlockLayout, add_feature, needs};
use crate::spirv::optimiser::Budget;
use crate::spirv::passes::{reload_images, spread_qualifiers, strip};
use crate::spirv::{optimiser, rules};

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
    /// The level that the module really has.
    pub optimization: Optimization,
    /// Why that is not the level that was asked for.
    pub fallback: Option<Fallback>,
    /// Whether that is because an optimiser ran out of time.
    pub timed_out: bool,
    /// A capability or an extension of the module that is newer than SPIRV-Tools, in words.
    pub too_new: Option<String>,
    pub validated: bool,
    /// Whether the declared validator and optimiser took the place of the built-in ones.
    pub used_declared: bool,
}

/// Only the module that is kept is validated, so the usual case validates once.
pub fn finish(module: Module, how: &Finish, limit: Duration) -> Result<Finished, FinishError> {
    let _heap = heap::enter();
    let module = match how.strip_clspv_reflection {
        true => strip::clspv_reflection(&module),
        false => module,
    };
    let module = match how.debug {
        DebugInfo::Names => strip::all_but_names(&module),
        _ => module,
    };
    let unknown = unknown_capability(&module).map(|name| format!("capability {name}"));
    let too_new = unknown.clone().or_else(|| added_extension(&module));
    let with_tools = |used_declared: bool| {
        let none = DeclaredTools::default();
        let mut tools = Tools {
            declared: if used_declared { &how.declared } else { &none },
            target: how.target,
            limit,
            can_validate: true,
        };
        if too_new.is_some() && !tools.validator_reads(&module)? {
            tools.can_validate = unknown.is_none();
            // A declared validator may be older than our own grammar.
            if tools.can_validate && how.declared.validator.is_some() {
                tools.declared = &none;
            }
        }
        let made = Finisher {
            how,
            too_new: too_new.as_deref(),
            tools: &tools,
        }
        .finish(&module)?;
        let fallback = made.reason.map(|reason| Fallback {
            requested: how.optimization,
            reason,
        });
        let remarks = Remarks {
            needs: made.needs,
            optimization: made.level,
            fallback,
            timed_out: made.timed_out,
            too_new: too_new.clone(),
            validated: tools.can_validate,
            used_declared: used_declared && (how.foreign || tools.can_validate),
        };
        Ok(Finished {
            module: made.module,
            remarks,
        })
    };
    let needs_declared = how.foreign || too_new.is_some();
    match with_tools(needs_declared) {
        // A newer validator may know that a rule has been lifted.
        Err(FinishError::Invalid(..)) if !needs_declared && how.declared.validator.is_some() => {
            with_tools(true)
        }
        outcome => outcome,
    }
}

/// The needs of a module from anywhere, with the block layout that it takes; or why it is invalid.
pub fn check(module: &Module, target: TargetEnv) -> Result<Needs, FinishError> {
    let tools = Tools {
        declared: &DeclaredTools::default(),
        target,
        limit: Duration::ZERO,
        can_validate: true,
    };
    tools
        .validate(&Index::new(module))?
        .map_err(|cause| FinishError::Invalid(target, cause))
}

struct Finisher<'a> {
    how: &'a Finish,
    too_new: Option<&'a str>,
    tools: &'a Tools<'a>,
}

/// A module that has passed its checks.
struct Made {
    module: Module,
    needs: Needs,
    level: Optimization,
    /// Why the level is another than was asked for.
    reason: Option<String>,
    timed_out: bool,
}

/// Why an optimiser's module is not to be had.
enum Setback {
    Reason(String),
    TimedOut(String),
    Fatal(FinishError),
}

impl Finisher<'_> {
    fn finish(&self, module: &Module) -> Result<Made, FinishError> {
        let (reason, timed_out) = match self.optimised(module) {
            Ok(Some(made)) => return Ok(made),
            Ok(None) => (None, false),
            Err(Setback::Reason(reason)) => (Some(reason), false),
            Err(Setback::TimedOut(reason)) => (Some(reason), true),
            Err(Setback::Fatal(error)) => return Err(error),
        };
        let made = self.checked(module.clone(), Optimization::None)?;
        let made = made.map_err(|cause| FinishError::Invalid(self.how.target, cause))?;
        Ok(Made {
            reason,
            timed_out,
            ..made
        })
    }

    /// `None` if no optimisation is asked for.
    fn optimised(&self, module: &Module) -> Result<Option<Made>, Setback> {
        let fatal = |error: BrokenTool| Setback::Fatal(error.into());
        if self.how.optimization == Optimization::None {
            return Ok(None);
        }
        let index = Index::new(module);
        // An optimiser may crash on such a module, where the validator can say what is wrong.
        if !self.how.is_from_glslang {
            rules::check_ids(&index).map_err(|breach| Setback::Reason(breach.to_string()))?;
        }
        let spread = spread_qualifiers(&index);
        let index = spread.as_ref().map_or(index, Index::new);
        let module = index.module;
        let (mut level, mut declined) = (self.how.optimization, None);
        let keeps_debug = self.how.debug != DebugInfo::None;
        let mut own = None;
        if level == Optimization::Fast && self.tools.declared.optimizer.is_none() {
            let is_sound = self.how.is_from_glslang
                || (self.tools.can_validate && self.tools.validate(&index).map_err(fatal)?.is_ok());
            match is_sound.then(|| optimiser::optimise(&index, keeps_debug, Budget::STANDARD)) {
                Some(Ok(optimised)) => own = Some(optimised),
                Some(Err(cause)) => {
                    declined = Some(format!("spvkiln's optimiser declined it: {cause}"))
                }
                None => {
                    declined = Some(
                        "spvkiln's optimiser takes only a module that is known to be valid".into(),
                    )
                }
            }
        }
        let optimised = match own {
            Some(optimised) => optimised,
            None => {
                if declined.is_some() {
                    level = Optimization::Performance;
                }
                self.by_spirv_tools(module, level).map_err(|setback| {
                    match (setback, &declined) {
                        (Setback::Reason(reason), Some(first)) => {
                            Setback::Reason(format!("{first}; and {reason}"))
                        }
                        (setback, _) => setback,
                    }
                })?
            }
        };
        match self.checked(optimised, level).map_err(fatal)? {
            Ok(made) => Ok(Some(Made {
                reason: declined,
                ..made
            })),
            Err(cause) => Err(Setback::Reason(format!(
                "the optimiser made an invalid module: {}",
                cause.first_line()
            ))),
        }
    }

    fn by_spirv_tools(&self, module: &Module, level: Optimization) -> Result<Module, Setback> {
        let Tools {
            declared,
            target,
            limit,
            can_validate,
        } = *self.tools;
        let passes = passes_of(level, self.how.debug);
        let verdict = match (&declared.optimizer, self.too_new) {
            (_, Some(novelty)) if !can_validate => {
                return Err(Setback::Reason(format!("no validator knows its {novelty}")));
            }
            (None, Some(novelty)) => {
                return Err(Setback::Reason(format!(
                    "SPIRV-Tools does not know its {novelty}"
                )));
            }
            // Inlining and the removal of dead code leave it wrong (SPIRV-Tools 6189, 6420, 6626 and 6799).
            (None, None)
                if self.how.debug != DebugInfo::None
                    && !module.imports(strip::SHADER_DEBUG_INFO).is_empty() =>
            {
                return Err(Setback::Reason(
                    "the built-in optimisers cannot keep NonSemantic.Shader.DebugInfo".into(),
                ));
            }
            (None, None) => Ok(spirv_tools::optimize(module, target, &passes)),
            (Some(optimizer), _) => optimizer.optimize(module, target, &passes, limit),
        };
        match verdict {
            Ok(Ok(optimised)) => Ok(optimised),
            Ok(Err(cause)) => Err(Setback::Reason(format!(
                "the optimiser failed: {}",
                cause.first_line()
            ))),
            Err(broken @ BrokenTool::CannotRun(..)) => Err(Setback::Fatal(broken.into())),
            Err(broken @ BrokenTool::TimedOut(..)) => Err(Setback::TimedOut(broken.to_string())),
            Err(broken) => Err(Setback::Reason(broken.to_string())),
        }
    }

    /// Every module that is written comes through here.
    fn checked(&self, module: Module, level: Optimization) -> Result<Verdict<Made>, BrokenTool> {
        let module = reload_images(module);
        let index = Index::new(&module);
        if let Err(breach) = rules::check_images(&index) {
            return Ok(Err(Objection::of(breach)));
        }
        let needs = self.tools.validate(&index)?;
        Ok(needs.map(|needs| Made {
            module,
            needs,
            level,
            reason: None,
            timed_out: false,
        }))
    }
}

/// The flags of `spirv-opt` that stand for a level. They are those of `glslc -O` and `-Os`.
fn passes_of(level: Optimization, debug: DebugInfo) -> Vec<&'static str> {
    let strip = (debug == DebugInfo::None).then_some("--strip-debug");
    let passes = if level == Optimization::Size {
        "-Os"
    } else {
        "-O"
    };
    strip.into_iter().chain([passes]).collect()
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

/// An extension that the built-in validator has been taught, and that SPIRV-Tools' optimiser knows nothing of.
fn added_extension(module: &Module) -> Option<String> {
    const ADDED: &str = include_str!("../../../shaderc/grammar.txt");
    let mut extensions = module.extensions();
    let added = extensions.find(|name| ADDED.lines().any(|line| line == name))?;
    Some(format!("extension {added}"))
}

fn capabilities_of(module: &Module) -> Module {
    module.filtered(|encoded| encoded.is(Op::Capability))
}

/// The built-in tools stand in for those that are not declared.
#[derive(Clone, Copy)]
struct Tools<'a> {
    declared: &'a DeclaredTools,
    target: TargetEnv,
    limit: Duration,
    /// Whether the validator knows all of the module's capabilities.
    can_validate: bool,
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

    /// Looser block layouts are tried in turn, and the first that fits becomes a need of the module. A module that
    /// no validator can read is held to our own rules.
    fn validate(&self, index: &Index) -> Result<Verdict<Needs>, BrokenTool> {
        let needs = needs(index, self.target);
        let with_layout = |layout: BlockLayout| {
            let mut needs = needs.clone();
            if let Some(feature) = layout.feature() {
                add_feature(&mut needs, feature, self.target);
            }
            needs
        };
        if !self.can_validate {
            let verdict = rules::check_ids(index).map_err(Objection::of);
            return Ok(verdict.map(|()| with_layout(BlockLayout::of(index, self.target))));
        }
        let under = |layout| {
            let allowed = Allowances::of(&needs, layout);
            match &self.declared.validator {
                Some(validator) => {
                    validator.validate(index.module, self.target, allowed, self.limit)
                }
                None => Ok(spirv_tools::validate(index.module, self.target, allowed)),
            }
        };
        let [stricter @ .., loosest] = BlockLayout::ALL;
        for layout in stricter {
            if under(layout)?.is_ok() {
                return Ok(Ok(with_layout(layout)));
            }
        }
        Ok(under(loosest)?.map(|()| with_layout(loosest)))
    }
}
