//! What an output file should hold. A large one is made as it is written, and is never whole in memory.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

const BUFFER_BYTES: usize = 1 << 16;

/// Must write the same bytes each time.
type Maker<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a>;

pub enum Contents<'a> {
    Bytes(Cow<'a, [u8]>),
    Made(Maker<'a>),
}

impl<'a> Contents<'a> {
    pub fn of(bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self::Bytes(bytes.into())
    }

    pub fn made_by(maker: impl Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a) -> Self {
        Self::Made(Box::new(maker))
    }

    pub fn write_to(&self, mut sink: impl Write) -> io::Result<()> {
        match self {
            Self::Bytes(bytes) => sink.write_all(bytes),
            Self::Made(maker) => {
                let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, sink);
                maker(&mut buffered)?;
                buffered.flush()
            }
        }
    }

    /// Whether `path` is a plain file that holds exactly this. Stops at the first difference.
    pub fn are_in(&self, path: &Path) -> bool {
        let compare = || -> io::Result<bool> {
            let found = path.metadata()?;
            if !found.is_file()
                || matches!(self, Self::Bytes(bytes) if bytes.len() as u64 != found.len())
            {
                return Ok(false);
            }
            let mut file = Expected(BufReader::with_capacity(BUFFER_BYTES, File::open(path)?));
            self.write_to(&mut file)?;
            Ok(file.0.fill_buf()?.is_empty())
        };
        compare().unwrap_or(false)
    }
}

/// Takes only the bytes that come next in a file.
struct Expected(BufReader<File>);

impl Write for Expected {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let next = self.0.fill_buf()?;
        let length = next.len().min(bytes.len());
        if next[..length] != bytes[..length] {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.0.consume(length);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_longer_shorter_or_changed_is_not_taken_for_the_same() {
        let wanted = vec![7; 3 * BUFFER_BYTES + 1];
        let contents = Contents::made_by(|sink| {
            wanted
                .chunks(1000)
                .try_for_each(|part| sink.write_all(part))
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        let is_same = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            contents.are_in(file.path())
        };
        assert!(is_same(&wanted));
        assert!(!is_same(&wanted[1..]));
        assert!(!is_same(&[&wanted[..], &[7]].concat()));
        assert!(!is_same(&[&wanted[1..], &[8]].concat()));
        assert!(!is_same(&[]));
    }
}
