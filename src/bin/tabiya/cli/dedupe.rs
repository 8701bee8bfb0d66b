use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::PathBuf;

use serde_json::Value;

use super::args::FilterArgs;
use super::delete::{RemovalArgs, Summary, unsaved};
use super::output::Output;
use super::reporter::Reporter;
use super::table::{self, Listing, clipped, count, number};
use tabiya::curate::{self, Finding, Member};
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
    for (action, Member { id, white, black, event, date, round, result, plies, reason }) in members(finding) {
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
        (row["group"], row["action"]) = (finding.keep.id.into(), action.into());
        writeln!(out, "{row}")
    })
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (filter, removal) = (args.filters.filter()?, &args.removal);
    let mut saved = removal.open(&args.db)?;
    let (database, reporter) = (Database::open(&args.db)?, Reporter::new().catching_interrupts());
    let mut writer = removal.writer(&database, &reporter)?;
    // The report waits until the work is done, so that a pager or a closed pipe cannot stop that.
    let mut report = BufWriter::new(tempfile::spooled_tempfile(16 << 20));
    let save = saved.as_mut().map(|out| out as &mut dyn Write);
    let counts = curate::dedupe(&database, &filter, writer.as_mut(), save, &reporter, |finding| {
        let written = match removal.format {
            Listing::Table => write_text(&mut report, finding),
            Listing::Csv => write_rows(&mut report, finding),
            Listing::Json => {
                serde_json::to_writer(&mut report, finding).map_err(io::Error::from).and_then(|()| writeln!(report))
            }
        };
        written.map_err(Error::Output)
    })
    .map_err(unsaved)?;
    report.rewind()?;
    removal.finish_saving(saved, counts.removed)?;
    writer.filter(|_| counts.removed > 0).map_or(Ok(()), |writer| writer.commit_edits(&reporter))?;
    reporter.finish();

    let (mut out, mut lines) = (Output::stdout(), BufReader::new(report.get_mut()).lines());
    match removal.format {
        Listing::Json => {
            let summary = serde_json::to_string(&Summary { counts: &counts, applied: removal.apply })?;
            write!(out, "{},\"details\":[", summary.trim_end_matches('}'))?;
            for (index, line) in lines.enumerate() {
                write!(out, "{}{}", if index > 0 { "," } else { "" }, line?)?;
            }
            writeln!(out, "]}}")?;
        }
        Listing::Csv => {
            table::csv_heading(&mut out, FIELDS)?;
            lines.try_for_each(|line| table::csv_rows(&mut out, FIELDS, [serde_json::from_str::<Value>(&line?)?]))?;
        }
        Listing::Table => {
            lines.try_for_each(|line| writeln!(out, "{}", line?))?;
            writeln!(
                out,
                "{} {} in {}, leaving {}; {} left in doubt.",
                if removal.apply { "Removed" } else { "Would remove" },
                count(counts.removed, "duplicate"),
                count(counts.groups, "group"),
                number(counts.games - counts.removed),
                count(counts.doubtful, "look-alike"),
            )?;
        }
    }
    out.finish()?;
    removal.remind(&reporter, counts.removed > 0);
    Ok(())
}
