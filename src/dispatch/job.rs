//! One pipeline and its runs as plain data: all that a worker is told, and all that it answers.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::swap;

use serde::{Deserialize, Serialize};

use super::data::{Change, Contents, Format};
use super::printf::Printed;
use crate::manifest::target::Stage;
use crate::manifest::{
    Addressing, DescriptorType, Dimension, LiteralSampler, OpenCl, Place, Printf,
};
use crate::spirv::binary::Module;

/// What the logical device must have enabled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Enabled {
    pub features: BTreeSet<String>,
    pub extensions: BTreeSet<String>,
    /// Whether robust access stays off, as it does where a shader ships. It changes the code that a driver makes.
    pub is_unguarded: bool,
}

/// What a job is for.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    /// To learn what its runs write.
    #[default]
    Results,
    /// To learn how long its one run takes. These resources get their first contents back before each repeat.
    Time { restored: Vec<usize> },
    /// To learn what the driver's compiler says of the pipeline.
    Statistics,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub purpose: Purpose,
    pub enabled: Enabled,
    pub module: Module,
    pub stage: Stage,
    pub entry: String,
    /// The other stage of a graphics pipeline.
    pub partner: Option<Partner>,
    /// Specialisation constants: id and bytes.
    pub constants: Vec<(u32, Vec<u8>)>,
    pub subgroup_size: Option<u32>,
    pub push_size: u32,
    pub slots: Vec<Slot>,
    pub resources: Vec<Resource>,
    pub addresses: Vec<Link>,
    pub robustness: Robustness,
    pub runtime: Runtime,
    /// With none, the pipeline is only created.
    pub runs: Vec<Run>,
}

impl Job {
    pub fn without_runs(&self) -> Self {
        Self {
            runs: Vec::new(),
            ..self.clone()
        }
    }

    pub fn has_real_partner(&self) -> bool {
        self.partner.as_ref().is_some_and(|stage| stage.is_real)
    }

    /// The same pipeline, with the partner as its own stage. The simulator observes only a job's own stage.
    pub fn for_partner(&self) -> Option<Self> {
        let mut partner = self.partner.clone()?;
        let mut job = self.clone();
        swap(&mut job.module, &mut partner.module);
        swap(&mut job.entry, &mut partner.entry);
        swap(&mut job.constants, &mut partner.constants);
        job.partner = Some(partner);
        job.stage = match self.stage {
            Stage::Vertex => Stage::Fragment,
            _ => Stage::Vertex,
        };
        Some(job)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Partner {
    pub module: Module,
    pub entry: String,
    pub constants: Vec<(u32, Vec<u8>)>,
    /// Whether it is a stage of the user's program, which shares the resources, rather than one that was generated.
    pub is_real: bool,
}

/// Where the user's own pipeline has robust access, so that an access outside a resource is no fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Robustness {
    pub buffers: bool,
    pub images: bool,
}

/// What a runtime supplies to a kernel, beside its arguments.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Runtime {
    /// With only the kernel that the job runs.
    pub opencl: Option<OpenCl>,
    pub printf: Option<Printf>,
}

impl Runtime {
    pub fn literal_sampler(&self, slot: (u32, u32)) -> Option<&LiteralSampler> {
        self.opencl
            .as_ref()?
            .literal_samplers
            .iter()
            .find(|sampler| (sampler.set, sampler.binding) == slot)
    }
}

/// A buffer address among the inputs.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Link {
    /// The resource that holds it; with none, the push constants do.
    pub holder: Option<usize>,
    pub offset: usize,
    /// The resource that it points at.
    pub target: usize,
    /// How many bytes into that it points.
    pub distance: usize,
}

/// One binding of a descriptor set.
#[derive(Clone, Serialize, Deserialize)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
    pub descriptor_type: DescriptorType,
    /// For each descriptor, an index into the job's resources.
    pub resources: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub name: String,
    pub kind: Kind,
    /// In bytes.
    pub size: usize,
    /// Whether the shader may write it.
    pub output: bool,
    /// Whether its size is one that a host would give it, so that an access past its end is a fault.
    pub is_exact: bool,
    /// For a sampler, or an image that comes with one.
    pub sampler: Sampler,
    /// For a resource that shares its bytes with others.
    pub overlap: Option<Overlap>,
}

