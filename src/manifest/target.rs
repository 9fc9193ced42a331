//! What a variant is compiled as and for: its stage, target environment and optimisation level.

use rspirv::spirv::ExecutionModel;
use serde::{Deserialize, Serialize};

use crate::support::spelling::{NotOneOf, spelt};

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a version such as 1.3")]
pub struct NotAVersion(String);

spelt! {
    /// A pipeline stage.
    Stage {
        Compute = "compute",
        Vertex = "vertex",
        Fragment = "fragment",
        Geometry = "geometry",
        TessellationControl = "tessellation_control",
        TessellationEvaluation = "tessellation_evaluation",
        Task = "task",
        Mesh = "mesh",
        RayGeneration = "ray_generation",
        Intersection = "intersection",
        AnyHit = "any_hit",
        ClosestHit = "closest_hit",
        Miss = "miss",
        Callable = "callable",
    }
}

impl Stage {
    /// In the order in which they run.
    pub const DRAWING: [Self; 7] = [
        Self::Vertex,
        Self::TessellationControl,
        Self::TessellationEvaluation,
        Self::Geometry,
        Self::Task,
        Self::Mesh,
        Self::Fragment,
    ];

    /// Whether it is dispatched as workgroups, and not drawn.
    pub fn has_workgroups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }

    pub fn of_model(model: ExecutionModel) -> Option<Self> {
        use ExecutionModel as Model;
        Some(match model {
            Model::GLCompute => Self::Compute,
            Model::Vertex => Self::Vertex,
            Model::Fragment => Self::Fragment,
            Model::Geometry => Self::Geometry,
            Model::TessellationControl => Self::TessellationControl,
            Model::TessellationEvaluation => Self::TessellationEvaluation,
            Model::TaskNV | Model::TaskEXT => Self::Task,
            Model::MeshNV | Model::MeshEXT => Self::Mesh,
            Model::RayGenerationKHR => Self::RayGeneration,
            Model::IntersectionKHR => Self::Intersection,
            Model::AnyHitKHR => Self::AnyHit,
            Model::ClosestHitKHR => Self::ClosestHit,
            Model::MissKHR => Self::Miss,
            Model::CallableKHR => Self::Callable,
            Model::Kernel => return None,
        })
    }

    /// The file extension that GLSL tools give this stage.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Compute => "comp",
            Self::Vertex => "vert",
            Self::Fragment => "frag",
            Self::Geometry => "geom",
            Self::TessellationControl => "tesc",
            Self::TessellationEvaluation => "tese",
            Self::Task => "task",
            Self::Mesh => "mesh",
            Self::RayGeneration => "rgen",
            Self::Intersection => "rint",
            Self::AnyHit => "rahit",
            Self::ClosestHit => "rchit",
            Self::Miss => "rmiss",
            Self::Callable => "rcall",
        }
    }

    pub fn of_extension(extension: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|stage| stage.extension() == extension)
    }

    /// Its `VkShaderStageFlagBits`.
    pub fn vulkan_bit(self) -> u32 {
        use Stage::*;
        let in_vulkan_order = [
            Vertex,
            TessellationControl,
            TessellationEvaluation,
            Geometry,
            Fragment,
            Compute,
            Task,
            Mesh,
            RayGeneration,
            AnyHit,
            ClosestHit,
            Miss,
            Intersection,
            Callable,
        ];
        in_vulkan_order
            .iter()
            .position(|&other| other == self)
            .map_or(0, |position| 1 << position)
    }

    /// From its name or its extension.
    pub fn named(name: &str) -> Result<Self, NotOneOf> {
        Self::of_extension(name).map_or_else(|| name.parse(), Ok)
    }

    /// The stage as Slang and HLSL's `[shader("...")]` name it.
    pub fn hlsl_name(self) -> String {
        match self {
            Self::TessellationControl => "hull".into(),
            Self::TessellationEvaluation => "domain".into(),
            Self::Task => "amplification".into(),
            _ => self.name().replace('_', ""),
        }
    }

    /// Whether the stage runs in work groups.
    pub fn has_work_groups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }
}

/// A Vulkan or SPIR-V version: major, then minor.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(try_from = "String", into = "String")]
pub struct Version(pub u8, pub u8);

impl TryFrom<String> for Version {
    type Error = NotAVersion;

    /// Reads "1.3", or "1.3.204" without its patch number.
    fn try_from(text: String) -> Result<Self, NotAVersion> {
        let mut parts = text.split('.').map(str::parse);
        match (parts.next(), parts.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Ok(Self(major, minor)),
            _ => Err(NotAVersion(text)),
        }
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

spelt! {
    /// A Vulkan version, with the SPIR-V version that is made for it. Later ones accept more.
    TargetEnv {
        Vulkan1_0 = "vulkan1.0",
        Vulkan1_1 = "vulkan1.1",
        Vulkan1_1Spirv1_4 = "vulkan1.1spv1.4",
        Vulkan1_2 = "vulkan1.2",
        Vulkan1_3 = "vulkan1.3",
        Vulkan1_4 = "vulkan1.4",
    }
}

impl TargetEnv {
    pub fn vulkan(self) -> Version {
        match self {
            Self::Vulkan1_0 => Version(1, 0),
            Self::Vulkan1_1 | Self::Vulkan1_1Spirv1_4 => Version(1, 1),
            Self::Vulkan1_2 => Version(1, 2),
            Self::Vulkan1_3 => Version(1, 3),
            Self::Vulkan1_4 => Version(1, 4),
        }
    }

    pub fn spirv(self) -> Version {
        match self {
            Self::Vulkan1_0 => Version(1, 0),
            Self::Vulkan1_1 => Version(1, 3),
            Self::Vulkan1_1Spirv1_4 => Version(1, 4),
            Self::Vulkan1_2 => Version(1, 5),
            Self::Vulkan1_3 | Self::Vulkan1_4 => Version(1, 6),
        }
    }

    /// From the part of its name after `vulkan`, as the parameter `VK_VERSION` gives it.
    pub fn of_version(version: &str) -> Result<Self, NotOneOf> {
        let short = |env: &Self| &env.name()["vulkan".len()..];
        let unknown = || NotOneOf {
            found: version.to_owned(),
            known: Self::ALL.iter().map(short).collect(),
        };
        Self::ALL
            .iter()
            .copied()
            .find(|env| short(env) == version)
            .ok_or_else(unknown)
    }

    /// The oldest environment that accepts a module of this SPIR-V version.
    pub fn oldest_for(spirv: Version) -> Self {
        Self::ALL
            .iter()
            .copied()
            .find(|env| env.spirv() >= spirv)
            .unwrap_or(Self::Vulkan1_4)
    }
}

spelt! {
    /// What optimises a module: nothing, our own optimiser, or one of SPIRV-Tools' two lists of passes.
    Optimization {
        None = "none",
        Fast = "fast",
        Performance = "performance",
        Size = "size",
    }
}

impl Optimization {
    /// The level of a build that names none, and what another program's flag to optimise stands for.
    pub const DEFAULT: Self = Self::Performance;
}

spelt! {
    /// How much of its source a module tells a debugger. Each level has all of the one before.
    DebugInfo {
        None = "none",
        Names = "names",
        Source = "source",
        Full = "full",
    }
}
