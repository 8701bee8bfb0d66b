//! A player's report as text.

use std::io::{Result, Write};

use crate::cli::explore::tree;
use crate::cli::output::{Output, printable};
use crate::cli::table::{Table, clipped, count, number, optional, percent, result_bar};
use tabiya::notation::MoveWriter;
use tabiya::stats::{ErrorRate, Errors, OpeningSummary, PlayerReport, Record, Sequence};

const SPELLINGS: usize = 6;
/// The columns of the table of ratings.
const YEARS: usize = 14;
/// A longer line of moves goes on in the next row.
const LINE_WIDTH: usize = 56;

pub(super) fn print(out: &mut Output, report: &PlayerReport) -> Result<()> {
    heading(out, report)?;
    let sides = [("White", &report.white), ("Black", &report.black)];
    let colours = sides.iter().map(|(colour, side)| (format!("As {colour}"), &side.record));
    let has_both = sides.iter().all(|(_, side)| side.record.games > 0);
    section(out, records("", colours.chain(has_both.then(|| ("In all".to_owned(), &report.record)))))?;
    let speeds = report.speeds.iter().filter(|one| one.record.games < report.record.games);
    section(out, records("Speed", speeds.map(|one| (one.speed.to_owned(), &one.record))))?;
    if report.losses_on_time > 0 {
        let part = percent(report.losses_on_time as f64 / report.record.losses() as f64);
        writeln!(out, "\nLost on time: {}, {part} of the losses", count(report.losses_on_time, "game"))?;
    }
    report.errors.iter().try_for_each(|found| errors(out, found))?;
    section(out, ratings(report))?;
    section(out, records("Opponents", report.opponents.iter().map(|one| (clipped(&one.name, 28), &one.record))))?;
    for (colour, side) in sides.into_iter().filter(|(_, side)| !side.tree.is_empty()) {
        section(out, repertoire(colour, side, &report.root))?;
        section(out, weak_lines(colour, side))?;
        section(out, departures(colour, side))?;
    }
    Ok(())
}

fn section(out: &mut Output, table: Option<Table>) -> Result<()> {
    table.map_or(Ok(()), |table| writeln!(out).and_then(|()| table.print(out)))
}

fn heading(out: &mut Output, report: &PlayerReport) -> Result<()> {
    write!(out, "{}: {}", clipped(&report.name, 60), count(report.record.games, "game"))?;
    match &report.years[..] {
        [] => {}
        [only] => write!(out, " in {}", only.year)?,
        [first, .., last] => write!(out, " from {} to {}", first.year, last.year)?,
    }
    if let Some((peak, year)) = report.years.iter().filter_map(|year| Some((year.peak?, year.year))).max() {
        write!(out, ", rated up to {peak} ({year})")?;
    }
    writeln!(out)?;
    if report.spellings.len() > 1 {
        let spellings =
            report.spellings.iter().map(|one| format!("{} ({})", clipped(&one.name, 40), number(one.games)));
        writeln!(out, "Under the names {}", some_of(spellings.collect()))?;
    }
    if !report.suggestions.is_empty() {
        let others = clipped(&report.suggestions.join(" | "), 100);
        writeln!(out, "Not counted, but spelt much the same: {others}")?;
    }
    if !report.root.moves.is_empty() {
        writeln!(out, "After {}", report.root.line)?;
    }
    Ok(())
}

/// The first few of some names.
pub(super) fn some_of(names: Vec<String>) -> String {
    let more = if names.len() > SPELLINGS { " | …" } else { "" };
    printable(&names[..names.len().min(SPELLINGS)].join(" | ")).into_owned() + more
}

fn bar(record: &Record) -> String {
    result_bar([record.wins(), record.draws, record.losses()], 10)
}

fn score(record: &Record) -> String {
    optional(record.score.map(percent))
}

/// `None` if there are no rows. An empty column is left out, as ratings are for an old master.
fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Option<Table> {
    let mut table = Table::new(&headings);
    rows.for_each(|row| table.row(row));
    table.has_rows().then(|| table.without_empty_columns())
}

fn records<'a>(title: &str, rows: impl Iterator<Item = (String, &'a Record)>) -> Option<Table> {
    let row = |(name, record): (String, &Record)| {
        let [games, wins, draws, losses] = [record.games, record.wins(), record.draws, record.losses()].map(number);
        let [opponents, performance, last] =
            [record.average_opponent_rating, record.reliable_performance(), record.last_year].map(optional);
        [name, games, wins, draws, losses, bar(record), score(record), opponents, performance, last]
    };
    let headings = [title, ">Games", ">█ Won", ">▒ Drawn", ">░ Lost", "", ">Score", ">Against", ">Perf", ">Last"];
    table(headings, rows.filter(|(_, record)| record.games > 0).map(row))
}

