//! What a kernel is built for: a Vulkan version and, if wanted, a device profile.

use std::sync::Arc;

use super::error::{Error, Result};
use crate::manifest::profile::Profile;
use crate::manifest::target::TargetEnv;

/// A target environment, and a device profile to hold each call against. The default is `vulkan1.1`
/// with no profile, which allows everything.
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) env: TargetEnv,
    pub(crate) profile: Option<Arc<Profile>>,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            env: TargetEnv::Vulkan1_1,
            profile: None,
        }
    }
}

impl Target {
    /// Takes what `--target-env` takes, such as `vulkan1.3`.
    #[track_caller]
    pub fn new(env: &str) -> Result<Self> {
        match env.parse() {
            Ok(env) => Ok(Self { env, profile: None }),
            Err(cause) => Err(Error::new("target", cause)),
        }
    }

    /// Takes what `--profile` takes: a Vulkan Profiles file, or the name of a baseline.
    /// A build script should name that file to Cargo, with `cargo::rerun-if-changed`.
    #[track_caller]
    pub fn with_profile(self, profile: &str) -> Result<Self> {
        let profile = match Profile::load(profile) {
            Ok(profile) => profile,
            Err(error) => return Err(Error::new("target", error)),
        };
        if self.env > profile.target_env() {
            let (name, env) = (&profile.name, self.env);
            return Err(Error::new(
                "target",
                format!("the profile {name} does not accept {env} modules"),
            ));
        }
        Ok(Self {
            profile: Some(Arc::new(profile)),
            ..self
        })
    }
}
