//! Keeps each distinct module once, and lays the modules out for the chosen storage.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Serialize;
use serde_bytes::ByteBuf;

use super::Storage;
use crate::build::context::BuildContext;
use crate::build::link::Build;
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;

/// Past this level zstd takes much longer for little more.
const LEVEL: i32 = 19;
/// Bytes of modules in one C data file. Compilers need about a hundred times that in memory.
const DATA_FILE_BYTES: usize = 1 << 20;

#[derive(Serialize)]
pub struct Module {
    pub index: usize,
    pub size: usize,
    pub sha256: Digest,
    /// Which frame holds it, when compressed.
    pub frame: usize,
    /// Where it starts: in its frame when compressed, else in the blob.
    pub offset: usize,
    #[serde(skip)]
    pub bytes: Arc<ByteBuf>,
}

/// One template's modules, compressed together, since they are much alike.
#[derive(Serialize)]
pub struct Frame {
    pub offset: usize,
    pub packed_size: usize,
    pub size: usize,
}

pub struct Store {
    pub modules: Vec<Module>,
    /// For each variant, its module.
    pub module_of: Vec<usize>,
    pub frames: Vec<Frame>,
    /// The file that `embed` and `compressed` include.
    pub blob: Option<Vec<u8>>,
}

impl Store {
    pub fn new(
        build: &Build,
        storage: Storage,
        build_context: &BuildContext,
    ) -> Result<Self, Diagnostic> {
        let mut store = Self {
            modules: Vec::new(),
            module_of: Vec::new(),
            frames: Vec::new(),
            blob: None,
        };
        let mut index_of = HashMap::new();
        let mut groups: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (variant, bytes) in build.manifest.variants.iter().zip(&build.modules) {
            let index = *index_of
                .entry(variant.sha256)
                .or_insert(store.modules.len());
            if index == store.modules.len() {
                store.modules.push(Module {
                    index,
                    size: bytes.len(),
                    sha256: variant.sha256,
                    frame: 0,
                    offset: 0,
                    bytes: bytes.clone(),
                });
                groups
                    .entry(if storage == Storage::Compressed {
                        &variant.template
                    } else {
                        ""
                    })
                    .or_default()
                    .push(index);
            }
            store.module_of.push(index);
        }
        if storage == Storage::Array {
            return Ok(store);
        }
        let mut plain = Vec::new();
        for (frame, group) in groups.into_values().enumerate() {
            let mut bytes = Vec::new();
            for index in group {
                let module = &mut store.modules[index];
                (module.frame, module.offset) = (frame, bytes.len());
                bytes.extend_from_slice(&module.bytes);
            }
            plain.push(bytes);
        }
        let mut blob = Vec::new();
        if storage == Storage::Compressed {
            for (bytes, packed) in plain.iter().zip(
                build_context
                    .pool
                    .map(&plain, |_, bytes| compress(bytes, build_context)),
            ) {
                let packed = packed?;
                store.frames.push(Frame {
                    offset: blob.len(),
                    packed_size: packed.len(),
                    size: bytes.len(),
                });
                blob.extend_from_slice(&packed);
            }
        } else {
            blob = plain.pop().unwrap_or_default();
        }
        // Neither C nor an assembler takes kindly to an empty array.
        blob.resize(blob.len().max(4), 0);
        store.blob = Some(blob);
        Ok(store)
    }

    /// The modules of each C data file: `count` files if that is given, else as many as their size calls for.
    pub fn data_files(&self, count: Option<usize>) -> Vec<Vec<usize>> {
        let arrays = if self.blob.is_some() {
            &[][..]
        } else {
            &self.modules
        };
        let total: usize = arrays.iter().map(|module| module.size).sum();
        let mut files = vec![Vec::new(); count.unwrap_or(total.div_ceil(DATA_FILE_BYTES))];
        let (count, mut before) = (files.len(), 0);
        for module in arrays {
            files[(before as u64 * count as u64 / total as u64) as usize].push(module.index);
            before += module.size;
        }
        files
    }
}

fn compress(bytes: &[u8], build_context: &BuildContext) -> Result<ByteBuf, Diagnostic> {
    let key = Digest::of_value(&("compress", Digest::of(bytes)));
    if let Some(packed) = build_context.cache.get(key) {
        return Ok(packed);
    }
    let packed = ByteBuf::from(
        zstd::bulk::compress(bytes, LEVEL)
            .map_err(|error| Diagnostic::new(format!("zstd failed: {error}")))?,
    );
    build_context.cache.put(key, &packed);
    Ok(packed)
}
