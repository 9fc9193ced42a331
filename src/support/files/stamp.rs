//! What the file system says of a file, by which to know later that nobody has touched it.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// The clock that dates files may lag by one tick of the kernel.
const TICK: Duration = Duration::from_millis(20);

/// It holds the time of the last change of status, which no program can set back.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Stamp(Option<Status>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Status {
    identity: (u64, u64),
    bytes: u64,
    modified: SystemTime,
    changed: SystemTime,
}

impl Stamp {
    /// Follows links, and a missing file has a stamp too. `None` for a pipe or a device, and where times are too
    /// coarse to show every change.
    pub fn of(path: &Path) -> Option<Self> {
        match fs::metadata(path) {
            Ok(found) if found.is_file() || found.is_dir() => Some(Self(Some(Status::of(&found)?))),
            Ok(_) => None,
            Err(_) => Some(Self(None)),
        }
    }

    pub fn is_missing(&self) -> bool {
        self.0.is_none()
    }

    /// Whether the file is sure not to have changed since `time`.
    pub fn is_older_than(&self, time: SystemTime) -> bool {
        self.0
            .as_ref()
            .is_none_or(|status| status.changed + TICK < time)
    }
}

/// Returns once a change to a file is sure to get a later time than any change so far.
pub fn wait_for_next_tick() {
    let start = SystemTime::now();
    while file_clock() <= start && start.elapsed().is_ok_and(|waited| waited < TICK) {
        std::thread::sleep(Duration::from_micros(250));
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn file_clock() -> SystemTime {
    // SAFETY: all zeroes is a valid `timespec`, and the pointer outlives the call.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_REALTIME_COARSE, &mut time);
        time
    };
    SystemTime::UNIX_EPOCH + Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(target_os = "linux"))]
fn file_clock() -> SystemTime {
    SystemTime::now()
}

impl Status {
    #[cfg(unix)]
    fn of(found: &fs::Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let changed = Duration::new(
            found.ctime().try_into().ok()?,
            found.ctime_nsec().try_into().ok()?,
        );
        let is_fine = !changed.subsec_nanos().is_multiple_of(10_000_000);
        is_fine.then_some(Self {
            identity: (found.dev(), found.ino()),
            bytes: found.len(),
            modified: found
                .modified()
                .ok()
                .filter(|time| *time >= SystemTime::UNIX_EPOCH)?,
            changed: SystemTime::UNIX_EPOCH + changed,
        })
    }

    #[cfg(not(unix))]
    fn of(_: &fs::Metadata) -> Option<Self> {
        None
    }
}
