//! Results as tables of text.

use std::io::Write;

use console::{Alignment, measure_text_width, pad_str, truncate_str};

use super::output::{Output, printable};

/// `--format`, for results that are not games.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Listing {
    #[default]
    Table,
    Json,
    Csv,
}

/// `--format`, for results that can also be written as games.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Table,
    Json,
    Csv,
    Pgn,
}

impl Format {
    /// `None` for PGN.
    pub(super) fn listing(self) -> Option<Listing> {
        match self {
            Format::Table => Some(Listing::Table),
            Format::Json => Some(Listing::Json),
            Format::Csv => Some(Listing::Csv),
            Format::Pgn => None,
        }
    }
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

fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// Text from a file as one line of at most `width` columns.
pub(super) fn clipped(text: &str, width: usize) -> String {
    truncate_str(&one_line(text), width, "…").into_owned()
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

const GAP: &str = "  ";

#[derive(Clone, Copy, PartialEq)]
enum Column {
    /// To the left. It may be shortened.
    Text,
    /// To the left, and of no use unless whole, as a line of moves is.
    Whole,
    /// To the right.
    Number,
}

/// Columns with no rules between them.
pub(super) struct Table {
    columns: Vec<Column>,
    /// The headings come first.
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A heading starts with `>` for a column of numbers, and with `<` for text that must stay whole. With no text in
    /// any, there is no heading line.
    pub(super) fn new(headings: &[impl AsRef<str>]) -> Table {
        let read = |heading: &str| match heading.split_at_checked(1) {
            Some((">", text)) => (Column::Number, text.to_owned()),
            Some(("<", text)) => (Column::Whole, text.to_owned()),
            _ => (Column::Text, heading.to_owned()),
        };
        let (columns, texts) = headings.iter().map(|heading| read(heading.as_ref())).unzip();
        Table { columns, rows: vec![texts] }
    }

    /// A cell for each heading, or for the first few.
    pub(super) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().map(|cell| one_line(&cell)).collect());
    }

    pub(super) fn has_rows(&self) -> bool {
        self.rows.len() > 1
    }

    /// Leaves out each column that no row fills, apart from the first.
    pub(super) fn without_empty_columns(mut self) -> Table {
        for column in (1..self.columns.len()).rev() {
            if self.rows[1..].iter().all(|row| row.get(column).is_none_or(String::is_empty)) {
                self.columns.remove(column);
                for row in self.rows.iter_mut().filter(|row| column < row.len()) {
                    row.remove(column);
                }
            }
        }
        self
    }

    /// The width of each column, and 0 for one that is left out to fit into `room`. Texts are shortened first, then the
    /// bars go, and then the texts at the end. A number is never cut, so a table that still does not fit is left to wrap.
    fn widths(&self, room: usize) -> Vec<usize> {
        let cells = |column: usize| self.rows.iter().filter_map(move |row| row.get(column));
        let columns = 0..self.columns.len();
        let natural: Vec<_> = columns
            .clone()
            .map(|column| cells(column).map(|cell| measure_text_width(cell)).fold(1, usize::max))
            .collect();
        let is_bar = |column| cells(column).any(|cell| cell.starts_with(|c| ('█'..='▒').contains(&c)));
        let is_text = |column: usize| self.columns[column] == Column::Text && !is_bar(column);
        let total =
            |widths: &[usize]| widths.iter().filter(|&&width| width > 0).map(|width| width + GAP.len()).sum::<usize>();
        if total(&natural).saturating_sub(GAP.len()) <= room {
            return natural;
        }
        for (shortest, has_bars, dropped) in [(14, true, 0), (12, false, 0), (10, false, 1), (10, false, 3)] {
            let mut widths = natural.clone();
            let mut texts: Vec<_> = columns.clone().filter(|&column| is_text(column)).collect();
            columns.clone().filter(|&column| !has_bars && is_bar(column)).for_each(|column| widths[column] = 0);
            for end in columns.clone().rev().take(dropped) {
                let Some(last) = texts.pop_if(|last| *last == end) else { break };
                widths[last] = 0;
            }
            while total(&widths).saturating_sub(GAP.len()) > room
                && let Some(&widest) = texts.iter().filter(|&&at| widths[at] > shortest).max_by_key(|&&at| widths[at])
            {
                widths[widest] -= 1;
            }
            if total(&widths).saturating_sub(GAP.len()) <= room {
                return widths;
            }
        }
        natural
    }

    fn lines(&self, room: usize) -> impl Iterator<Item = String> {
        let widths = self.widths(room);
        self.rows.iter().map(move |row| {
            let cells = row.iter().zip(&widths).zip(&self.columns).filter(|((_, width), _)| **width > 0);
            let fit = |((cell, &width), &column): ((&String, _), _)| {
                let side = if column == Column::Number { Alignment::Right } else { Alignment::Left };
                let cell = if measure_text_width(cell) > width { &*truncate_str(cell, width, "…") } else { cell };
                pad_str(cell, width, side, None).into_owned()
            };
            cells.map(fit).collect::<Vec<_>>().join(GAP)
        })
    }

    /// Prints nothing if there are no rows. On a terminal, the table is fitted to its width.
    pub(super) fn print(&self, out: &mut Output) -> std::io::Result<()> {
        self.print_with_notes(out, &[])
    }

    /// The same, with a line of text under each row.
    pub(super) fn print_with_notes(&self, out: &mut Output, notes: &[String]) -> std::io::Result<()> {
        let width = console::Term::stdout()
            .size_checked()
            .filter(|_| out.is_terminal())
            .map_or(usize::MAX, |(_, width)| width.into());
        for (index, line) in self.lines(width).enumerate().filter(|_| self.has_rows()) {
            let line = line.trim_end();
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

#[test]
fn a_narrow_terminal_loses_text_and_bars_but_no_number() {
    let mut table = Table::new(&["Player", "", ">Games", "Event"]);
    table.row(["Capablanca, Jose Raul", "████▒▒░░", "1,234", "Hastings Victory Congress"].map(str::to_owned));
    for (room, line) in [
        (80, "Capablanca, Jose Raul  ████▒▒░░  1,234  Hastings Victory Congress"),
        (50, "Capablanca, Jos…  ████▒▒░░  1,234  Hastings Victo…"),
        (35, "Capablanca, …  1,234  Hastings Vic…"),
        (20, "Capablanca, …  1,234"),
        (9, "Capablanca, Jose Raul  ████▒▒░░  1,234  Hastings Victory Congress"),
    ] {
        assert_eq!(table.lines(room).nth(1).unwrap(), line);
    }
    table.columns[0] = Column::Whole;
    assert_eq!(table.lines(30).nth(1).unwrap(), "Capablanca, Jose Raul  1,234");
}
