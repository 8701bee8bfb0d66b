//! Lists of offsets in a segment, as Rice-coded gaps, each with a few bits of payload.
//!
//! With `k` the whole bits of the span divided by the length of the list, an item is its gap's quotient
//! by `2^k` as that many zeros and a one, the payload, and the gap's remainder in `k` bits. Bits fill
//! bytes from the low end, and a list is padded to a whole byte.

/// The shape of a list, which its reader must know.
#[derive(Clone, Copy)]
pub(super) struct List {
    pub length: usize,
    /// Every offset is below this, which is at most `2^20`.
    pub span: u32,
    /// At most 12.
    pub payload_bits: u32,
}

impl List {
    fn k(self) -> u32 {
        (self.span as usize / self.length.max(1)).max(1).ilog2()
    }

    /// Appends the items: offsets that never fall, each shifted above its payload.
    #[inline(never)]
    pub(super) fn put(self, out: &mut Vec<u8>, items: impl Iterator<Item = u32>) {
        let (low_bits, offsets, start) = (self.k() + self.payload_bits, u32::MAX << self.payload_bits, out.len());
        out.resize(start + (self.length * (1 + low_bits as usize) + (self.span >> self.k()) as usize) / 8 + 16, 0);
        // `pending` holds the `count` bits that follow `room[..at]`.
        let (room, mut at, mut pending, mut count, mut last) = (&mut out[start..], 0_u32, 0_u64, 0, 0);
        for item in items {
            let gap = u64::from(item - std::mem::replace(&mut last, item & offsets));
            count += (gap >> low_bits) as u32;
            if count > 24 {
                // The room is all zeros already, and what is pending has been written.
                std::hint::cold_path();
                (at, pending, count) = (at + count / 8, 0, count % 8);
            }
            pending |= ((gap & !(u64::MAX << low_bits)) * 2 + 1) << count;
            count += 1 + low_bits;
            room[at as usize..at as usize + 8].copy_from_slice(&pending.to_le_bytes());
            (at, pending, count) = (at + count / 8, pending >> (count & 56), count % 8);
        }
        out.truncate(start + at as usize + usize::from(count > 0));
    }

    /// Shows `visit` each offset and payload, and returns the bytes after the list.
    #[inline(always)]
    pub(super) fn get(self, bytes: &[u8], mut visit: impl FnMut(u32, u32)) -> Option<&[u8]> {
        let (k, mut at, mut offset) = (self.k(), 0, 0_u64);
        // At least the next 57 bits, with zeros past the end.
        let peek = |at: usize| {
            let rest = bytes.get(at / 8..)?;
            let short = || std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0));
            Some(u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(short)) >> (at % 8))
        };
        for _ in 0..self.length {
            let mut word = peek(at)?;
            while word.trailing_zeros() >= 24 {
                (at, offset) = (at + 24, offset + (24 << k));
                word = peek(at)?;
            }
            let zeros = word.trailing_zeros();
            word >>= zeros + 1;
            offset += u64::from(zeros) << k | word >> self.payload_bits & ((1 << k) - 1);
            at += (zeros + 1 + k + self.payload_bits) as usize;
            if offset >= self.span.into() {
                return None;
            }
            visit(offset as u32, word as u32 & ((1 << self.payload_bits) - 1));
        }
        bytes.get(at.div_ceil(8)..)
    }
}

#[test]
fn lists_come_back() {
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..400 {
        let list = List { length: rng.usize(..300), span: rng.u32(1..=1 << (round % 21)), payload_bits: round % 13 };
        // Half of the lists crowd at both ends, which makes a long gap.
        let crowded = |offset: u32| if offset.is_multiple_of(2) { offset / 64 } else { list.span - 1 };
        let offsets = (0..list.length).map(|_| rng.u32(..list.span));
        let mut offsets: Vec<_> = offsets.map(|offset| if round % 2 == 0 { crowded(offset) } else { offset }).collect();
        offsets.sort_unstable();
        let items: Vec<_> = offsets.into_iter().map(|offset| (offset, rng.u32(..1 << list.payload_bits))).collect();
        let (mut blob, mut read) = (vec![1], Vec::new());
        list.put(&mut blob, items.iter().map(|(offset, payload)| offset << list.payload_bits | payload));
        blob.push(0xff);
        assert_eq!(list.get(&blob[1..], |offset, payload| read.push((offset, payload))), Some(&[0xff][..]));
        assert_eq!(read, items);
        assert!(list.length == 0 || list.get(&blob[1..blob.len() - 2], |_, _| {}).is_none());
    }
}
