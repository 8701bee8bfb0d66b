//! A row of any table as bytes. Each value is a byte for its type, and then a varint, or a length and bytes.

use rusqlite::types::{Value, ValueRef};

use crate::store::bytes::{Cursor, put_varint};

pub(super) fn encode(row: &rusqlite::Row) -> rusqlite::Result<Vec<u8>> {
    let mut blob = Vec::new();
    for column in 0..row.as_ref().column_count() {
        let (kind, number, bytes) = match row.get_ref(column)? {
            ValueRef::Integer(number) => (b'i', number as u64, &[][..]),
            ValueRef::Text(bytes) => (b't', bytes.len() as u64, bytes),
            ValueRef::Blob(bytes) => (b'b', bytes.len() as u64, bytes),
            _ => (b'n', 0, &[][..]),
        };
        blob.push(kind);
        put_varint(&mut blob, number);
        blob.extend(bytes);
    }
    Ok(blob)
}

pub(super) fn decode(blob: &[u8]) -> Option<Vec<Value>> {
    let (mut blob, mut values) = (Cursor(blob), Vec::new());
    while let Some(kind) = blob.byte() {
        let number: u64 = blob.varint()?;
        values.push(match kind {
            b'i' => Value::Integer(number as i64),
            b't' => Value::Text(String::from_utf8_lossy(blob.take(number as usize)?).into_owned()),
            b'b' => Value::Blob(blob.take(number as usize)?.to_vec()),
            _ => Value::Null,
        });
    }
    Some(values)
}
