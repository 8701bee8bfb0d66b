//! `.cbv` archives: a table of names and sizes, then each member as a run of blocks. Numbers are little-endian.
//!
//! The layout was found by Antoni Boucher's uncbv, apart from the checksum.

use std::io::{self, Read};

use crate::formats::binary::bytes::{Bits, before_zero, big, little};

const NAME_BYTES: usize = 132;
/// Far more than any block of a real archive unpacks to.
const MAX_BLOCK: usize = 1 << 20;
const LZ: u8 = 1;
const HUFFMAN: u8 = 2;

/// Whether a file starts as an archive does.
pub(crate) fn is_archive(head: &[u8]) -> bool {
    matches!(head, [8, 0, _, _, 173, 0, ..])
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the archive is damaged")
}

fn cut_short() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the archive is cut short")
}

fn fill(stream: &mut impl Read, buffer: &mut [u8]) -> io::Result<()> {
    stream.read_exact(buffer).map_err(|cause| match cause.kind() {
        io::ErrorKind::UnexpectedEof => cut_short(),
        _ => cause,
    })
}

/// An archive, read from front to back. As a stream, it gives the member that was named last.
pub(crate) struct Archive<R> {
    stream: R,
    /// The members to come: each name, with its sizes packed and unpacked.
    members: std::vec::IntoIter<(String, u64, u64)>,
    /// What is left of the present member.
    packed: u64,
    unpacked: u64,
    block: io::Cursor<Vec<u8>>,
}

impl<R: Read> Archive<R> {
    pub(crate) fn new(mut stream: R) -> io::Result<Archive<R>> {
        let (mut head, mut entry) = ([0; 8], [0; 173]);
        fill(&mut stream, &mut head)?;
        let mut members = Vec::new();
        for _ in 0..little(&head[2..4]) {
            fill(&mut stream, &mut entry)?;
            let name = encoding_rs::WINDOWS_1252.decode_without_bom_handling(before_zero(&entry[..NAME_BYTES])).0;
            let [packed, unpacked] = [0, 4].map(|at| u64::from(little(&entry[NAME_BYTES + at..][..4])));
            members.push((name.replace('\\', "/").replace(char::is_control, "?"), packed, unpacked));
        }
        Ok(Archive { stream, members: members.into_iter(), packed: 0, unpacked: 0, block: io::Cursor::default() })
    }

    /// Moves to the next member, and gives its name. That is for messages and is never to be used as a path.
    pub(crate) fn next_member(&mut self) -> io::Result<Option<String>> {
        if io::copy(&mut self.stream.by_ref().take(self.packed), &mut io::sink())? < self.packed {
            return Err(cut_short());
        }
        let member = self.members.next();
        (self.packed, self.unpacked) = member.as_ref().map_or((0, 0), |&(_, packed, unpacked)| (packed, unpacked));
        self.block = io::Cursor::default();
        Ok(member.map(|(name, ..)| name))
    }

    /// A block is its length, its checksum, a byte that says how it is packed, and the data.
    fn next_block(&mut self) -> io::Result<Vec<u8>> {
        let mut head = [0; 4];
        fill(&mut self.stream, &mut head)?;
        let mut bytes = vec![0; little(&head[..2]) as usize];
        self.packed = self.packed.checked_sub(4 + bytes.len() as u64).ok_or_else(damaged)?;
        fill(&mut self.stream, &mut bytes)?;
        // The sum of the words, without an odd last byte.
        let sum = bytes.as_chunks().0.iter().fold(0_u16, |sum, &word| sum.wrapping_add(u16::from_le_bytes(word)));
        let block = (head[2..] == sum.to_le_bytes()).then(|| unpack(&bytes)).flatten().ok_or_else(damaged)?;
        self.unpacked = self.unpacked.checked_sub(block.len() as u64).ok_or_else(damaged)?;
        Ok(block)
    }
}

impl<R: Read> Read for Archive<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.position() == self.block.get_ref().len() as u64 && self.unpacked > 0 {
            self.block = io::Cursor::new(self.next_block()?);
        }
        self.block.read(buffer)
    }
}

/// Unpacks a block, from the byte that says how it is packed.
pub(crate) fn unpack(block: &[u8]) -> Option<Vec<u8>> {
    let (&mode, data) = block.split_first().filter(|&(&mode, _)| mode <= LZ | HUFFMAN)?;
    let data = if mode & HUFFMAN != 0 { undo_huffman(data)? } else { data.to_vec() };
    if mode & LZ != 0 { undo_lz(&data) } else { Some(data) }
}

/// The output's size (big-endian), then for each byte a length of four bits and its code, then the data.
fn undo_huffman(mut data: &[u8]) -> Option<Vec<u8>> {
    let size = big(data.split_off(..2)?);
    let (mut bits, mut codes) = (Bits::new(data), Vec::with_capacity(256));
    for byte in 0..=255_u8 {
        let length = bits.take(4)?;
        codes.extend(Some((byte, length, bits.take(length)?)).filter(|_| length > 0));
    }
    // Indexed by the next bits: the byte whose code they start with, and that code's length.
    let width = codes.iter().map(|&(_, length, _)| length).max().unwrap_or(0);
    let mut table = vec![(0, 0); 1 << width];
    for (byte, length, code) in codes {
        let entries = &mut table[(code as usize) << (width - length)..][..1 << (width - length)];
        if entries.iter().any(|&(_, taken)| taken != 0) {
            return None;
        }
        entries.fill((byte, length as u8));
    }
    let next = |_| {
        let (byte, length) = table[bits.peek(width) as usize];
        bits.take(length.into()).filter(|_| length > 0).map(|_| byte)
    };
    (0..size).map(next).collect()
}

/// A mask of 16 bits, high bit first, tells literal bytes from runs and copies.
fn undo_lz(mut data: &[u8]) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(1 << 16);
    while let Some(mask) = data.split_off(..2).map(little) {
        for bit in (0..16).rev() {
            let Some(&first) = data.split_off_first() else { break };
            if mask >> bit & 1 == 0 {
                out.push(first);
                continue;
            }
            let mut byte = || data.split_off_first().copied();
            let (high, low, second) = (usize::from(first >> 4), usize::from(first & 15), byte()?);
            let wide = low + 16 * usize::from(second);
            match high {
                0 => out.resize(out.len() + low + 3, second),
                1 => out.resize(out.len() + wide + 19, byte()?),
                _ => {
                    let length = if high == 2 { usize::from(byte()?) + 16 } else { high };
                    let from = out.len().checked_sub(wide + 3)?;
                    // A copy may run into its own output.
                    (from..from + length).for_each(|at| out.push(out[at]));
                }
            }
        }
        if out.len() > MAX_BLOCK {
            return None;
        }
    }
    Some(out)
}
