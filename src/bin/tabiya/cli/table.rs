//! Results as tables, JSON and CSV.

use std::io::Write;

use comfy_table::{CellAlignment, presets};
use serde::Serialize;
use serde_json::Value;
use tabiya::formats::write::spreadsheet_text;

use super::output::{Output, printable};

/// `--format`, for results that are not games.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Listing {
    #[default]
    Table,
    Json,
    Csv,
}

/// `434,846`
pub(super) fn number(value: u64) -> String {
    indicatif::HumanCount(value).to_string()
}

/// `1 game`, `2 games`
pub(super) fn count(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// `54%`, from a fraction.
pub(super) fn percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}

/// An empty cell for `None`.
pub(super) fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Text from a file as one line of at most `width` columns.
pub(super) fn clipped(text: &str, width: usize) -> String {
    console::truncate_str(&printable(text).replace(['\n', '\t'], " "), width, "…").into_owned()
}

/// Wins, draws and losses in proportion, in three shades that need no colour.
pub(super) fn result_bar([wins, draws, losses]: [u64; 3], width: usize) -> String {
    let total = wins + draws + losses;
    let cells = |games: u64| (games * width as u64 + total / 2).checked_div(total).map(|cells| cells as usize);
    match (cells(wins), cells(wins + draws)) {
        (Some(won), Some(unbeaten)) => {
            ["█".repeat(won), "▒".repeat(unbeaten - won), "░".repeat(width - unbeaten)].concat()
        }
        _ => String::new(),
    }
}

/// Columns with no rules between them.
pub(super) struct Table(comfy_table::Table);

impl Table {
    /// A heading that starts with `>` aligns its column to the right. With no text in any, there
    /// is no heading line.
    pub(super) fn new(headings: &[&str]) -> Table {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(headings.iter().map(|heading| heading.trim_start_matches('>')));
        for (column, heading) in table.column_iter_mut().zip(headings) {
            column.set_padding((0, 2));
            column.set_cell_alignment(if heading.starts_with('>') {
                CellAlignment::Right
            } else {
                CellAlignment::Left
            });
        }
        Table(table)
    }

    pub(super) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.add_row(cells.into_iter().map(|cell| printable(&cell).replace(['\n', '\t'], " ")));
    }

    /// Prints nothing if there are no rows. On a terminal, lines are cut at its edge.
    pub(super) fn print(&self, out: &mut Output) -> std::io::Result<()> {
        self.print_with_notes(out, &[])
    }

    /// The same, with a line of text under each row.
    pub(super) fn print_with_notes(&self, out: &mut Output, notes: &[String]) -> std::io::Result<()> {
        let width = console::Term::stdout()
            .size_checked()
            .filter(|_| out.is_terminal())
            .map_or(usize::MAX, |(_, width)| width.into());
        for (index, line) in self.0.lines().enumerate().filter(|_| !self.0.is_empty()) {
            let line = console::truncate_str(line.trim_end(), width, "…");
            match index {
                0 if line.is_empty() => {}
                0 if out.has_colour() => out.styled(&format!("{}\n", console::style(line).bold()))?,
                _ => writeln!(out, "{line}")?,
            }
            if let Some(note) = index.checked_sub(1).and_then(|row| notes.get(row)) {
                writeln!(out, "{}", clipped(&format!("      {note}"), width))?;
            }
        }
        Ok(())
    }
}

/// Writes the heading line of a CSV file whose columns are JSON fields. `a.b` is a field of a
/// field, under the heading `b`; `c=a.b` gives it another heading.
pub(super) fn csv_heading(out: &mut Output, fields: &[&str]) -> anyhow::Result<()> {
    csv_line(out, fields.iter().map(|field| heading_and_path(field).0.to_owned()))
}

fn heading_and_path(field: &str) -> (&str, &str) {
    field.split_once('=').unwrap_or_else(|| (field.rsplit('.').next().unwrap_or(field), field))
}

/// Writes some fields of each item as a line of CSV.
pub(super) fn csv_rows(
    out: &mut Output,
    fields: &[&str],
    items: impl IntoIterator<Item = impl Serialize>,
) -> anyhow::Result<()> {
    for item in items {
        let object = serde_json::to_value(item)?;
        let cell = |field: &&str| match heading_and_path(field).1.split('.').fold(&object, |value, name| &value[name]) {
            Value::Null => String::new(),
            Value::String(text) => spreadsheet_text(text).into_owned(),
            other => other.to_string(),
        };
        csv_line(out, fields.iter().map(cell))?;
    }
    Ok(())
}

/// A whole CSV file.
pub(super) fn csv(
    out: &mut Output,
    fields: &[&str],
    items: impl IntoIterator<Item = impl Serialize>,
) -> anyhow::Result<()> {
    csv_heading(out, fields).and_then(|()| csv_rows(out, fields, items))
}

fn csv_line(out: &mut Output, cells: impl Iterator<Item = String>) -> anyhow::Result<()> {
    let mut line = ::csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    line.write_record(cells)?;
    Ok(out.write_all(&line.into_inner()?)?)
}
