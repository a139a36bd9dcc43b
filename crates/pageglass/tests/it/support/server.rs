//! A small HTTP server on a free loopback port, which can be slow or silent on purpose.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use super::wait_until;

#[derive(Clone)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delay: Duration,
    delivery: Delivery,
    /// The body is sent only once this is set.
    release: Option<Arc<OnceLock<()>>>,
    /// A header line without which the answer is 401.
    needs: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Delivery {
    Whole,
    Endless,
    Never,
}

impl Response {
    pub fn new(mime: &str, body: impl Into<Vec<u8>>) -> Self {
        let headers = vec![("Content-Type".into(), mime.into())];
        Self {
            status: 200,
            headers,
            body: body.into(),
            delay: Duration::ZERO,
            delivery: Delivery::Whole,
            release: None,
            needs: None,
        }
    }

    pub fn html(document: impl Into<Vec<u8>>) -> Self {
        Self::new("text/html; charset=utf-8", document)
    }

    /// A clean page around `body`.
    pub fn page(body: &str) -> Self {
        Self::html(super::page(body))
    }

    pub fn text(body: &str) -> Self {
        Self::new("text/plain", body)
    }

    pub fn redirect(location: &str) -> Self {
        Self::text("").status(302).header("Location", location)
    }

    /// Takes the request and says nothing, as a long poll does.
    pub fn never() -> Self {
        Self { delivery: Delivery::Never, ..Self::text("") }
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// `encoded` is `user:password` in base64.
    pub fn behind_basic_auth(self, encoded: &str) -> Self {
        Self { needs: Some(format!("Authorization: Basic {encoded}")), ..self }
    }

    pub fn after_ms(self, delay: u64) -> Self {
        Self { delay: Duration::from_millis(delay), ..self }
    }

    /// Sends the body again and again, until the client leaves.
    pub fn endless(self) -> Self {
        Self { delivery: Delivery::Endless, ..self }
    }

    /// Sends the head at once, and the body when the test says so.
    pub fn held_until(self, release: &Arc<OnceLock<()>>) -> Self {
        Self { release: Some(release.clone()), ..self }
    }

    fn send(&self, stream: &mut TcpStream) -> io::Result<()> {
        if self.delivery == Delivery::Never {
            return io::copy(stream, &mut io::sink()).map(drop);
        }
        thread::sleep(self.delay);
        let mut head = format!("HTTP/1.1 {} \r\nConnection: close\r\n", self.status);
        head.extend(self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        if self.delivery == Delivery::Whole {
            head += &format!("Content-Length: {}\r\n", self.body.len());
        }
        head += "\r\n";
        match &self.release {
            None => stream.write_all(&[head.as_bytes(), &self.body].concat())?,
            Some(release) => {
                stream.write_all(head.as_bytes())?;
                wait_until("the test releases the answer", || release.get().is_some());
                stream.write_all(&self.body)?;
            }
        }
        if self.delivery == Delivery::Whole {
            return Ok(());
        }
        loop {
            thread::sleep(Duration::from_millis(100));
            stream.write_all(&self.body)?;
        }
    }
}

/// A port on which nothing listens, and that no other test can take: the near end of a connection holds it.
pub struct ClosedPort {
    near_end: TcpStream,
    _far_end: TcpListener,
}

impl ClosedPort {
    pub fn hold() -> Self {
        let far_end = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        Self { near_end: TcpStream::connect(far_end.local_addr().unwrap()).unwrap(), _far_end: far_end }
    }

    pub fn address(&self) -> String {
        self.near_end.local_addr().unwrap().to_string()
    }
}

#[derive(Default)]
struct State {
    routes: HashMap<String, Response>,
    folder: Option<PathBuf>,
    connections: usize,
    requested: Vec<String>,
    heads: HashMap<String, String>,
    stopped: bool,
}

pub struct Server {
    port: u16,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let state = server.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !state.lock().unwrap().stopped) {
                state.lock().unwrap().connections += 1;
                let state = state.clone();
                thread::spawn(move || answer(stream, &state));
            }
        });
        server
    }

    /// A server whose `/` is a clean page around `body`.
    pub fn with_page(body: &str) -> Self {
        let server = Self::start();
        server.route("/", Response::page(body));
        server
    }

    /// A server of a folder's files, as they are at each request.
    pub fn with_folder(folder: &Path) -> Self {
        let server = Self::start();
        server.state.lock().unwrap().folder = Some(folder.to_owned());
        server
    }

    /// Answers `path`, whatever its query, from now on.
    pub fn route(&self, path: &str, response: Response) -> &Self {
        self.state.lock().unwrap().routes.insert(path.into(), response);
        self
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The same address on what a browser takes for another site.
    pub fn cross_site_url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    pub fn hits(&self, path: &str) -> usize {
        self.state.lock().unwrap().requested.iter().filter(|requested| *requested == path).count()
    }

    /// The request line and the headers of the last request for a path, in lower case.
    #[track_caller]
    pub fn head_of(&self, path: &str) -> String {
        let head = self.state.lock().unwrap().heads.get(path).cloned();
        head.unwrap_or_else(|| panic!("nothing asked for {path}"))
    }

    /// Counts those that sent no request too.
    pub fn connections(&self) -> usize {
        self.state.lock().unwrap().connections
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state.lock().unwrap().stopped = true;
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)) else { return Ok(()) };
    let response = {
        let mut state = state.lock().unwrap();
        state.requested.push(path.into());
        state.heads.insert(path.into(), head.join("\n").to_lowercase());
        state.routes.get(path).cloned().or_else(|| file(state.folder.as_ref()?, path))
    };
    let response = match response {
        Some(Response { needs: Some(line), .. }) if !head.contains(&line) => {
            Response::text("").status(401).header("WWW-Authenticate", "Basic realm=shop")
        }
        Some(response) => response,
        None => Response::text("Not found").status(404),
    };
    response.send(&mut stream)
}

fn file(folder: &Path, url_path: &str) -> Option<Response> {
    let path = folder.join(url_path.trim_start_matches('/'));
    let path = if path.is_dir() { path.join("index.html") } else { path };
    let mime = match path.extension()?.to_str()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css",
        "js" | "mjs" => "text/javascript",
        "json" | "map" => "application/json",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        _ => "application/octet-stream",
    };
    Some(Response::new(mime, std::fs::read(path).ok()?))
}
