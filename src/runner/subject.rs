//! A variant together with its module.

use std::path::Path;

use super::job::Enabled;
use crate::manifest::Variant;
use crate::spirv::Module;

#[derive(Clone)]
pub struct Subject {
    pub variant: Variant,
    pub module: Module,
}

impl Subject {
    pub fn load(variant: &Variant, folder: &Path) -> Result<Self, String> {
        let bytes = variant.read_module(folder).map_err(|error| error.message)?;
        let module = Module::from_bytes(&bytes).map_err(|error| error.to_string())?;
        Ok(Self { variant: variant.clone(), module })
    }

    pub fn enabled(&self) -> Enabled {
        let needs = &self.variant.needs;
        Enabled { features: needs.features.clone(), extensions: needs.device_extensions.clone() }
    }
}
