use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;

use anyhow::Context;

use super::output::Output;
use super::reporter::say;
use tabiya::Database;

/// Show a database on a board in the browser, and answer HTTP requests about it
///
/// The server only reads. It prints its address, and runs until Ctrl-C.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya serve games.db --port 9000")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// The port; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 8064)]
    port: u16,
    /// The address to listen on. There is no password: whoever can reach it can read the games
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// Also answer to this host name, as behind a proxy; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let database = Database::open(&args.db)?;
    let wanted = SocketAddr::new(args.bind, args.port);
    let listener = TcpListener::bind(wanted)
        .with_context(|| format!("cannot listen on {wanted} (--port chooses another port)"))?;
    if !args.bind.is_loopback() {
        say("warning", "there is no password: whoever can reach this address can read the games");
    }
    let mut out = Output::stdout();
    writeln!(out, "http://{}/", listener.local_addr()?)?;
    out.finish()?;
    say("note", &format!("open that address in a browser to see {}; Ctrl-C stops the server", args.db.display()));
    Ok(crate::web::serve(database, listener, args.allow_host)?)
}
