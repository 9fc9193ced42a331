//! What compilation hands to linking.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::membership::Membership;
use crate::manifest::{self, LeftOut};

/// One template's share of a build.
#[derive(Serialize, Deserialize)]
pub struct Fragment {
    pub template: manifest::Template,
    pub variants: Vec<(manifest::Variant, Arc<serde_bytes::ByteBuf>)>,
    pub left_out: Vec<LeftOut>,
    /// Of the variants that are in programs, those that were left out too.
    pub memberships: Vec<Membership>,
    /// The digests of the external programs that were used.
    pub tools: BTreeMap<String, String>,
    /// Those of `variants` that did not come from the cache, each with the reason. Not stored, since it must reach no
    /// output.
    #[serde(skip)]
    pub compiled: Vec<(String, String)>,
}
