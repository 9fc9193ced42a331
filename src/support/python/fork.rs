//! Does one piece of work in a copy of this process, so that nothing that it changes lasts.

#![cfg(unix)]
#![allow(unsafe_code)]

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::workers;

/// If the copy gives up, its last words are this worker's too.
pub fn in_copy<T: Serialize + DeserializeOwned>(work: impl FnOnce() -> T) -> io::Result<T> {
    let (mut answer, mut answering) = io::pipe()?;
    // SAFETY: the copy has this thread alone. It takes no lock that the worker's other threads use, apart
    // from the allocator's, and it leaves without running any handler or destructor.
    let copy = unsafe { libc::fork() };
    if copy < 0 {
        return Err(io::Error::last_os_error());
    }
    if copy == 0 {
        drop(answer);
        let bytes = rmp_serde::to_vec(&work()).expect("plain data always serialises");
        workers::leave(answering.write_all(&bytes).is_err().into());
    }
    drop(answering);
    let (mut bytes, mut status) = (Vec::new(), 0);
    answer.read_to_end(&mut bytes)?;
    // SAFETY: `copy` is our child, and the pointer outlives the call.
    if unsafe { libc::waitpid(copy, &mut status, 0) } < 0 {
        return Err(io::Error::last_os_error());
    }
    let status = ExitStatus::from_raw(status);
    match status.code() {
        Some(0) => rmp_serde::from_slice(&bytes).map_err(io::Error::other),
        Some(workers::GAVE_UP) => workers::leave(workers::GAVE_UP),
        _ => Err(io::Error::other(status.to_string())),
    }
}
