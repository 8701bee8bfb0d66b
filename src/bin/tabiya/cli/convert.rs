use std::path::PathBuf;

use super::args::{self, ReadArgs};
use super::export::WriteArgs;
use super::table::{count, number};
use tabiya::formats::read;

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
    let sources = read::expand(args::inputs(&args.files, None)?)?;
    let (mut out, reporter) =
        args.write.open(sources.iter().filter_map(|source| source.path()), args.read.reporter())?;
    let counts =
        tabiya::formats::write::convert(sources, &args.read.options(), &args.write.options(), &mut out, &reporter)?;
    out.finish()?;
    reporter.finish();
    if counts.rejected > 0 || counts.written == 0 || args.write.output.output.is_some() {
        let (written, warnings) = (count(counts.written, "game"), count(counts.warnings, "warning"));
        reporter.note(&format!("wrote {written}: {} set aside, {warnings}", number(counts.rejected)));
    }
    args.read.judge(counts.rejected)
}
