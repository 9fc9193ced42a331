//! Results, found by the digest of everything that made them.

mod folder;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use self::folder::Store;
use super::diagnostic::Diagnostic;
use super::digest::Digest;

/// Results that one run hands to another run of the same program. Their keys do not cover the program.
pub type Bundle = BTreeMap<Digest, ByteBuf>;

#[derive(Default)]
pub enum Cache {
    #[default]
    KeepsNothing,
    OnDisk(Store),
    /// Only read.
    Given(Bundle),
    /// Only written, so that its contents do not depend on the order of the work.
    Gathering(Mutex<Bundle>),
}

impl Cache {
    /// With `reads` off, everything is made again and stored.
    pub fn open(folder: &Path, limit: u64, reads: bool) -> Result<Self, Diagnostic> {
        Store::open(folder, limit, reads).map(Self::OnDisk)
    }

    pub fn get<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        let decode = |bytes: &[u8]| rmp_serde::from_slice(bytes).ok();
        match self {
            Self::OnDisk(store) => store.get(key, decode),
            Self::Given(bundle) => decode(bundle.get(&key)?),
            Self::KeepsNothing | Self::Gathering(_) => None,
        }
    }

    pub fn put(&self, key: Digest, value: &impl Serialize) {
        let encoded = || rmp_serde::to_vec_named(value).expect("plain data always serialises");
        match self {
            Self::OnDisk(store) => store.put(key, &encoded()),
            Self::Gathering(bundle) => {
                let entry = encoded().into();
                bundle
                    .lock()
                    .expect("nothing panics under this lock")
                    .insert(key, entry);
            }
            Self::KeepsNothing | Self::Given(_) => {}
        }
    }

    pub fn take_warning(&self) -> Option<Diagnostic> {
        match self {
            Self::OnDisk(store) => store.take_warning(),
            _ => None,
        }
    }

    /// What has been gathered.
    pub fn into_bundle(self) -> Bundle {
        match self {
            Self::Gathering(bundle) => bundle.into_inner().expect("nothing panics under this lock"),
            _ => Bundle::new(),
        }
    }
}
