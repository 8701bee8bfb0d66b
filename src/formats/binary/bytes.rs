//! Numbers and fields in bytes.

/// A big-endian number of up to four bytes.
#[inline]
pub(crate) fn big(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

/// A little-endian number of up to four bytes.
#[inline]
pub(crate) fn little(bytes: &[u8]) -> u32 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte))
}

/// The bytes before the first zero.
pub(crate) fn before_zero(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}

/// Takes a length byte and that many bytes.
#[inline]
pub(crate) fn take_counted<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = *bytes.split_off_first()?;
    bytes.split_off(..usize::from(length))
}

/// Appends a field of a record: its length, then whatever `fill` appends.
#[inline]
pub(crate) fn put_field_with<T>(record: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    let start = record.len();
    record.extend([0; 4]);
    let outcome = fill(record);
    let length = (record.len() - start - 4) as u32;
    record[start..start + 4].copy_from_slice(&length.to_le_bytes());
    outcome
}

#[inline]
pub(crate) fn put_field(record: &mut Vec<u8>, field: &[u8]) {
    put_field_with(record, |record| record.extend_from_slice(field));
}

/// The first fields of a record. Those that it lacks are empty.
#[inline]
pub(crate) fn fields<const N: usize>(mut record: &[u8]) -> [&[u8]; N] {
    std::array::from_fn(|_| {
        let length = record.split_off(..4).map_or(0, little);
        record.split_off(..length as usize).unwrap_or_default()
    })
}

/// A stream of bits, the high bit of each byte first.
pub(crate) struct Bits<'a> {
    bytes: &'a [u8],
    read: usize,
}

impl Bits<'_> {
    pub(crate) fn new(bytes: &[u8]) -> Bits<'_> {
        Bits { bytes, read: 0 }
    }

    /// The next bits, 16 at most, with zeros past the end.
    #[inline]
    pub(crate) fn peek(&self, count: u32) -> u32 {
        let window = [0, 1, 2].map(|index| self.bytes.get(self.read / 8 + index).copied().unwrap_or(0));
        big(&window) >> (24 - self.read as u32 % 8 - count) & ((1 << count) - 1)
    }

    #[inline]
    pub(crate) fn take(&mut self, count: u32) -> Option<u32> {
        let bits = self.peek(count);
        self.read += count as usize;
        (self.read <= 8 * self.bytes.len()).then_some(bits)
    }
}