/// The contents of resources that overlap agree where they do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    /// The first resource in the same piece of memory.
    pub first: usize,
    /// Where this one starts in that piece.
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampler {
    pub is_linear: bool,
    pub is_normalised: bool,
    pub addressing: Addressing,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            is_linear: false,
            is_normalised: true,
            addressing: Addressing::ClampToEdge,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Buffer,
    TexelBuffer(Format),
    Image(Picture),
    Sampler {
        /// Whether it compares depths.
        compares: bool,
    },
    /// The attachment that takes the depth of each fragment.
    Depth(Picture),
    /// A vertex input that takes `locations` locations from `location` on.
    Attribute {
        location: u32,
        locations: u32,
        format: Format,
    },
    /// A colour attachment, of which the shader writes `components` components.
    Attachment {
        location: u32,
        components: u32,
        picture: Picture,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub format: Format,
    /// Width, height, and depth or layers.
    pub extent: [u32; 3],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    /// Says which inputs these are, in reports.
    pub label: String,
    pub push: Vec<u8>,
    /// What each resource holds at the start.
    pub contents: Vec<Contents>,
    pub work: Work,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    /// One dispatch of this many work groups.
    Grid([u32; 3]),
    /// These work groups one after another, so that none races with another.
    Groups(Vec<[u32; 3]>),
    Draw {
        vertices: u32,
        extent: [u32; 2],
    },
}

/// What one run changed in each resource. For a mesh or task stage, the integers and then the floats that it hands on
/// follow, each widened to 64 bits.
pub type Written = Vec<Vec<Change>>;

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    pub created: bool,
    /// One for each run that finished.
    pub runs: Vec<Written>,
    /// One for each run that finished, if the module has a printf buffer.
    pub printed: Vec<Printed>,
    /// Why the job stopped early.
    pub error: Option<String>,
    /// Why the device would not take the job.
    pub refusal: Option<String>,
    /// Errors from the validation layers.
    pub violations: Vec<String>,
    /// Whether the error is that of the way to the device, and says nothing of the job.
    pub is_unreached: bool,
    /// For [`Purpose::Time`].
    pub seconds: Option<f64>,
    /// For [`Purpose::Statistics`], by the driver's own names.
    pub statistics: BTreeMap<String, f64>,
}

impl Job {
    /// `enabled`, and what the rest of the job calls for.
    pub fn needs(&self) -> Enabled {
        let mut needs = self.enabled.clone();
        needs
            .features
            .extend((!self.addresses.is_empty()).then(|| "bufferDeviceAddress".into()));
        needs
            .features
            .extend((self.purpose == Purpose::Statistics).then(|| "pipelineExecutableInfo".into()));
        needs.is_unguarded = self.purpose != Purpose::Results;
        needs
    }

    /// The resources that share a piece of memory with this one, which is among them, each with its offset there.
    pub fn sharers(&self, index: usize) -> Vec<(usize, usize)> {
        let Some(own) = self.resources[index].overlap else {
            return vec![(index, 0)];
        };
        let all = self.resources.iter().enumerate();
        all.filter_map(|(other, resource)| {
            Some((
                other,
                resource
                    .overlap
                    .filter(|theirs| theirs.first == own.first)?
                    .offset,
            ))
        })
        .collect()
    }

    /// The first resource that is bound at `place`.
    pub fn resource_at(&self, place: Place) -> Option<usize> {
        self.slots
            .iter()
            .find(|slot| Some((slot.set, slot.binding)) == place.slot())?
            .resources
            .first()
            .copied()
    }
}

impl Resource {
    pub fn new(name: String, kind: Kind, size: usize, output: bool) -> Self {
        Self {
            name,
            kind,
            size,
            output,
            is_exact: false,
            sampler: Sampler::default(),
            overlap: None,
        }
    }

    pub fn format(&self) -> Option<Format> {
        match self.kind {
            Kind::TexelBuffer(format) | Kind::Attribute { format, .. } => Some(format),
            _ => self.picture().map(|picture| picture.format),
        }
    }

    pub fn picture(&self) -> Option<&Picture> {
        match &self.kind {
            Kind::Image(picture) | Kind::Depth(picture) | Kind::Attachment { picture, .. } => {
                Some(picture)
            }
            _ => None,
        }
    }
}

impl Outcome {
    pub fn failed(cause: impl ToString) -> Self {
        Self {
            error: Some(cause.to_string()),
            ..Self::default()
        }
    }

    /// What went wrong, if anything did.
    pub fn failure(&self) -> Option<String> {
        match self.violations.as_slice() {
            [] => self.error.clone(),
            [first, rest @ ..] => {
                let more = if rest.is_empty() {
                    String::new()
                } else {
                    format!(" (and {} more)", rest.len())
                };
                Some(format!("validation error {first}{more}"))
            }
        }
    }

    pub fn wrote(&self) -> bool {
        self.runs
            .iter()
            .flatten()
            .any(|changes| !changes.is_empty())
    }
}
