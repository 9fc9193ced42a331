//! The messages on a worker's pipes: a length, then MessagePack.

use std::io::{self, Read};

use serde::Serialize;

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut frame = vec![0; 4];
    rmp_serde::encode::write_named(&mut frame, message).expect("plain data always serialises");
    let length = frame.len() as u32 - 4;
    frame[..4].copy_from_slice(&length.to_le_bytes());
    frame
}

/// The next message's bytes, without the length.
pub fn read(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let mut body = vec![0; u32::from_le_bytes(length) as usize];
    pipe.read_exact(&mut body)?;
    Ok(body)
}
