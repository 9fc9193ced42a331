//! Weighs one fault. Guessed inputs may be ones that no host sends, so not all that they cause is the shader's doing.

use crate::judge::finding::Severity;
use crate::scenarios::scenario::Aspect;
use crate::scenarios::trials::{Evidence, Nature, Standing};

/// Why a fault is not reported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    Consequence,
    ImplausibleInputs,
    UnsuitedPipeline,
    GuessedDispatch,
    InventedConstants,
    HarmlessOverlap,
    Avoided,
    OrdinaryInfinity,
    LongLoop,
}

impl Doubt {
    pub fn words(self) -> &'static str {
        match self {
            Self::Consequence => {
                "it may only follow from a division by zero, a missed barrier, an overrun or an overflow earlier in the run"
            }
            Self::ImplausibleInputs => "its inputs seem to make no sense for this shader",
            Self::UnsuitedPipeline => {
                "it needs a workgroup size or constants that suit the shader less than others"
            }
            Self::GuessedDispatch => "it needs a number of workgroups that was guessed",
            Self::InventedConstants => {
                "it needs constants that have no usable default, and were guessed"
            }
            Self::HarmlessOverlap => {
                "all its writes agree, and guessed sizes may be what makes them meet"
            }
            Self::Avoided => "other guesses run the same instruction without it",
            Self::OrdinaryInfinity => "nothing shows that the shader should cope with such data",
            Self::LongLoop => "the loop ends with other guesses, or with more steps",
        }
    }
}

pub fn weigh(evidence: &Evidence) -> Result<Severity, Doubt> {
    use Nature::*;
    let Evidence {
        nature,
        standing,
        guesses,
        ..
    } = evidence;
    let certain = if evidence.is_undefined {
        Severity::Error
    } else {
        Severity::Warning
    };
    let needs_the_pipeline =
        guesses.contains(&Aspect::WorkgroupSize) || guesses.contains(&Aspect::Constants);
    let needs_sizes = guesses.contains(&Aspect::Uniforms) || guesses.contains(&Aspect::Constants);
    match (standing, nature) {
        (Standing::Given, _) => Ok(certain),
        // No budget shows that a loop is endless, and Vulkan defines an infinity.
        (Standing::Expected, EndlessLoop | NonFinite) => Ok(Severity::Warning),
        (_, EndlessLoop) => Err(Doubt::LongLoop),
        (Standing::Expected | Standing::Plausible, Fragile) => Ok(Severity::Warning),
        (_, NonFinite | Fragile) => Err(Doubt::OrdinaryInfinity),
        _ if guesses.is_empty() => Ok(certain),
        (Standing::Implausible, _) => Err(Doubt::ImplausibleInputs),
        (Standing::Expected, _) | (Standing::Defaults, FixedIndex) => Ok(Severity::Warning),
        (Standing::Defaults | Standing::Rejected, _) if needs_the_pipeline => {
            Err(Doubt::UnsuitedPipeline)
        }
        (_, GroupRace) if guesses.contains(&Aspect::Dispatch) => Err(Doubt::GuessedDispatch),
        _ if nature.is_never_excused() || evidence.has_condition => Ok(Severity::Warning),
        (_, ResourceRace) if evidence.has_invented_constants => Err(Doubt::InventedConstants),
        (_, ResourceRace) if !evidence.is_undefined && needs_sizes => Err(Doubt::HarmlessOverlap),
        _ if evidence.is_avoided => Err(Doubt::Avoided),
        _ => Ok(Severity::Warning),
    }
}
