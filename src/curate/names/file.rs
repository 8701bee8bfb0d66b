//! Reads a names file, as an editor or a spreadsheet has saved it.

use csv::StringRecord;

use super::{Action, Proposal, faulty};
use crate::Result;

/// The headings, as they are written. A reader needs the second and third.
pub const COLUMNS: [&str; 4] = ["action", "spelling", "name", "evidence"];

/// Each record with the line that it starts on.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Text that is flexible and valid UTF-8 has no errors.
    reader.into_records().flatten().map(move |record| {
        // A record's position is before the empty lines that lead up to it.
        let (line, byte) = record.position().map_or((0, 0), |at| (at.line(), at.byte() as usize));
        (line + text.bytes().skip(byte).take_while(|&b| b == b'\n').count() as u64, record)
    })
}

/// Without the apostrophe that keeps a spreadsheet from running a cell as a formula.
fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| rest.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t']))
        .unwrap_or(cell)
}

/// The cells of a line, with their quotation marks.
fn written_cells(line: &str, delimiter: u8) -> Vec<&str> {
    let mut is_quoted = false;
    let ends_cell = |c| {
        is_quoted ^= c == '"';
        !is_quoted && c == char::from(delimiter)
    };
    line.split(ends_cell).collect()
}

/// A line without the spaces around its cells, if it is typed with one after each delimiter. In any
/// other line a space is part of the cell, as in a spelling that differs by just that.
fn unpadded(line: &str, delimiter: u8) -> Option<String> {
    let cells = written_cells(line, delimiter);
    let is_padded = cells.len() > 1 && cells[1..].iter().all(|cell| cell.is_empty() || cell.starts_with(' '));
    is_padded.then(|| {
        cells.iter().map(|cell| cell.trim()).collect::<Vec<_>>().join(str::from_utf8(&[delimiter]).unwrap_or(","))
    })
}

fn without_padding(text: &str, delimiter: u8) -> String {
    text.lines().map(|line| unpadded(line, delimiter).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

struct Layout {
    delimiter: u8,
    /// The line of the headings.
    line: u64,
    width: usize,
    action: Option<usize>,
    spelling: usize,
    name: usize,
}

impl Layout {
    fn find(text: &str) -> Option<Layout> {
        b",;\t|".iter().find_map(|&delimiter| {
            records(&without_padding(text, delimiter), delimiter).find_map(|(line, record)| {
                let column = |wanted| record.iter().position(|cell| cell.trim().eq_ignore_ascii_case(wanted));
                let [action, spelling, name, _] = COLUMNS.map(column);
                Some(Layout { delimiter, line, width: record.len(), action, spelling: spelling?, name: name? })
            })
        })
    }

    /// `None` for an empty line, a comment, or the headings again.
    fn read(&self, line: u64, written: &str, record: &StringRecord) -> Result<Option<Proposal>, String> {
        let cell = |column: usize| unguarded(record.get(column).unwrap_or_default());
        let is_blank = |text: &str| text.trim_matches(|c: char| c.is_whitespace() || c == '\x1a').is_empty();
        let (spelling, name) = (cell(self.spelling), cell(self.name));
        let is_headings =
            spelling.trim().eq_ignore_ascii_case(COLUMNS[1]) && name.trim().eq_ignore_ascii_case(COLUMNS[2]);
        if record.iter().all(is_blank) || cell(0).starts_with('#') || is_headings {
            return Ok(None);
        }
        let action = match &*self.action.map_or("merge", cell).trim().to_lowercase() {
            "merge" => Action::Merge,
            "doubt" => Action::Doubt,
            "apart" => Action::Apart,
            other => return Err(format!("the action is {other:?}; write merge, doubt or apart")),
        };
        // Unquoted, `Reti, Richard` would be the name `Reti` with the evidence ` Richard`.
        let next = cell(self.name + 1);
        let is_forename = written.contains(&format!("{name}, {next}"))
            && !next.is_empty()
            && next.split(' ').all(|word| word.starts_with(char::is_uppercase));
        let is_quoted =
            written_cells(written, self.delimiter).get(self.name).is_some_and(|cell| cell.trim().starts_with('"'));
        let is_split = self.delimiter == b','
            && !is_quoted
            && self.name + 1 != self.spelling
            && (!name.starts_with(' ') && next.starts_with(' ') && !is_blank(next)
                || is_forename && !name.contains([',', ' ']));
        if [spelling, name].iter().any(|text| text.contains('\n')) {
            Err("a quotation mark is not closed".to_owned())
        } else if is_split
            || !record.iter().skip(self.width).all(is_blank)
            || [spelling, name].iter().any(|text| text.starts_with(" \""))
        {
            Err("the cells do not match the headings; a name with a comma needs quotation marks right around it"
                .to_owned())
        } else if is_blank(spelling) || is_blank(name) {
            Err("a spelling and a name are both needed".to_owned())
        } else {
            Ok(Some(Proposal {
                action,
                spelling: spelling.to_owned(),
                name: name.to_owned(),
                evidence: String::new(),
                line,
            }))
        }
    }
}

/// The proposals of a file, or an error that lists every line that cannot be read.
pub fn read(text: &str, file: &str) -> Result<Vec<Proposal>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "");
    let no_headings = || faulty(file, &[format!("no line has the headings {}", COLUMNS[..3].join(","))]);
    let layout = Layout::find(&text).ok_or_else(no_headings)?;
    let (mut proposals, mut faults) = (Vec::new(), Vec::new());
    let lines: Vec<_> = text.lines().collect();
    for (line, record) in records(&without_padding(&text, layout.delimiter), layout.delimiter) {
        let written = lines.get((line as usize).saturating_sub(1)).copied().unwrap_or_default();
        match layout.read(line, written, &record) {
            // Above the headings there may be a title, but sorting can put proposals there too.
            Ok(proposal) if line > layout.line || layout.action.is_some() => proposals.extend(proposal),
            Err(fault) if line > layout.line => faults.push(format!("line {line}: {fault}")),
            _ => {}
        }
    }
    if faults.is_empty() { Ok(proposals) } else { Err(faulty(file, &faults)) }
}

#[test]
fn a_space_after_each_delimiter_is_no_part_of_a_cell() {
    let pairs = |text: &str| {
        read(text, "f").map(|found| found.into_iter().map(|one| [one.spelling, one.name]).collect::<Vec<_>>())
    };
    for text in [
        "spelling, name\n\"Orlwick,T\", \"Orlwick, Tamsin\"\n",
        "\"action\", \"spelling\", \"name\", \"evidence\"\nmerge,  \"Orlwick,T\" , \"Orlwick, Tamsin\", Club List\n",
        "action,spelling,name,evidence\nmerge, \"Orlwick,T\", \"Orlwick, Tamsin\",\n",
        "action, spelling, name, evidence\nmerge,\"Orlwick,T\",\"Orlwick, Tamsin\", initials\n",
        "spelling; name\nOrlwick,T; Orlwick, Tamsin\n",
    ] {
        assert_eq!(pairs(text).unwrap(), [["Orlwick,T", "Orlwick, Tamsin"]], "{text}");
    }
    assert_eq!(pairs("action,spelling,name\nmerge, Orlwick,Orlwick\n").unwrap(), [[" Orlwick", "Orlwick"]]);
    assert!(pairs("action, spelling, name, evidence\nmerge, Orlwick T, Orlwick, Tamsin\n").is_err());
}
