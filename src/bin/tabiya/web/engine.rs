//! Live analysis: an engine's best lines, streamed until the client leaves.

use std::convert::Infallible;
use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::body::Body;
use axum::extract::State;
use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::app::{App, Cost};
use super::limits;
use super::params::Params;
use super::route::Answer;
use super::tree::MoveView;
use tabiya::engine::{BestLine, Engine, EngineOptions, Limit, Query};
use tabiya::notation::MoveWriter;
use tabiya::{Observer, Result, Variant};

const MOST_LINES: usize = 5;
const SHOWN_PLIES: usize = 16;

/// The engine that the command line chose. One process is kept between searches, with what it has learnt.
pub(super) struct Engines {
    pub options: EngineOptions,
    idle: Mutex<Option<(Variant, Engine)>>,
}

impl Engines {
    pub(super) fn new(options: EngineOptions) -> Engines {
        Engines { options, idle: Mutex::default() }
    }

    fn idle(&self) -> MutexGuard<'_, Option<(Variant, Engine)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `report` is given the engine's name and its lines, as they improve.
    fn search(
        &self,
        query: &Query,
        limit: Limit,
        lines: usize,
        observer: &dyn Observer,
        report: impl Fn(&str, &[BestLine]),
    ) -> Result<()> {
        let (variant, cancelled) = (query.position().variant(), &|| observer.cancelled());
        let kept = self.idle().take_if(|(its, _)| *its == variant);
        let mut engine = kept.map_or_else(|| Engine::start(&self.options, variant, cancelled), |(_, kept)| Ok(kept))?;
        let name = engine.name().to_owned();
        let outcome = engine.search(query, limit, lines, cancelled, |lines| report(&name, lines));
        if matches!(outcome, Ok(_) | Err(tabiya::Error::Cancelled)) {
            *self.idle() = Some((variant, engine));
        }
        outcome.map(|lines| report(&name, &lines))
    }
}

fn report(engine: &str, lines: &[BestLine], writer: MoveWriter) -> Value {
    let view = |line: &BestLine| {
        let mut writer = writer;
        let moves: Vec<_> = line.moves.iter().take(SHOWN_PLIES).map(|&m| MoveView::play(&mut writer, m)).collect();
        json!({ "score": line.score.to_string(), "moves": moves })
    };
    let depth = lines.first().map_or(0, |line| line.depth);
    json!({ "engine": engine, "depth": depth, "lines": lines.iter().map(view).collect::<Vec<_>>() })
}

pub(super) async fn analyse(State(app): State<App>, uri: Uri) -> Answer {
    let mut params = Params::of(&uri)?;
    let (lines, notation) = (params.number("lines", 3, MOST_LINES)?, params.notation()?);
    let mut limit = Limit::default();
    limit.depth = Some(params.number("depth", 0, 245)? as u32).filter(|&depth| depth > 0);
    limit.time = Some(limits::ENGINE_TIME);
    let line = params.line()?;
    params.finish()?;
    let (sender, mut receiver) = mpsc::channel(4);
    let shared = App::clone(&app);
    let job = move |observer: &dyn Observer| {
        let (start, moves) = line()?;
        let mut writer = MoveWriter::new(&start, notation);
        for &m in &moves {
            writer.play(m);
        }
        // It fails only when the client has left, and the observer then ends the search.
        let send = |engine: &str, lines: &[BestLine]| drop(sender.blocking_send(report(engine, lines, writer)));
        if writer.position().legal_moves().is_empty() {
            send("", &[]);
        } else {
            shared.engines.search(&Query::new(&start, &moves)?, limit, lines, observer, send)?;
        }
        Ok(Default::default())
    };
    // The answer's body owns the job, so closing the connection cancels it.
    let ending = stream::once(async move { app.queue(Cost::Engine).run(Box::new(job)).await.err().map(Err) });
    let reports = stream::poll_fn(move |context| receiver.poll_recv(context)).map(Ok);
    let mut all = Box::pin(stream::select(reports, ending.filter_map(async |failure| failure)));
    // A failure to start gets its own status.
    let first = all.next().await.transpose()?;
    let rest = all.map(|report| report.unwrap_or_else(|failure: super::Failure| failure.to_json()));
    let body = stream::iter(first).chain(rest).map(|report| Ok::<_, Infallible>(format!("{report}\n")));
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(body)).into_response())
}
