//! The kinds of finding, by the names that cases, comments, flags and reports use.

use crate::devices::simulator::observers::Cause;
use crate::support::diagnostic::Diagnostic;
use crate::support::spelling::spelt;

spelt! {
    FindingKind {
        Race = "race",
        SameValueRace = "same-value-race",
        DivergentBarrier = "divergent-barrier",
        OutOfRange = "out-of-range",
        UndefinedValue = "undefined-value",
        DivisionByZero = "division-by-zero",
        OverlongShift = "overlong-shift",
        NonFinite = "non-finite",
        UndefinedResult = "undefined-result",
        Derivative = "derivative",
        NonUniformIndex = "non-uniform-index",
        UnwrittenOutput = "unwritten-output",
        Subgroup = "subgroup",
        EndlessLoop = "endless-loop",
        Miscompiled = "miscompiled",
        Unchecked = "unchecked",
    }
}

impl FindingKind {
    pub fn of(cause: Cause) -> Self {
        use Cause::*;
        match cause {
            Race(race) if race.agrees => Self::SameValueRace,
            Race(_) => Self::Race,
            DivergentBarrier { .. } => Self::DivergentBarrier,
            FixedIndex { .. } | BeforeResource(_) | PastResource(_) | IdleRead(_) => {
                Self::OutOfRange
            }
            Unset(_) => Self::UndefinedValue,
            DivisionByZero { .. } => Self::DivisionByZero,
            OverlongShift { .. } => Self::OverlongShift,
            Overflow(_)
            | Pole { .. }
            | ZeroByZero
            | HiddenOverflow(_)
            | LargeTanh(_)
            | TinyDivisor(_) => Self::NonFinite,
            UndefinedResult(_) => Self::UndefinedResult,
            Derivative { .. } => Self::Derivative,
            NonUniformIndex(..) => Self::NonUniformIndex,
            Unwritten { .. } => Self::UnwrittenOutput,
            AbsentLane(_) => Self::Subgroup,
            EndlessLoop { .. } => Self::EndlessLoop,
        }
    }

    pub fn named(name: &str) -> Result<Self, Diagnostic> {
        name.parse().map_err(|_| {
            let names = Vec::from_iter(Self::ALL.iter().map(|kind| kind.name()));
            let error = Diagnostic::new(format!("`{name}` is no kind of finding"));
            error
                .suggest(name, names.iter().copied())
                .note(format!("the kinds are {}", names.join(", ")))
        })
    }

    /// Whether allowing this kind allows the other.
    pub fn covers(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::Race, Self::SameValueRace) | (Self::UndefinedValue, Self::UnwrittenOutput)
            )
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Race => "Two invocations touch one place, one writes, and nothing orders them",
            Self::SameValueRace => {
                "Invocations race for one place, and all that they write is one value"
            }
            Self::DivergentBarrier => {
                "Not every invocation of a workgroup reaches the same barrier"
            }
            Self::OutOfRange => {
                "An index is outside an array, a vector, a matrix, a buffer or an image"
            }
            Self::UndefinedValue => {
                "A value that was never set reaches an output, an index or a branch"
            }
            Self::DivisionByZero => "An integer division has no defined result",
            Self::OverlongShift => "A shift or a bit field goes past the width of its type",
            Self::NonFinite => {
                "An infinity or a NaN is made from finite values and reaches an output"
            }
            Self::Subgroup => {
                "A lane that is not there is read, or the result depends on the subgroup size"
            }
            Self::UndefinedResult => {
                "An operation outside its domain decides an output, an index or a branch"
            }
            Self::Derivative => {
                "A derivative or an implicit level of detail is taken where part of the quad has left"
            }
            Self::NonUniformIndex => {
                "Invocations index an array of descriptors differently, without NonUniform"
            }
            Self::UnwrittenOutput => {
                "An output of a stage, or part of a buffer or an image, is never written"
            }
            Self::EndlessLoop => "A loop spends the budget of steps",
            Self::Miscompiled => {
                "The module that ships gives another result than the unoptimised one"
            }
            Self::Unchecked => "spvkiln was asked to check a variant, and could not",
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::Race => {
                "Put a barrier between the two accesses, with a memory barrier before it for a buffer or an image, or make both atomic."
            }
            Self::SameValueRace => "Let one invocation write the value.",
            Self::DivergentBarrier => {
                "Let every invocation reach the barrier, and guard the work around it instead."
            }
            Self::OutOfRange => "Test the index before it is used, or make the array longer.",
            Self::UndefinedValue => "Give the variable a value on every path.",
            Self::DivisionByZero => "Test the divisor first.",
            Self::UndefinedResult => "Bring the operands into the operation's domain first.",
            Self::Derivative => {
                "Take the derivative before the branch, or give the level of detail."
            }
            Self::NonUniformIndex => "Put nonuniformEXT around the index.",
            Self::UnwrittenOutput => "Write all of the output on every path.",
            Self::OverlongShift => {
                "Keep the amount below the width of the type, or use a wider type."
            }
            Self::NonFinite => {
                "Compute in a wider type, scale the values first, or guard the operation."
            }
            Self::Subgroup => {
                "Use gl_SubgroupSize and gl_NumSubgroups, or require a subgroup size."
            }
            Self::EndlessLoop => {
                "Make sure that the loop's step cannot be zero, and that its bound can be reached."
            }
            Self::Miscompiled => {
                "Choose another level for the variant with the parameter `OPTIMIZE`, and report the shader to the optimiser's authors."
            }
            Self::Unchecked => {
                "Give the variant a case with the inputs that its host sends, or accept it as unchecked."
            }
        }
    }
}
