//! What the operating system knows of this process. The C calls that workers need are all here.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The running program's file.
pub fn own_executable() -> io::Result<PathBuf> {
    // This name still leads to the running program after an upgrade has replaced its file.
    let running = Path::new("/proc/self/exe");
    if cfg!(any(target_os = "linux", target_os = "android")) && running.exists() {
        return Ok(running.to_owned());
    }
    // A bare sandbox has no /proc.
    std::env::current_exe()
        .or_else(|error| std::env::args_os().next().map(PathBuf::from).ok_or(error))
}

/// This program's file by its own name, even when it was started through a dynamic linker.
pub fn own_program() -> io::Result<PathBuf> {
    match linker_arguments().pop() {
        Some(program) => std::path::absolute(program),
        None => std::env::current_exe(),
    }
}

/// Takes standard output for the caller alone; whatever else prints there goes to standard error.
#[cfg(unix)]
pub fn take_stdout() -> io::Result<impl Write + Send> {
    use std::os::fd::AsFd;
    let private = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors are open, and no Rust value owns descriptor 1.
    match unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(std::fs::File::from(private)),
    }
}

#[cfg(not(unix))]
pub fn take_stdout() -> io::Result<impl Write + Send> {
    Ok(io::stdout())
}

/// A crash is reported by the parent; a core file of a large stack would only fill the user's folder.
pub fn forbid_core_dumps() {
    #[cfg(unix)]
    // SAFETY: the pointer is to a whole `rlimit` that outlives the call.
    unsafe {
        libc::setrlimit(
            libc::RLIMIT_CORE,
            &libc::rlimit {
                rlim_cur: 0,
                rlim_max: 0,
            },
        );
    }
}

/// The most memory that this process has held, in bytes.
pub fn peak_memory() -> u64 {
    #[cfg(unix)]
    {
        // SAFETY: all zeroes is a valid `rusage`, and the pointer outlives the call.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &mut usage);
            usage
        };
        usage.ru_maxrss as u64
            * if cfg!(target_vendor = "apple") {
                1
            } else {
                1024
            }
    }
    #[cfg(windows)]
    {
        /// `PROCESS_MEMORY_COUNTERS`.
        #[repr(C)]
        #[derive(Default)]
        struct Counters {
            size: u32,
            page_faults: u32,
            peak_working_set: usize,
            others: [usize; 7],
        }
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn GetCurrentProcess() -> isize;
            fn K32GetProcessMemoryInfo(process: isize, counters: *mut Counters, size: u32) -> i32;
        }
        let mut counters = Counters::default();
        // SAFETY: the pointer is to a whole structure of the size that is given.
        unsafe {
            K32GetProcessMemoryInfo(
                GetCurrentProcess(),
                &mut counters,
                size_of::<Counters>() as u32,
            )
        };
        counters.peak_working_set as u64
    }
}

/// Ends the process at once. In a forked copy, the exit handlers of a driver would act on the original's device.
pub fn leave(status: i32) -> ! {
    // SAFETY: this call has no conditions.
    unsafe { libc::_exit(status) }
}

/// Ends this process and, if it leads a process group, every other member.
pub fn kill_own_group() -> ! {
    #[cfg(unix)]
    // SAFETY: these calls have no conditions.
    unsafe {
        libc::killpg(libc::getpid(), libc::SIGKILL);
    }
    leave(0)
}

/// When this program was started as `ld.so OPTIONS PROGRAM`, the running file is the linker, and a
/// worker needs `OPTIONS PROGRAM` again. The linker hides them from the program, but not from /proc.
pub fn linker_arguments() -> Vec<OsString> {
    #[cfg(target_os = "linux")]
    if let Ok(line) = std::fs::read("/proc/self/cmdline") {
        use std::os::unix::ffi::OsStringExt;
        let all: Vec<&[u8]> = line
            .strip_suffix(b"\0")
            .unwrap_or(&line)
            .split(|&byte| byte == 0)
            .collect();
        let hidden = all.len().saturating_sub(std::env::args_os().len());
        return all[1..=hidden]
            .iter()
            .map(|argument| OsString::from_vec(argument.to_vec()))
            .collect();
    }
    Vec::new()
}
