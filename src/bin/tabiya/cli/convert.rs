use std::path::PathBuf;

use super::args::{self, ReadArgs};
use super::export::WriteArgs;
use super::table::{count, number};
use tabiya::query::{Filter, Sources};

/// Rewrite games in another notation or format, with no database
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tabiya convert old-book.txt -o games.pgn\n  echo \"1. e4 e5 2. Nf3\" | tabiya convert --to uci --format moves"
)]
pub(super) struct Args {
    /// Files and folders [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (mut sources, filter) =
        (Sources::open(args::inputs(&args.files, None)?, &args.read.options())?, Filter::default());
    let (mut out, reporter) = args.write.open(sources.paths(), args.read.reporter())?;
    let counts = sources.select(&filter, &reporter)?.write(&args.write.options(), &mut out)?;
    out.finish()?;
    reporter.finish();
    if counts.rejected > 0 || counts.games == 0 || args.write.output.output.is_some() {
        let (written, warnings) = (count(counts.games, "game"), count(counts.warnings, "warning"));
        reporter.note(&format!("wrote {written}: {} set aside, {warnings}", number(counts.rejected)));
    }
    let judged = args.read.judge(counts.rejected);
    counts.check()?;
    judged
}
