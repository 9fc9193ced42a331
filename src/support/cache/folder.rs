//! A cache in a folder.
//!
//! An entry starts with its own checksum, so one that is damaged or half written is a miss, and builds can
//! share a cache without a lock.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;
use crate::support::files::Stamp;
use crate::support::workers::{default_count, own_executable, parallel_map};

/// Entries are spread over this many folders, each with an equal share of the size limit. So a small
/// build trims a small part of a large cache.
const SHARDS: u64 = 256;
/// An entry that would take more than an eighth of its shard goes into this folder. It may use half of the limit,
/// and the shards share what it leaves.
const LARGE: &str = "large";
/// An entry's time is renewed on use, but no more often than this.
const RENEW_AFTER: Duration = Duration::from_secs(3600);
const PARTIAL: &str = "partial-";

pub struct Store {
    folder: PathBuf,
    limit: u64,
    /// The digest of the running program, which holds the whole built-in toolchain.
    toolchain: Digest,
    reads: bool,
    /// The folders that have grown; for one that this build made, the bytes that it has written there.
    written: Mutex<BTreeMap<PathBuf, Option<u64>>>,
    trouble: Mutex<Option<Diagnostic>>,
}

/// The program is large, so all cores share the reading.
fn digest_in_parts(path: &Path) -> io::Result<Digest> {
    const PART_BYTES: usize = 1 << 20;
    let starts = Vec::from_iter((0..path.metadata()?.len()).step_by(PART_BYTES));
    let digests = parallel_map(default_count(), &starts, |&start| {
        let (mut file, mut part) = (File::open(path)?, Vec::with_capacity(PART_BYTES));
        file.seek(SeekFrom::Start(start))?;
        file.take(PART_BYTES as u64).read_to_end(&mut part)?;
        Ok(Digest::of(&part))
    });
    Ok(Digest::of_value(
        &digests.into_iter().collect::<io::Result<Vec<_>>>()?,
    ))
}

impl Store {
    pub fn open(folder: &Path, limit: u64, reads: bool) -> Result<Self, Diagnostic> {
        let mut store = Self {
            folder: folder.to_owned(),
            limit,
            toolchain: Digest::default(),
            reads,
            written: Mutex::default(),
            trouble: Mutex::default(),
        };
        store.toolchain = store.program_digest().map_err(|error| {
            Diagnostic::new(format!(
                "cannot read this program to key the cache: {error}"
            ))
        })?;
        Ok(store)
    }

    /// It is kept in an entry of its own, for as long as the program's file is not touched.
    fn program_digest(&self) -> io::Result<Digest> {
        let path = own_executable()?;
        let stamp = Stamp::of(&path)
            .filter(|stamp| !stamp.is_missing() && stamp.is_older_than(SystemTime::now()));
        let key = stamp.map(|stamp| Digest::of_value(&("program", stamp)));
        let decode = |bytes: &[u8]| bytes.try_into().ok().map(Digest);
        if let Some(known) = key.and_then(|key| self.get(key, decode)) {
            return Ok(known);
        }
        let digest = digest_in_parts(&path)?;
        if let Some(key) = key {
            // A cache that is only read serves all the same.
            let _ = self.write(key, &digest.0);
        }
        Ok(digest)
    }

    pub fn get<T>(&self, key: Digest, decode: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let (path, name) = self.reads.then(|| self.place(key))?;
        let mut file = File::open(&path)
            .or_else(|_| File::open(self.among_large(&path)))
            .ok()?;
        let metadata = file.metadata().ok()?;
        let mut bytes = Vec::with_capacity(metadata.len().min(1 << 24) as usize + 1);
        (&mut file)
            .take(metadata.len())
            .read_to_end(&mut bytes)
            .ok()?;
        let (stored, body) = bytes.split_first_chunk::<32>()?;
        if *stored != checksum(name, body) {
            return None;
        }
        if metadata
            .modified()
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > RENEW_AFTER))
        {
            // In a read-only cache the entry just keeps its age.
            let _ = file.set_modified(SystemTime::now());
        }
        decode(body)
    }

    /// A cache that cannot be written makes builds slower and no worse, so that is a warning.
    pub fn put(&self, key: Digest, body: &[u8]) {
        if let Err(error) = self.write(key, body) {
            let warning = Diagnostic::io("write to the cache", &self.folder, &error);
            self.trouble
                .lock()
                .expect("nothing panics under this lock")
                .get_or_insert(warning);
        }
    }

    pub fn take_warning(&self) -> Option<Diagnostic> {
        self.trouble
            .lock()
            .expect("nothing panics under this lock")
            .take()
    }
}

