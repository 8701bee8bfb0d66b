//! Results as CSV, whose columns are fields of their JSON. A column `a.b` is a field of a field, under the heading `b`;
//! `c=a.b` gives it another heading.

use std::io::Write;

use serde::Serialize;
use serde_json::Value;
use tabiya::formats::write::spreadsheet_text;

use super::output::Output;

/// A whole file: the headings, and a line for each item.
pub(super) fn write(
    out: &mut Output,
    fields: &[&str],
    items: impl IntoIterator<Item = impl Serialize>,
) -> anyhow::Result<()> {
    headings(out, fields)?;
    items.into_iter().try_for_each(|item| row(out, fields, &serde_json::to_value(item)?))
}

pub(super) fn headings(out: &mut Output, fields: &[&str]) -> anyhow::Result<()> {
    line(out, fields.iter().map(|field| heading_and_path(field).0.to_owned()))
}

pub(super) fn row(out: &mut Output, fields: &[&str], object: &Value) -> anyhow::Result<()> {
    let cell = |field: &&str| match heading_and_path(field).1.split('.').fold(object, |value, name| &value[name]) {
        Value::Null => String::new(),
        Value::String(text) => spreadsheet_text(text).into_owned(),
        other => other.to_string(),
    };
    line(out, fields.iter().map(cell))
}

fn heading_and_path(field: &str) -> (&str, &str) {
    field.split_once('=').unwrap_or_else(|| (field.rsplit('.').next().unwrap_or(field), field))
}

fn line(out: &mut Output, cells: impl Iterator<Item = String>) -> anyhow::Result<()> {
    let mut line = ::csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    line.write_record(cells)?;
    Ok(out.write_all(&line.into_inner()?)?)
}
