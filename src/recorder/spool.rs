//! What the layer writes for each device that it sees. The file only grows, so it can be read up to any crash.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::dispatch::data::Format;
use crate::dispatch::job::{Robustness, Sampler};
use crate::support::diagnostic::Diagnostic;
use crate::support::spelling::spelt;

/// The variables that tell the layer where to write, and what.
pub const FOLDER_VARIABLE: &str = "SPVKILN_RECORD_FOLDER";
pub const KEEP_VARIABLE: &str = "SPVKILN_RECORD_KEEP";

spelt! {
    /// Which contents are kept.
    Keep { Nothing = "nothing", Inputs = "inputs", Results = "results" }
}

spelt! {
    /// Work that is not recorded.
    Miss {
        Draw = "draws",
        Rays = "ray tracing",
        Generated = "commands that the device generates",
        ShaderObject = "dispatches of shader objects",
        NoModule = "dispatches of a pipeline whose SPIR-V could not be read",
        DescriptorBuffer = "dispatches with descriptor buffers or heaps",
        Conditional = "dispatches under conditional rendering",
        Base = "dispatches with a base workgroup",
        Protected = "protected dispatches",
        Descriptor = "dispatches with a null descriptor, an acceleration structure or a multisampled image",
        ManyDescriptors = "dispatches with over 1024 descriptors",
        LargeResource = "dispatches with a resource over the limit of a case",
        Unfinished = "indirect dispatches whose size could not be read",
        Fault = "all that followed a fault in the layer",
    }
}

/// Bytes of the spool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u64,
    pub length: usize,
}

/// What a pipeline has beside its module.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Setup {
    pub entry: String,
    /// By id.
    pub constants: BTreeMap<u32, Vec<u8>>,
    pub subgroup_size: Option<u32>,
    pub robustness: Robustness,
}

#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub enum Place {
    Descriptor {
        set: u32,
        binding: u32,
        element: u32,
    },
    /// A buffer that starts at this address, which the shader may or may not follow.
    Address(u64),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub place: Place,
    /// In bytes. It is 0 for a sampler, and for a format that spvkiln does not have.
    pub size: u64,
    /// A number for the memory that it lies in, and its offset there.
    pub memory: Option<(u64, u64)>,
    pub format: Option<Format>,
    /// Of an image that a case can describe.
    pub extent: Option<[u32; 3]>,
    pub sampler: Option<Sampler>,
    /// Whether a case can say only roughly what it is, so that other results are to be expected.
    pub is_approximate: bool,
    pub before: Option<Span>,
    pub after: Option<Span>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Dispatch {
    pub module: Span,
    pub setup: Setup,
    pub push: Vec<u8>,
    /// Those of an indirect dispatch are known only when it has run.
    pub groups: Option<[u32; 3]>,
    pub resources: Vec<Resource>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub dispatches: u64,
    pub missed: BTreeMap<Miss, u64>,
}

impl Tally {
    pub fn miss(&mut self, what: Miss) {
        *self.missed.entry(what).or_default() += 1;
    }

    pub fn add(&mut self, other: &Self) {
        self.dispatches += other.dispatches;
        for (&what, count) in &other.missed {
            *self.missed.entry(what).or_default() += count;
        }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// It is written as it is submitted, and again under the same number with its contents.
    Dispatch(u64, Dispatch),
    /// To be added to those before it.
    Tally(Tally),
}

/// A frame is its length, with this bit for bare bytes, and then those or an entry.
const BARE: u64 = 1 << 63;

pub struct Writer {
    file: File,
    length: u64,
}

impl Writer {
    pub fn create(folder: &Path) -> io::Result<Self> {
        let (file, _) = tempfile::NamedTempFile::new_in(folder)?.keep()?;
        Ok(Self { file, length: 0 })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    fn frame(&mut self, flag: u64, bytes: &[u8]) -> io::Result<Span> {
        self.file
            .write_all(&(flag | bytes.len() as u64).to_le_bytes())?;
        self.file.write_all(bytes)?;
        let start = self.length + 8;
        self.length = start + bytes.len() as u64;
        Ok(Span {
            start,
            length: bytes.len(),
        })
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> io::Result<Span> {
        self.frame(BARE, bytes)
    }

    pub fn entry(&mut self, entry: &Entry) -> io::Result<()> {
        self.frame(0, &rmp_serde::to_vec(entry).map_err(io::Error::other)?)
            .map(drop)
    }
}

pub struct Spool {
    path: PathBuf,
    pub dispatches: Vec<Dispatch>,
    pub tally: Tally,
}

impl Spool {
    pub fn bytes(&self, span: Span) -> Result<Vec<u8>, Diagnostic> {
        let mut bytes = vec![0; span.length];
        let mut read = || {
            let mut file = File::open(&self.path)?;
            file.seek(SeekFrom::Start(span.start))?;
            file.read_exact(&mut bytes)
        };
        read().map_err(|error| Diagnostic::io("read", &self.path, &error))?;
        Ok(bytes)
    }

    /// A last frame that is cut short is left out.
    pub fn read(path: PathBuf) -> io::Result<Self> {
        let file = File::open(&path)?;
        let mut left = file.metadata()?.len();
        let mut reader = BufReader::new(file);
        let mut dispatches = BTreeMap::new();
        let mut tally = Tally::default();
        while left >= 8 {
            let mut head = [0; 8];
            reader.read_exact(&mut head)?;
            let head = u64::from_le_bytes(head);
            let length = head & !BARE;
            let Some(rest) = (left - 8).checked_sub(length) else {
                break;
            };
            left = rest;
            if head & BARE != 0 {
                reader.seek_relative(length as i64)?;
                continue;
            }
            match rmp_serde::from_read(reader.by_ref().take(length)).map_err(io::Error::other)? {
                Entry::Dispatch(number, dispatch) => _ = dispatches.insert(number, dispatch),
                Entry::Tally(more) => tally.add(&more),
            }
        }
        Ok(Self {
            path,
            dispatches: dispatches.into_values().collect(),
            tally,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spool_that_is_cut_anywhere_gives_the_entries_before_the_cut() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = Writer::create(folder.path()).unwrap();
        let mut ends = Vec::new();
        for _ in 0..3 {
            writer.bytes(&[7; 5]).unwrap();
            writer
                .entry(&Entry::Tally(Tally {
                    dispatches: 1,
                    ..Tally::default()
                }))
                .unwrap();
            ends.push(writer.length());
        }
        let path = folder
            .path()
            .read_dir()
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        for length in (0..=writer.length()).rev() {
            writer.file.set_len(length).unwrap();
            let whole = ends.iter().filter(|&&end| end <= length).count() as u64;
            assert_eq!(Spool::read(path.clone()).unwrap().tally.dispatches, whole);
        }
    }
}
