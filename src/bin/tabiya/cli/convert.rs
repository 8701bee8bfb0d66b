use std::path::PathBuf;

use super::export::WriteArgs;

/// Filter, trim or rewrite the games of files, with no database
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya convert archive.pgn.zst --player Tal --no-comments -o tal.pgn
  tabiya convert old-book.txt -o games.pgn
  echo \"1. e4 e5 2. Nf3\" | tabiya convert --to uci --format moves")]
pub(super) struct Args {
    /// Files and folders [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    reference: super::args::ReferenceArg,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    args.reference.with(args.write.read.options(), |read| args.write.run(&args.files, &read))
}
