use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, BufWriter, Lines, Seek, Write};
use std::path::PathBuf;

use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::args::FilterArgs;
use super::change::{self, RemovalArgs, Summary, Target};
use super::csv;
use super::output::Output;
use super::reporter::Reporter;
use super::table::{Listing, clipped, count, number};
use tabiya::curate::{self, Deduped, Finding, Member};
use tabiya::{Database, Error};

/// Find games that are there more than once, and keep the best copy
///
/// Finds copies with the same moves, truncated copies and transposed ones, where the players, date, round and result
/// agree. The copy that is kept takes the tags and annotations that only the others have. Only reports, unless --apply is
/// given. With filters, only the games that meet them are compared.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya dedupe games.db -o removed.pgn --apply")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    #[command(flatten)]
    removal: RemovalArgs,
    #[command(flatten)]
    filters: FilterArgs,
}

const FIELDS: &[&str] =
    &["group", "action", "reason", "id", "white", "black", "event", "date", "round", "result", "plies"];

fn members(finding: &Finding) -> impl Iterator<Item = (&'static str, &Member)> {
    let removed = finding.remove.iter().map(|copy| ("remove", copy));
    [("keep", &finding.keep)].into_iter().chain(removed).chain(finding.doubtful.iter().map(|copy| ("doubt", copy)))
}

fn write_text(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    for (action, Member { id, white, black, event, date, round, result, plies, reason, .. }) in members(finding) {
        let [white, black, event, date, round] = [white, black, event, date, round].map(|text| clipped(text, 40));
        let (result, moves) = (result.as_str(), count(plies.div_ceil(2) as u64, "move"));
        let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        writeln!(
            out,
            "{action:6} {id:>7}  {white} - {black}  {event}  {date}  round {round}  {result}  {moves}{reason}"
        )?;
    }
    let notes = (finding.added_notes > 0).then(|| count(finding.added_notes as u64, "annotation"));
    let gains: Vec<_> = finding.filled_tags.iter().map(|tag| clipped(tag, 40)).chain(notes).collect();
    if !gains.is_empty() {
        writeln!(out, "{:16}game {} gains {}", "", finding.keep.id, gains.join(", "))?;
    }
    writeln!(out)
}

/// One line of JSON for each row of the CSV.
fn write_rows(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    members(finding).try_for_each(|(action, member)| {
        let mut row = serde_json::to_value(member)?;
        (row["group"], row["action"]) = (serde_json::to_value(finding.keep.id)?, action.into());
        writeln!(out, "{row}")
    })
}

#[derive(Serialize)]
#[serde(bound = "R: BufRead")]
struct Report<'a, R> {
    #[serde(flatten)]
    summary: Summary<&'a Deduped>,
    #[serde(serialize_with = "json_lines")]
    details: RefCell<Lines<R>>,
}

/// A list that is read as it is written, since it may not fit in memory.
fn json_lines<S: Serializer>(lines: &RefCell<Lines<impl BufRead>>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut list = serializer.serialize_seq(None)?;
    for line in &mut *lines.borrow_mut() {
        let value: Value = serde_json::from_str(&line.map_err(S::Error::custom)?).map_err(S::Error::custom)?;
        serde::ser::SerializeSeq::serialize_element(&mut list, &value)?;
    }
    serde::ser::SerializeSeq::end(list)
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let RemovalArgs { apply, format, .. } = args.removal;
    let (filter, saved) = (args.filters.filter()?, args.removal.open(&args.db)?);
    let reporter = Reporter::new().catching_interrupts();
    let mut database = Database::open_with(&args.db, &reporter)?;
    let target = Target::new(&mut database, apply, &reporter)?;
    // The report waits until the work is done, so that a pager or a closed pipe cannot stop that.
    let mut report = BufWriter::new(tempfile::spooled_tempfile(16 << 20));
    let (mut plan, counts) = curate::dedupe(&target, &filter, &reporter, |finding| {
        let written = match format {
            Listing::Table => write_text(&mut report, finding),
            Listing::Csv => write_rows(&mut report, finding),
            Listing::Json => {
                serde_json::to_writer(&mut report, finding).map_err(io::Error::from).and_then(|()| writeln!(report))
            }
        };
        written.map_err(Error::Output)
    })?;
    report.rewind()?;
    if !args.filters.given().is_empty() {
        plan.describe(&change::describe(args.filters.given()));
    }
    saved.save(|out, path| plan.save_removed(&target, out, Some(path)))?;
    let pending = target.finish(plan, &reporter)?;

    let (mut out, mut lines) = (Output::stdout(), BufReader::new(report.get_mut()).lines());
    match format {
        Listing::Json => {
            let report = Report { summary: Summary { counts: &counts, applied: apply }, details: lines.into() };
            serde_json::to_writer(&mut out, &report).map_err(io::Error::from).and_then(|()| writeln!(out))?;
        }
        Listing::Csv => {
            csv::headings(&mut out, FIELDS)?;
            lines.try_for_each(|line| csv::row(&mut out, FIELDS, &serde_json::from_str(&line?)?))?;
        }
        Listing::Table => {
            lines.try_for_each(|line| writeln!(out, "{}", line?))?;
            writeln!(
                out,
                "{} {} in {}, leaving {}; {} left in doubt.",
                if apply { "Removed" } else { "Would remove" },
                count(counts.removed, "duplicate"),
                count(counts.groups, "group"),
                number(counts.games - counts.removed),
                count(counts.doubtful, "look-alike"),
            )?;
        }
    }
    out.finish()?;
    pending.remind(&reporter);
    Ok(())
}
