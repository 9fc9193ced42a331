//! Processor time, by which limits are counted so that a busy machine does not change a verdict.

#![allow(unsafe_code)]

use std::time::Duration;

/// What all threads of this process have used. A forked copy starts again from zero.
pub fn processor_time() -> Duration {
    #[cfg(unix)]
    {
        // SAFETY: all zeroes is a valid `timespec`, and the pointer outlives the call.
        let time = unsafe {
            let mut time: libc::timespec = std::mem::zeroed();
            libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time);
            time
        };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }
    #[cfg(windows)]
    {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn GetCurrentProcess() -> isize;
            fn GetProcessTimes(
                process: isize,
                made: *mut u64,
                ended: *mut u64,
                kernel: *mut u64,
                user: *mut u64,
            ) -> i32;
        }
        let [mut made, mut ended, mut kernel, mut user] = [0; 4];
        // SAFETY: each pointer is to the eight bytes of a `FILETIME`.
        unsafe {
            GetProcessTimes(
                GetCurrentProcess(),
                &mut made,
                &mut ended,
                &mut kernel,
                &mut user,
            )
        };
        Duration::from_nanos((kernel + user) * 100)
    }
}

/// What the processes of a group have used, with those that they have waited for. `None` where there is no /proc.
pub fn processor_time_of_group(group: u32) -> Option<Duration> {
    // The places in /proc/PID/stat, counted from after the program's name. Times are in hundredths of a second.
    const GROUP: usize = 2;
    const TIMES: std::ops::Range<usize> = 11..15;
    let of_process = |entry: std::fs::DirEntry| {
        entry.file_name().to_str()?.parse::<u32>().ok()?;
        let status = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let fields = Vec::from_iter(status.rsplit_once(')')?.1.split_whitespace());
        let times = fields
            .get(TIMES)
            .filter(|_| fields[GROUP] == group.to_string())?;
        Some(
            times
                .iter()
                .flat_map(|time| time.parse::<u64>())
                .sum::<u64>(),
        )
    };
    let times = std::fs::read_dir("/proc")
        .ok()?
        .flatten()
        .filter_map(of_process);
    times
        .reduce(|a, b| a + b)
        .map(|ticks| Duration::from_millis(ticks * 10))
}
