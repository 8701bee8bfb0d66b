//! How a request reaches the function that answers it. That is a plain function, on a thread that may block.

use std::pin::Pin;
use std::str::FromStr;

use axum::RequestExt;
use axum::extract::Path;
use axum::handler::Handler;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tabiya::{Database, Observer};

use super::Failure;
use super::app::{App, Cost};
use super::body::Text;
use super::params::Params;

pub(super) type Answer = Result<Response, Failure>;

pub(super) fn reply(value: impl Serialize) -> Answer {
    let json = serde_json::to_vec(&value).map_err(|cause| tabiya::Error::Output(cause.into()))?;
    Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
}

pub(super) fn pgn_reply(text: String) -> Answer {
    Ok(([(header::CONTENT_TYPE, "application/x-chess-pgn; charset=utf-8")], text).into_response())
}

pub(super) struct Request<'a> {
    pub app: &'a App,
    pub id: Id,
    pub params: Params,
    pub headers: HeaderMap,
    pub text: Text,
    /// Cancels the job when the client leaves.
    pub observer: &'a dyn Observer,
}

/// The id in a path: a game's, or a reject's.
pub(super) struct Id(String);

impl Id {
    pub(super) fn parse<T: FromStr>(&self) -> Result<T, Failure> {
        self.0.parse().map_err(|_| Failure::bad_request(format!("{:?} is not a game's id", self.0)))
    }
}

/// A route's function, by what it needs. They are one type, so axum's handler code is compiled once for all.
#[derive(Clone, Copy)]
pub(super) enum Route {
    /// It needs no database, and its cost depends on the size of the body.
    Compute(fn(Request) -> Answer),
    Read(Cost, fn(Request, &Database) -> Answer),
    /// It reads, at a cost that depends on the filters.
    Search(fn(Request, &Database) -> Answer),
    Write(fn(Request, &mut Database) -> Answer),
}

impl Route {
    async fn answer(self, mut request: axum::extract::Request, app: App) -> Answer {
        let id = request.extract_parts::<Option<Path<String>>>().await;
        let id = Id(id.map_err(|cause| Failure::bad_request(cause.body_text()))?.map(|id| id.0).unwrap_or_default());
        let (params, headers) = (Params::of(request.uri())?, request.headers().clone());
        let text = Text::read(request, &app).await?;
        let cost = match self {
            Route::Compute(_) => text.cost(),
            Route::Read(cost, _) => cost,
            Route::Search(_) => params.cost(),
            Route::Write(_) => Cost::Write,
        };
        let shared = App::clone(&app);
        let job = move |observer: &dyn Observer| {
            let request = Request { app: &app, id, params, headers, text, observer };
            match self {
                Route::Compute(answer) => answer(request),
                Route::Read(_, answer) | Route::Search(answer) => app.connections.with(|open| answer(request, open)),
                Route::Write(answer) => answer(request, &mut app.connections.open_to_write()?),
            }
        };
        shared.queue(cost).run(Box::new(job)).await
    }
}

impl Handler<(), App> for Route {
    type Future = Pin<Box<dyn Future<Output = Response> + Send>>;

    fn call(self, request: axum::extract::Request, app: App) -> Self::Future {
        Box::pin(async move { self.answer(request, app).await.into_response() })
    }
}
