use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;

use anyhow::Context;

use super::output::Output;
use super::reporter::say;
use crate::web::Access;
use tabiya::Database;
use tabiya::engine::{EngineOptions, Setting};

/// Explore, annotate, analyse and import games in the browser, or over HTTP
///
/// Prints an address to open, and runs until Ctrl-C. The address holds a token, which is needed to change games and to
/// run the engine.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya serve games.db --port 9000")]
pub(super) struct Args {
    /// The database, which is created if need be
    db: PathBuf,
    /// The port; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 8064)]
    port: u16,
    /// The address to listen on. Unless it is a loopback address, reading needs the token too
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// Also answer to this host name, as behind a proxy; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// The token to require [default: a random one]
    #[arg(long, value_name = "TEXT", value_parser = token)]
    token: Option<String>,
    /// Let whoever can reach the server read the games without the token
    #[arg(long)]
    public: bool,
    /// Change nothing, and run no engine
    #[arg(long)]
    read_only: bool,
    /// A UCI engine, by name or path [default: stockfish, and fairy-stockfish for shatranj]
    #[arg(long, value_name = "PROGRAM", conflicts_with = "read_only")]
    engine: Option<PathBuf>,
    /// Set an option of the engine, such as Threads=4; may be repeated
    #[arg(long, value_name = "NAME=VALUE", conflicts_with = "read_only")]
    option: Vec<Setting>,
}

/// These characters need no escaping in an address or a header.
fn token(text: &str) -> Result<String, &'static str> {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-._~+/=".contains(c));
    if is_plain { Ok(text.to_owned()) } else { Err("use letters, digits and -._~+/=") }
}

fn random_token() -> anyhow::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).context("cannot make a random token; give one with --token")?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let wanted = SocketAddr::new(args.bind, args.port);
    let listener = TcpListener::bind(wanted)
        .with_context(|| format!("cannot listen on {wanted} (--port chooses another port)"))?;
    if args.read_only || args.db.exists() {
        Database::open(&args.db)?;
    } else {
        Database::open_or_create(&args.db)?;
        say("note", &format!("created {}, which has no games yet", args.db.display()));
    }
    if !args.bind.is_loopback() {
        let readers = if args.public { "can read the games" } else { "on the way can read the token" };
        say("warning", &format!("the connection is not encrypted, and anyone {readers}"));
    }
    let token = args.token.map_or_else(random_token, Ok)?;
    let mut out = Output::stdout();
    // A browser keeps a fragment to itself, so the token reaches no proxy's log.
    writeln!(out, "http://{}/#token={token}", listener.local_addr()?)?;
    out.finish()?;
    say("note", &format!("open that address in a browser to see {}; Ctrl-C stops the server", args.db.display()));
    let access =
        Access { bound: args.bind, host_names: args.allow_host, token, public: args.public, read_only: args.read_only };
    let mut engine = EngineOptions::default();
    (engine.program, engine.settings) = (args.engine, args.option);
    Ok(crate::web::serve(args.db, listener, access, engine)?)
}
