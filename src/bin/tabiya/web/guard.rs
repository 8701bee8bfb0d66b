//! Who may do what, and the headers that every answer carries.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use constant_time_eq::constant_time_eq;

use super::Failure;
use super::app::App;
use super::route::Answer;

/// Nothing inline and nothing from elsewhere. Trusted Types, with no policy, forbids `innerHTML` and its kin.
const POLICY: &str = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    // An import may change any answer, and a new build any file.
    (header::CACHE_CONTROL, "no-cache"),
];

/// The rules that requests must pass.
pub(crate) struct Access {
    /// The address that the server listens on.
    pub bound: IpAddr,
    /// Taken in the `Host` header besides `localhost`.
    pub host_names: Vec<String>,
    pub token: String,
    /// Reading needs no token, even from other machines.
    pub public: bool,
    /// Nothing writes, and no engine runs.
    pub read_only: bool,
}

fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

impl Access {
    fn is_allowed_name(&self, host: &str) -> bool {
        self.host_names.iter().any(|name| name.eq_ignore_ascii_case(host))
    }

    /// Without this check, any site could point a name of its own at the loopback address and read
    /// the database through a visitor's browser. The port plays no part, as a tunnel may change it.
    fn is_own_host(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        let address = authority.host().trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|address| address.is_loopback() || !self.bound.is_loopback())
            || authority.host().eq_ignore_ascii_case("localhost")
            || self.is_allowed_name(authority.host())
    }

    /// A proxy may rewrite `Host`, so a page at an allowed name is ours too.
    fn is_own_origin(&self, origin: &str, host: &str) -> bool {
        let origin = origin.parse::<Uri>().ok().filter(|uri| uri.scheme().is_some());
        let authority = origin.as_ref().and_then(Uri::authority);
        authority.is_some_and(|it| it.as_str().eq_ignore_ascii_case(host) || self.is_allowed_name(it.host()))
    }

    pub(super) fn has_token(&self, headers: &HeaderMap) -> bool {
        text(headers, header::AUTHORIZATION).split_once(' ').is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && constant_time_eq(token.trim().as_bytes(), self.token.as_bytes())
        })
    }

    fn require_token(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let cause = "this needs the server's token; open the whole address that `tabiya serve` printed";
        if self.has_token(headers) { Ok(()) } else { Err(Failure::new(StatusCode::UNAUTHORIZED, cause)) }
    }

    fn check_reading(&self, headers: &HeaderMap) -> Result<(), Failure> {
        if self.public || self.bound.is_loopback() { Ok(()) } else { self.require_token(headers) }
    }

    fn check_writing(&self, headers: &HeaderMap) -> Result<(), Failure> {
        if self.read_only {
            return Err(Failure::new(StatusCode::FORBIDDEN, "the server was started with --read-only"));
        }
        let origin = text(headers, header::ORIGIN);
        if headers.contains_key(header::ORIGIN) && !self.is_own_origin(origin, text(headers, header::HOST)) {
            return Err(Failure::new(StatusCode::FORBIDDEN, format!("the Origin {origin:?} is not this server's")));
        }
        self.require_token(headers)
    }
}

/// For every request.
pub(super) async fn host(State(app): State<App>, request: Request, next: Next) -> Response {
    let host = text(request.headers(), header::HOST);
    let mut response = if app.access.is_own_host(host) {
        next.run(request).await
    } else {
        let cause = format!("the Host {host:?} is not this server's; --allow-host adds a name");
        Failure::new(StatusCode::FORBIDDEN, cause).into_response()
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// For the routes that only read.
pub(super) async fn reading(State(app): State<App>, request: Request, next: Next) -> Answer {
    app.access.check_reading(request.headers())?;
    Ok(next.run(request).await)
}

/// For the routes that write or run an engine.
pub(super) async fn writing(State(app): State<App>, request: Request, next: Next) -> Answer {
    app.access.check_writing(request.headers())?;
    Ok(next.run(request).await)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn access(bound: [u8; 4]) -> Access {
        let (host_names, token) = (vec!["chess.test".to_owned()], "secret".to_owned());
        Access { bound: bound.into(), host_names, token, public: false, read_only: false }
    }

    fn headers(pairs: &[(&'static str, &'static str)]) -> HeaderMap {
        pairs.iter().map(|&(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))).collect()
    }

    #[test]
    fn only_our_own_names_and_addresses_are_admitted() {
        let local = access([127, 0, 0, 1]);
        for host in ["localhost", "LOCALHOST:80", "127.0.0.1:8064", "[::1]:1", "chess.test:443"] {
            assert!(local.is_own_host(host), "{host}");
        }
        for host in ["", "other.test", "localhost.other.test", "127.0.0.1.other.test", "a@localhost", "192.0.2.1"] {
            assert!(!local.is_own_host(host), "{host}");
        }
        let open = access([0, 0, 0, 0]);
        assert!(open.is_own_host("192.0.2.1:8064") && !open.is_own_host("other.test"));
    }

    #[test]
    fn reading_from_other_machines_needs_the_token_unless_public() {
        let (none, right) = (headers(&[]), headers(&[("authorization", "bearer secret")]));
        assert!(access([127, 0, 0, 1]).check_reading(&none).is_ok());
        let open = access([0, 0, 0, 0]);
        assert!(open.check_reading(&none).is_err() && open.check_reading(&right).is_ok());
        let public = Access { public: true, ..open };
        assert!(public.check_reading(&none).is_ok() && public.check_writing(&none).is_err());
    }

    #[test]
    fn writing_needs_the_token_and_our_own_origin() {
        let local = access([127, 0, 0, 1]);
        for token in ["", "secret", "Bearer ", "Bearer secre", "Bearer secrets", "Basic secret"] {
            assert!(local.check_writing(&headers(&[("authorization", token)])).is_err(), "{token}");
        }
        let from =
            |origin| headers(&[("authorization", "Bearer secret"), ("host", "localhost:8064"), ("origin", origin)]);
        for origin in ["http://localhost:8064", "https://chess.test"] {
            assert!(local.check_writing(&from(origin)).is_ok(), "{origin}");
        }
        for origin in ["", "null", "http://localhost:8065", "http://localhost", "http://other.test:8064"] {
            assert!(local.check_writing(&from(origin)).is_err(), "{origin}");
        }
        assert!(Access { read_only: true, ..local }.check_writing(&from("http://localhost:8064")).is_err());
    }
}
