//! Accepts connections. `axum::serve` would neither count them nor close idle ones.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;
use tower_http::timeout::RequestBodyTimeoutLayer;

use super::limits::CONNECTIONS;

/// Never ends. A connection is closed when its client sends or takes nothing for `idle`.
pub(super) async fn accept(mut listener: TcpListener, router: Router, idle: Duration) {
    let service = TowerToHyperService::new(router.layer(RequestBodyTimeoutLayer::new(idle)));
    let places = Arc::new(Semaphore::new(CONNECTIONS));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(idle);
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let mut stream = TimeoutStream::new(Listener::accept(&mut listener).await.0);
        stream.set_write_timeout(Some(idle));
        let connection = http.serve_connection(TokioIo::new(Box::pin(stream)), service.clone());
        tokio::spawn(async move {
            // A broken connection concerns only its client.
            let _ = connection.await;
            drop(place);
        });
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpStream;
    use std::sync::mpsc;

    use axum::routing::{get, post};

    use super::*;
    use crate::web::jobs::Queue;

    /// Serves until the runtime is dropped. The function sends some text on a new connection.
    fn serving(router: Router) -> (tokio::runtime::Runtime, impl Fn(&str) -> TcpStream) {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        runtime.spawn(accept(listener, router, Duration::from_millis(500)));
        let send = move |text: &str| {
            let mut stream = TcpStream::connect(address).unwrap();
            stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
            stream.write_all(text.as_bytes()).unwrap();
            stream
        };
        (runtime, send)
    }

    #[test]
    fn idle_connections_are_closed() {
        let (_runtime, send) = serving(Router::new().route("/", post(async |text: String| text)));
        let head = "POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n";
        let streams = ["", "POST / HT", head, &format!("{head}ok")].map(send);
        let answers = streams.map(|mut stream| {
            let mut answer = String::new();
            stream.read_to_string(&mut answer).unwrap();
            answer
        });
        assert!(answers[2].starts_with("HTTP/1.1 400") && answers[3].ends_with("ok"), "{answers:?}");
    }

    #[test]
    fn a_job_stops_when_its_client_leaves() {
        let (tell, told) = mpsc::channel();
        let endless = async move || {
            let job = move |observer: &dyn tabiya::Observer| {
                tell.send("started").unwrap();
                while !observer.cancelled() {
                    std::thread::sleep(Duration::from_millis(1));
                }
                tell.send("stopped").unwrap();
                Ok(Default::default())
            };
            Queue::new(1, 0).run(Box::new(job)).await
        };
        let (_runtime, send) = serving(Router::new().route("/", get(endless)));
        let next = || told.recv_timeout(Duration::from_secs(60)).unwrap();
        let waiting = send("GET / HTTP/1.1\r\n\r\n");
        assert_eq!(next(), "started");
        drop(waiting);
        assert_eq!(next(), "stopped");
    }
}
