//! Another machine: OpenSSH's server on loopback, with a user and a home of its own, and lavapipe for its GPU.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use crate::project::{Project, tool};

/// The server ends with this value.
pub struct Board {
    server: Child,
    pub files: Project,
    /// How many more large pieces may travel to the server before one connection is cut. Zero cuts none.
    until_cut: Arc<AtomicUsize>,
}

/// More than any message but a job.
const LARGE: usize = 4096;

fn listener() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

fn relay(mut from: &TcpStream, mut to: &TcpStream, until_cut: &AtomicUsize) -> io::Result<()> {
    let mut piece = vec![0; 1 << 16];
    to.set_nodelay(true)?;
    while let length @ 1.. = from.read(&mut piece).unwrap_or(0) {
        let count_down = || {
            until_cut.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |left| {
                left.checked_sub(1)
            })
        };
        if length > LARGE && count_down() == Ok(1) {
            break;
        }
        to.write_all(&piece[..length])?;
    }
    to.shutdown(Shutdown::Both)
        .and(from.shutdown(Shutdown::Both))
}

impl Board {
    /// `ssh board` reaches it, for a program whose PATH is [`Board::path`].
    pub fn start() -> Self {
        // Another test may take the free port before the server does.
        (0..10)
            .find_map(|_| Self::try_start())
            .expect("sshd does not start")
    }

    fn try_start() -> Option<Self> {
        let (files, (front, outer), inner) = (Project::new(), listener(), listener().1);
        let (root, lavapipe) = (files.path(""), tool("vulkan"));
        let (root, lavapipe) = (root.display(), lavapipe.display());
        files.shell("mkdir 'a home'; for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done").succeeds();
        files.write(
            "passwd",
            format!("board:*:4321:4321::{root}a home:/bin/sh\n"),
        );
        files.write(
            "a home/.ssh/rc",
            "echo 'A greeting, as many boards have.'\n",
        );
        files.write(
            "sshd_config",
            format!(
                "ListenAddress {inner}\nHostKey {root}host\nAuthorizedKeysFile {root}user.pub\nPidFile {root}pid\n\
                 StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nDisableForwarding yes\n\
                 LogLevel FATAL\nSetEnv SPVKILN_LAVAPIPE={lavapipe}\n"
            ),
        );
        files.write("known", format!("board {}", files.read("host.pub")));
        files.write(
            "ssh_config",
            format!(
                "Host board\nHostName 127.0.0.1\nPort {}\nUser board\nHostKeyAlias board\nUserKnownHostsFile {root}known\n\
                 IdentityFile {root}user\nIdentitiesOnly yes\nBatchMode yes\nKexAlgorithms curve25519-sha256\n",
                outer.port()
            ),
        );
        files.script(
            "bin/ssh",
            &format!("exec /usr/bin/ssh -F {root}ssh_config \"$@\""),
        );

        // In namespaces of its own it is a plain user, whoever runs the tests, and that user needs no account.
        let start = "mount --bind passwd /etc/passwd && exec setpriv --ambient-caps=-all \"$0\" -De -f \"$PWD/sshd_config\"";
        let mut unshare = files.command("unshare");
        unshare.args([
            "--map-user=4321",
            "--map-group=4321",
            "--keep-caps",
            "--mount",
            "sh",
            "-c",
            start,
        ]);
        let server = unshare
            .arg(tool("sshd/usr/sbin/sshd"))
            .stdin(Stdio::null())
            .spawn()
            .unwrap();
        let mut board = Self {
            server,
            files,
            until_cut: Arc::default(),
        };
        while !board.files.path("pid").exists() {
            if board.server.try_wait().unwrap().is_some() {
                return None;
            }
            thread::sleep(Duration::from_millis(10));
        }
        let until_cut = Arc::clone(&board.until_cut);
        thread::spawn(move || {
            for client in front.incoming().flatten() {
                let (until_cut, Ok(server)) = (Arc::clone(&until_cut), TcpStream::connect(inner))
                else {
                    continue;
                };
                thread::spawn(move || {
                    thread::scope(|scope| {
                        scope.spawn(|| relay(&server, &client, &AtomicUsize::new(0)));
                        relay(&client, &server, &until_cut)
                    })
                });
            }
        });
        Some(board)
    }

    pub fn path(&self) -> PathBuf {
        format!(
            "{}:{}",
            self.files.path("bin").display(),
            std::env::var("PATH").unwrap()
        )
        .into()
    }

    /// Cuts one connection while a job is on its way, after this many pieces of jobs.
    pub fn cut_after(&self, pieces: usize) {
        self.until_cut.store(pieces, Ordering::SeqCst);
    }

    /// Connections that are open stay so.
    pub fn stop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.stop();
    }
}
