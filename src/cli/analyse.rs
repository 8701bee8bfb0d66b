#[derive(clap::Args)]
#[command(hide = true)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<()> {
    Err(super::usage("this command is not built yet"))
}
