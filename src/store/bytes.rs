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

/// The Rice parameter for `count` sorted numbers spread over `range`.
pub(super) fn rice_parameter(range: u64, count: usize) -> u32 {
    (range / count.max(1) as u64).max(1).ilog2()
}

/// Appends bits to a blob, low bits first.
pub(super) struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    /// The bits after those in `out`: fewer than eight between calls.
    pending: u64,
    count: u32,
}

impl<'a> BitWriter<'a> {
    pub(super) fn new(out: &'a mut Vec<u8>) -> BitWriter<'a> {
        BitWriter { out, pending: 0, count: 0 }
    }

    /// Writes a value of at most 56 bits.
    #[inline(always)]
    fn put(&mut self, value: u64, bits: u32) {
        self.pending |= value << self.count;
        self.count += bits;
        // Writing all eight bytes and taking some back needs no branch.
        let whole = self.count / 8;
        let length = self.out.len() + whole as usize;
        self.out.extend_from_slice(&self.pending.to_le_bytes());
        self.out.truncate(length);
        self.pending >>= 8 * whole;
        self.count %= 8;
    }

    /// The quotient by `2^k` as that many zeros and a one, the remainder in `k` bits, and then a
    /// `payload`. `k` and `payload_bits` are at most 24 each.
    #[inline(always)]
    pub(super) fn put_rice(&mut self, value: u32, k: u32, payload: u32, payload_bits: u32) {
        let (mut zeros, bits) = (value >> k, 1 + k + payload_bits);
        while zeros > 56 - bits {
            let some = zeros.min(56);
            self.put(0, some);
            zeros -= some;
        }
        let code = (u64::from(payload) << k | u64::from(value & ((1 << k) - 1))) << 1 | 1;
        self.put(code << zeros, zeros + bits);
    }

    pub(super) fn finish(self) {
        self.out.extend((self.count > 0).then_some(self.pending as u8));
    }
}

pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> BitReader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> BitReader<'a> {
        BitReader { bytes, at: 0 }
    }

    /// At least the next 56 bits, with zeros past the end.
    #[inline]
    fn peek(&self) -> Option<u64> {
        let rest = self.bytes.get(self.at / 8..)?;
        let word =
            rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0)));
        Some(u64::from_le_bytes(word) >> (self.at % 8))
    }

    #[inline]
    pub(super) fn get(&mut self, bits: u32) -> Option<u32> {
        let value = self.peek()? & ((1 << bits) - 1);
        self.at += bits as usize;
        Some(value as u32)
    }

    #[inline]
    pub(super) fn get_rice(&mut self, k: u32) -> Option<u32> {
        let mut quotient = 0_u64;
        loop {
            let zeros = self.peek()?.trailing_zeros().min(56);
            quotient += u64::from(zeros);
            self.at += zeros as usize;
            if zeros < 56 {
                self.at += 1;
                return (quotient << k | u64::from(self.get(k)?)).try_into().ok();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rice_codes_come_back() {
        let mut rng = fastrand::Rng::with_seed(3);
        let values: Vec<_> = (0..2000).map(|i| (rng.u32(..=(1 << (i % 22)) * (1 + i % 199)), i % 22)).collect();
        let mut blob = Vec::new();
        let mut writer = BitWriter::new(&mut blob);
        values.iter().for_each(|&(value, k)| writer.put_rice(value, k, k, 5));
        writer.finish();
        let mut reader = BitReader::new(&blob);
        for (value, k) in values {
            assert_eq!((reader.get_rice(k), reader.get(5)), (Some(value), Some(k)));
        }
        assert_eq!(reader.get_rice(0), None);
    }
}
