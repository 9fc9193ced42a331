//! A fault that was found in a variant.

use serde::Serialize;

use crate::manifest::target::spelt;
use crate::support::diagnostic::{Diagnostic, Location};

spelt! {
    FindingKind {
        Race = "race",
        DivergentBarrier = "divergent-barrier",
        OutOfRange = "out-of-range",
        UndefinedValue = "undefined-value",
        DivisionByZero = "division-by-zero",
        OverlongShift = "overlong-shift",
        NonFinite = "non-finite",
        Subgroup = "subgroup",
        EndlessLoop = "endless-loop",
    }
}

spelt! {
    Severity { Warning = "warning", Error = "error" }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    /// With line 0 where the line is not known.
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    /// The other access of a race, or where a value comes to matter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub related: Option<Place>,
    /// What the variant was run with.
    pub inputs: String,
}

#[derive(Clone, Debug)]
pub struct Place(pub Location);

impl Serialize for Place {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Location {
            path, line, label, ..
        } = &self.0;
        serde_json::json!({"file": path, "line": line, "label": label}).serialize(serializer)
    }
}

impl FindingKind {
    pub fn named(name: &str) -> Result<Self, Diagnostic> {
        name.parse().map_err(|_| {
            let names = Vec::from_iter(Self::ALL.iter().map(|kind| kind.name()));
            let error = Diagnostic::new(format!("`{name}` is no kind of finding"));
            error
                .suggest(name, names.iter().copied())
                .note(format!("the kinds are {}", names.join(", ")))
        })
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Race => "Two invocations touch one place, one writes, and nothing orders them",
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
            Self::EndlessLoop => "A loop spends the budget of steps",
        }
    }
}

impl Finding {
    /// Findings with one key have one cause. Without a line, only the same words show that.
    pub fn key(&self) -> (&str, u32, FindingKind, &str) {
        let Location { path, line, .. } = &self.place.0;
        (
            path,
            *line,
            self.kind,
            if *line == 0 { &self.message } else { "" },
        )
    }

    /// As one line.
    pub fn headline(&self) -> String {
        format!(
            "{}: {}[{}]: {}",
            self.place.0, self.severity, self.kind, self.message
        )
    }
}

/// Adds a finding, unless its cause is there already and is at least as grave.
pub fn add_finding(findings: &mut Vec<Finding>, new: Finding) {
    match findings.iter_mut().find(|known| known.key() == new.key()) {
        Some(known) if known.severity < new.severity => *known = new,
        Some(_) => {}
        None => findings.push(new),
    }
}