/// Brings the folders that have grown back under the limit.
impl Drop for Store {
    fn drop(&mut self) {
        let large = self.folder.join(LARGE);
        let Some(mut written) = self
            .written
            .get_mut()
            .ok()
            .map(std::mem::take)
            .filter(|written| !written.is_empty())
        else {
            return;
        };
        // Another build may be trimming too; what it removed first needs no removing.
        let taken = trim(&large, self.limit / 2).unwrap_or(0);
        if written.remove(&large).is_some() {
            for number in 0..SHARDS {
                written
                    .entry(self.folder.join(format!("{number:02x}")))
                    .or_insert(None);
            }
        }
        let share = (self.limit - taken) / SHARDS;
        for (shard, _) in written
            .iter()
            .filter(|(_, bytes)| bytes.is_none_or(|bytes| bytes > share))
        {
            let _ = trim(shard, share);
        }
    }
}

impl Store {
    fn place(&self, key: Digest) -> (PathBuf, Digest) {
        let name = Digest::of([self.toolchain.0, key.0].as_flattened());
        let text = name.to_string();
        (self.folder.join(&text[..2]).join(text), name)
    }

    fn among_large(&self, entry: &Path) -> PathBuf {
        self.folder
            .join(LARGE)
            .join(entry.file_name().unwrap_or_default())
    }

    fn write(&self, key: Digest, body: &[u8]) -> io::Result<()> {
        let (mut path, name) = self.place(key);
        if body.len() as u64 > self.limit / SHARDS / 8 {
            // An older entry there would be found first.
            let _ = fs::remove_file(&path);
            path = self.among_large(&path);
        }
        let shard = path.parent().unwrap_or(&self.folder);
        let entry = [&checksum(name, body), body].concat();
        {
            let mut written = self.written.lock().expect("nothing panics under this lock");
            if !written.contains_key(shard) {
                let is_new = fs::create_dir(shard).is_ok();
                if !is_new {
                    fs::create_dir_all(shard)?;
                }
                written.insert(shard.to_owned(), is_new.then_some(0));
            }
            written
                .get_mut(shard)
                .into_iter()
                .flatten()
                .for_each(|bytes| *bytes += entry.len() as u64);
        }
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => {
                return file?
                    .write_all(&entry)
                    .inspect_err(|_| drop(fs::remove_file(&path)));
            }
        }
        // An entry that is there may be another user's, or be read just now, so it is replaced and not rewritten.
        // It is opened by us, so that the user's umask decides who may share the cache.
        let mut file = tempfile::Builder::new()
            .prefix(PARTIAL)
            .make_in(shard, |path| File::create_new(path))?;
        file.write_all(&entry)?;
        file.persist(&path).map(drop).map_err(|error| error.error)
    }
}

/// Covers the name too, so that an entry under another's name is a miss.
fn checksum(name: Digest, body: &[u8]) -> [u8; 32] {
    Digest::of([name.0, Digest::of(body).0].as_flattened()).0
}

/// Removes the entries that were used longest ago, and no file that is not ours. Gives the bytes that are left.
fn trim(shard: &Path, limit: u64) -> io::Result<u64> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(shard)?.flatten() {
        let (name, Ok(metadata)) = (
            entry.file_name().to_string_lossy().into_owned(),
            entry.metadata(),
        ) else {
            continue;
        };
        let time = metadata.modified()?;
        if name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            entries.push((time, metadata.len(), entry.path()));
        } else if name.starts_with(PARTIAL) && time.elapsed().is_ok_and(|age| age > RENEW_AFTER) {
            let _ = fs::remove_file(entry.path());
        }
    }
    entries.sort_unstable_by(|a, b| b.cmp(a));
    let mut total = 0;
    for (_, size, path) in entries {
        if total + size > limit {
            let _ = fs::remove_file(path);
        } else {
            total += size;
        }
    }
    Ok(total)
}
