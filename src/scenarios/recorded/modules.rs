//! Tells which variant of a build an application's module is.

use std::collections::HashMap;
use std::sync::OnceLock;

use rspirv::spirv::{ExecutionMode, Op};

use crate::manifest::Variant;
use crate::scenarios::builds::{Builds, Stored};
use crate::scenarios::subject::{LoadError, Subject, bare_variant};
use crate::spirv::binary::Module;
use crate::spirv::ir::Instruction;
use crate::support::digest::Digest;

/// What the cases of one module are for.
pub struct Target {
    /// Of all variants that have the module.
    pub names: Vec<String>,
    pub subject: Subject,
    /// The bytes of a module that no build holds.
    pub saved: Option<Vec<u8>>,
}

type ByDigest<'a> = HashMap<Digest, Vec<(&'a Variant, Stored<'a>)>>;

pub struct Known<'a> {
    exact: ByDigest<'a>,
    /// Made only if a module is not found among those.
    by_code: OnceLock<ByDigest<'a>>,
}

/// Hosts add to a module that it rounds to even and keeps denormals, which is what the simulator does anyway.
fn digest_of_code(module: &Module) -> Digest {
    let counts = |encoded: &crate::spirv::binary::Encoded| match encoded.op() {
        Some(Op::Capability | Op::Extension) => false,
        Some(Op::ExecutionMode) => !matches!(
            encoded.decode(),
            Instruction::ExecutionMode {
                mode: ExecutionMode::RoundingModeRTE
                    | ExecutionMode::DenormPreserve
                    | ExecutionMode::SignedZeroInfNanPreserve,
                ..
            }
        ),
        _ => true,
    };
    let words = module
        .instructions()
        .filter(counts)
        .flat_map(|encoded| &module.words()[encoded.offset..encoded.end()]);
    Digest::of(Vec::from_iter(words.flat_map(|word| word.to_le_bytes())))
}

impl<'a> Known<'a> {
    pub fn new(builds: &'a Builds) -> Self {
        let mut exact = ByDigest::new();
        for (variant, stored) in builds.variants() {
            exact
                .entry(variant.sha256)
                .or_default()
                .push((variant, stored));
        }
        Self {
            exact,
            by_code: OnceLock::new(),
        }
    }

    fn by_code(&self) -> &ByDigest<'a> {
        self.by_code.get_or_init(|| {
            let mut all = ByDigest::new();
            for alike in self.exact.values() {
                if let Some(module) = alike[0]
                    .1
                    .read()
                    .ok()
                    .and_then(|bytes| Module::from_bytes(&bytes).ok())
                {
                    all.entry(digest_of_code(&module))
                        .or_default()
                        .extend(alike);
                }
            }
            all
        })
    }

    pub fn target(&self, bytes: Vec<u8>) -> Result<Target, LoadError> {
        let digest = Digest::of(&bytes);
        let module = Module::from_bytes(&bytes)?;
        if let Some(alike) = self
            .exact
            .get(&digest)
            .or_else(|| self.by_code().get(&digest_of_code(&module)))
        {
            let mut alike = alike.clone();
            alike.sort_by_key(|(variant, _)| &variant.name);
            let mut names = Vec::from_iter(alike.iter().map(|(variant, _)| variant.name.clone()));
            names.dedup();
            return Ok(Target {
                names,
                subject: Subject::load(alike[0].0, alike[0].1)?,
                saved: None,
            });
        }
        let name = format!("module_{}", &digest.to_string()[..12]);
        let variant = bare_variant(&name, &module, &bytes)?;
        Ok(Target {
            names: vec![name],
            subject: Subject::of(variant, module)?,
            saved: Some(bytes),
        })
    }
}