fn errors(out: &mut Output, errors: &Errors) -> Result<()> {
    let row = |name: String, rate: &ErrorRate| {
        let [moves, inaccuracies, mistakes, blunders] =
            [rate.moves, rate.inaccuracies, rate.mistakes, rate.blunders].map(number);
        [name, moves, inaccuracies, mistakes, blunders, format!("{:.1}%", 100.0 * rate.rate)]
    };
    let time = |seconds: u32| if seconds < 60 { format!("{seconds} s") } else { format!("{} min", seconds / 60) };
    let phases = errors.phases.iter().map(|one| row(one.phase.name().to_owned(), &one.errors));
    let clocks = errors.time_left.iter().map(|one| {
        let name = match one.under {
            None => format!("{} or more left", time(one.from)),
            Some(under) if one.from == 0 => format!("under {} left", time(under)),
            Some(under) => format!("{} to {} left", time(one.from), time(under)),
        };
        row(name, &one.errors)
    });
    let title = format!("Errors in {} with evaluations", count(errors.games, "game"));
    let rows = [row("all".to_owned(), &errors.errors)].into_iter().chain(phases).chain(clocks);
    section(out, table([&title, ">Moves", ">?!", ">?", ">??", ">? or ??"], rows))
}

/// A long career is shown by every second or third year, counted back from the last.
fn ratings(report: &PlayerReport) -> Option<Table> {
    let rated: Vec<_> = report.years.iter().filter(|year| year.record.average_rating.is_some()).collect();
    let step = rated.len().div_ceil(YEARS).max(1);
    let shown: Vec<_> = rated.iter().rev().step_by(step).rev().collect();
    let years: Vec<_> = shown.iter().map(|year| format!(">{}", year.year)).collect();
    let mut table = Table::new(&["Year"].into_iter().chain(years.iter().map(String::as_str)).collect::<Vec<_>>());
    let mut row = |label: &str, cell: fn(&Record) -> String| {
        table.row([label.to_owned()].into_iter().chain(shown.iter().map(|year| cell(&year.record))));
    };
    row("Rating", |record| optional(record.average_rating));
    row("Perf", |record| optional(record.reliable_performance()));
    row("Games", |record| number(record.games));
    (!shown.is_empty()).then_some(table)
}

fn repertoire(colour: &str, side: &OpeningSummary, root: &Sequence) -> Option<Table> {
    let runs = tree::runs(&side.tree, root.writer(0), root.opening.as_ref());
    let rows = runs.into_iter().map(|tree::Run { text, stats, name, .. }| {
        let [performance, last] = [stats.reliable_performance(), stats.last_year].map(optional);
        [text, number(stats.games), bar(stats), score(stats), performance, last, name]
    });
    table([&format!("Repertoire as {colour}"), ">Games", "", ">Score", ">Perf", ">Last", "Opening"], rows)
}

/// A line's text, broken into rows that start with a move's number.
fn broken(sequence: &Sequence) -> Vec<String> {
    let (mut writer, mut rows) = (MoveWriter::new(&sequence.start, sequence.notation), Vec::<String>::new());
    let (odd, rest) = sequence.moves.split_at(usize::from(!sequence.start.white_to_move()).min(sequence.moves.len()));
    for pair in odd.chunks(1).chain(rest.chunks(2)) {
        let text = writer.numbered(pair);
        match rows.last_mut() {
            Some(row) if row.chars().count() + text.chars().count() < LINE_WIDTH => row.extend([" ", &text]),
            Some(_) => rows.push(format!("  {text}")),
            None => rows.push(text),
        }
    }
    rows
}

/// The rows of a line, with its figures beside the first.
fn line_rows<const N: usize>(sequence: &Sequence, mut cells: [String; N]) -> Vec<[String; N]> {
    let row = |text| {
        cells[0] = text;
        std::mem::replace(&mut cells, [const { String::new() }; N])
    };
    broken(sequence).into_iter().map(row).collect()
}

fn weak_lines(colour: &str, side: &OpeningSummary) -> Option<Table> {
    let rows = side.weak_lines.iter().flat_map(|line| {
        let (record, name) =
            (&line.record, line.sequence.opening.as_ref().map(|opening| tree::short_name(opening, None)));
        let (games, last) = (number(record.games), optional(record.last_year));
        let cells = [String::new(), games, score(record), percent(line.expected), last, optional(name)];
        line_rows(&line.sequence, cells)
    });
    table([&format!("Weakest lines as {colour}"), ">Games", ">Score", ">Expected", ">Last", "Opening"], rows)
}

fn departures(colour: &str, side: &OpeningSummary) -> Option<Table> {
    let rows = side.departures.iter().flat_map(|line| {
        let (sequence, record) = (&line.sequence, &line.record);
        let usual = format!("{} ({})", sequence.writer(1).numbered(&[line.usual_move]), percent(line.usual_share));
        let (games, last) = (number(record.games), optional(record.last_year));
        let cells = [String::new(), games, score(record), last, percent(line.share), percent(line.others_share), usual];
        line_rows(sequence, cells)
    });
    let title = format!("Unusual moves as {colour}");
    table([&title, ">Games", ">Score", ">Last", ">Chooses", ">Others", "Others prefer"], rows)
}
