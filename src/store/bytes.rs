//! The small encodings that the blobs are made of. A decoder answers `None` to any nonsense.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// LEB128: seven bits a byte, low bits first.
#[inline]
pub(super) fn put_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline]
pub(super) fn put_text(out: &mut Vec<u8>, text: &str) {
    put_varint(out, text.len() as u64);
    out.extend_from_slice(text.as_bytes());
}

/// Ends a blob with four bytes of checksum. The `seed` ties it to its place in the database.
pub(super) fn seal(mut blob: Vec<u8>, seed: u64) -> Vec<u8> {
    let sum = xxh3_64_with_seed(&blob, seed) as u32;
    blob.extend(sum.to_le_bytes());
    blob
}

pub(super) fn unseal(blob: &[u8], seed: u64) -> Option<&[u8]> {
    let (body, sum) = blob.split_last_chunk()?;
    (xxh3_64_with_seed(body, seed) as u32 == u32::from_le_bytes(*sum)).then_some(body)
}

/// What is left to read of a blob.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub(super) fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub(super) fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    #[inline]
    pub(super) fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    #[inline]
    pub(super) fn varint<T: TryFrom<u64>>(&mut self) -> Option<T> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value.try_into().ok();
            }
        }
        None
    }

    pub(super) fn text(&mut self) -> Option<&'a str> {
        let length = self.varint()?;
        str::from_utf8(self.take(length)?).ok()
    }
}
