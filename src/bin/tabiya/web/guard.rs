//! What every request must pass, and what every answer carries.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Failure;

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

/// The hosts that we answer as. Without this check, any site could point a name of its own at
/// the loopback address and read the database through a visitor's browser.
pub(super) struct Hosts {
    only_loopback: bool,
    names: Vec<String>,
}

impl Hosts {
    pub(super) fn new(bound: IpAddr, mut names: Vec<String>) -> Hosts {
        names.push("localhost".to_owned());
        Hosts { only_loopback: bound.is_loopback(), names }
    }

    /// The port plays no part, as a tunnel may change it.
    fn admit(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        let address = authority.host().trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|address| address.is_loopback() || !self.only_loopback)
            || self.names.iter().any(|name| name.eq_ignore_ascii_case(authority.host()))
    }
}

pub(super) async fn check(State(hosts): State<Arc<Hosts>>, request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let mut response = if hosts.admit(host) {
        next.run(request).await
    } else {
        let cause = format!("the Host {host:?} is not this server's; --allow-host adds a name");
        Failure::new(StatusCode::FORBIDDEN, cause).into_response()
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_names_and_addresses_are_admitted() {
        let local = Hosts::new([127, 0, 0, 1].into(), vec!["chess.test".to_owned()]);
        for host in ["localhost", "LOCALHOST:80", "127.0.0.1:8064", "[::1]:1", "chess.test:443"] {
            assert!(local.admit(host), "{host}");
        }
        for host in ["", "other.test", "localhost.other.test", "127.0.0.1.other.test", "a@localhost", "192.0.2.1"] {
            assert!(!local.admit(host), "{host}");
        }
        let open = Hosts::new([0, 0, 0, 0].into(), Vec::new());
        assert!(open.admit("192.0.2.1:8064") && !open.admit("other.test"));
    }
}
