//! The user's own proxy, which connections take once the policy has let them through.

use std::collections::BTreeSet;
use std::io;
use std::sync::Mutex;
use std::time::Duration;

use base64::Engine as _;
use pageglass_model::Failure;
use pageglass_model::policy::{Endpoint, Policy};
use percent_encoding::percent_decode_str;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use url::{Host, Url};

use super::{Denial, connect, read_array, resolve};
use crate::locked;

/// A name that only the proxy knows must not hold up every connection.
const LOOKUP_DEADLINE: Duration = Duration::from_secs(1);
const MAX_HEAD_BYTES: usize = 256 << 10;
const MAX_HEADERS: usize = 1000;

static OWN_PORTS: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());

/// A loopback port on which this process serves files. No other proxy is asked for it.
pub struct OwnPort(u16);

impl OwnPort {
    pub fn new(port: u16) -> Self {
        locked(&OWN_PORTS).insert(port);
        Self(port)
    }
}

impl Drop for OwnPort {
    fn drop(&mut self) {
        locked(&OWN_PORTS).remove(&self.0);
    }
}

#[derive(Clone, PartialEq)]
pub struct Upstream {
    is_socks: bool,
    endpoint: Endpoint,
    login: Option<[Vec<u8>; 2]>,
}

pub enum Link {
    Tunnel(TcpStream),
    /// The proxy makes no tunnel to this port, as is usual, and wants plain HTTP requests themselves.
    Requests(TcpStream),
}

/// Without its credentials.
impl std::fmt::Display for Upstream {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}://{}", if self.is_socks { "socks5" } else { "http" }, self.endpoint)
    }
}

impl Upstream {
    /// No complaint quotes the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, Failure> {
        let read = || {
            let url =
                Url::parse(&if text.contains("://") { text.to_owned() } else { format!("http://{text}") })
                    .ok()?;
            let (is_socks, usual_port) = match url.scheme() {
                "http" => (false, 80),
                "socks5" | "socks5h" => (true, 1080),
                _ => return None,
            };
            let endpoint = Endpoint::named(url.host_str()?, url.port().unwrap_or(usual_port))?;
            let login = [url.username(), url.password().unwrap_or_default()];
            let login = (login != [""; 2]).then(|| login.map(|part| percent_decode_str(part).collect()));
            // Otherwise a password with a slash in it would be taken for the host.
            let is_bare = matches!(url.path(), "" | "/") && url.query().or(url.fragment()).is_none();
            is_bare.then_some(Self { is_socks, endpoint, login })
        };
        read().ok_or_else(|| {
            Failure::new(
                "--proxy is not the address of an http or socks5 proxy",
                "Write it like http://host:3128 or socks5://host:1080, with any user and password percent-encoded.",
            )
        })
    }

    /// Another machine's loopback is not the one that was meant.
    pub(super) fn carries(&self, endpoint: &Endpoint) -> bool {
        !endpoint.is_loopback()
            || (self.endpoint.is_loopback() && !locked(&OWN_PORTS).contains(&endpoint.port))
    }

    pub(super) async fn connect(&self, endpoint: &Endpoint) -> Result<Link, Denial> {
        let addresses = tokio::time::timeout(LOOKUP_DEADLINE, resolve(endpoint)).await.unwrap_or_default();
        addresses.into_iter().try_for_each(Policy::check_address).map_err(Denial::Refused)?;
        let linked = async {
            match self.is_socks {
                true => self.socks_tunnel(endpoint).await.map(Link::Tunnel),
                false => self.http_link(endpoint).await,
            }
        };
        linked.await.map_err(|error| Denial::Unreachable(format!("the proxy {self} failed: {error}")))
    }

    async fn dial(&self) -> io::Result<TcpStream> {
        connect(&Policy::default(), &self.endpoint).await.map_err(|denial| match denial {
            Denial::Refused(refusal) => io::Error::other(refusal.explain(&self.endpoint)),
            Denial::Unreachable(cause) | Denial::Untrusted(cause) => io::Error::other(cause),
        })
    }

    fn authorization(&self) -> String {
        let encoded =
            |login: &[Vec<u8>; 2]| base64::engine::general_purpose::STANDARD.encode(login.join(&b':'));
        self.login
            .as_ref()
            .map(|login| format!("Proxy-Authorization: Basic {}\r\n", encoded(login)))
            .unwrap_or_default()
    }

    async fn http_link(&self, endpoint: &Endpoint) -> io::Result<Link> {
        let mut stream = self.dial().await?;
        let request =
            format!("CONNECT {endpoint} HTTP/1.1\r\nHost: {endpoint}\r\n{}\r\n", self.authorization());
        stream.write_all(request.as_bytes()).await?;
        let head = read_head(&mut stream).await.unwrap_or_default();
        match status_in(&head) {
            Some(200..=299) => Ok(Link::Tunnel(stream)),
            Some(407) => Err(io::Error::other("it wants another user or password (407)")),
            None | Some(400..=405 | 501) if endpoint.port != 443 => self.dial().await.map(Link::Requests),
            Some(status) => Err(io::Error::other(format!("it answered {status}"))),
            None => Err(io::Error::other("it did not answer as an HTTP proxy")),
        }
    }

    /// Passes on one request, in the form that a proxy takes, and has the connection end with it.
    pub(super) async fn forward_head(
        &self,
        client: &mut TcpStream,
        proxy: &mut TcpStream,
        endpoint: &Endpoint,
    ) -> io::Result<()> {
        let mut first = [0];
        if client.peek(&mut first).await? == 0 || !first[0].is_ascii_uppercase() {
            return Err(io::Error::other("only plain HTTP can go without a tunnel"));
        }
        let head = self.head_for(endpoint, &read_head(client).await?).map_err(io::Error::other)?;
        proxy.write_all(&head).await
    }

    fn head_for(&self, endpoint: &Endpoint, original: &[u8]) -> Result<Vec<u8>, httparse::Error> {
        let mut headers = vec![httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(original)?;
        let (method, path) = request.method.zip(request.path).ok_or(httparse::Error::Token)?;
        let (host, login) = (endpoint.to_string(), self.authorization());
        let host = host.trim_end_matches(":80");
        let mut head = format!("{method} http://{host}{path} HTTP/1.1\r\n{login}").into_bytes();
        for httparse::Header { name, value } in request.headers {
            let keeps_open =
                name.eq_ignore_ascii_case("connection") && value.eq_ignore_ascii_case(b"keep-alive");
            head.extend(
                [name.as_bytes(), b": ", if keeps_open { b"close" } else { value }, b"\r\n"].concat(),
            );
        }
        head.extend(b"\r\n");
        Ok(head)
    }

    /// RFC 1928 and, for the login, 1929.
    async fn socks_tunnel(&self, endpoint: &Endpoint) -> io::Result<TcpStream> {
        let counted = |bytes: &[u8]| {
            let length =
                u8::try_from(bytes.len()).map_err(|_| io::Error::other("a name is too long for it"))?;
            io::Result::Ok([&[length], bytes].concat())
        };
        let mut stream = self.dial().await?;
        stream.write_all(if self.login.is_some() { &[5, 2, 0, 2] } else { &[5, 1, 0] }).await?;
        let is_admitted = match (read_array(&mut stream).await?, &self.login) {
            ([5, 0], _) => true,
            ([5, 2], Some([user, password])) => {
                stream.write_all(&[vec![1], counted(user)?, counted(password)?].concat()).await?;
                matches!(read_array(&mut stream).await?, [_, 0])
            }
            ([5, _], _) => false,
            _ => return Err(io::Error::other("it did not answer as a SOCKS5 proxy")),
        };
        if !is_admitted {
            return Err(io::Error::other("it wants another user or password"));
        }
        let (kind, host) = match &endpoint.host {
            Host::Ipv4(address) => (1, address.octets().to_vec()),
            Host::Domain(name) => (3, counted(name.as_bytes())?),
            Host::Ipv6(address) => (4, address.octets().to_vec()),
        };
        stream.write_all(&[&[5, 1, 0, kind], &host[..], &endpoint.port.to_be_bytes()].concat()).await?;
        let bound = match read_array(&mut stream).await? {
            [_, 0, _, 1] => 4,
            [_, 0, _, 4] => 16,
            [_, 0, _, _] => stream.read_u8().await?.into(),
            [_, code, ..] => {
                return Err(io::Error::other(format!("it made no connection (SOCKS reply {code})")));
            }
        };
        stream.read_exact(&mut vec![0; bound + 2]).await?;
        Ok(stream)
    }
}

fn status_in(head: &[u8]) -> Option<u16> {
    let mut response = httparse::Response::new(&mut []);
    // It stops at the first header, for which it has no room.
    let _ = response.parse(head);
    response.code
}

/// Byte by byte, since what follows the blank line is not ours.
async fn read_head(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if head.len() == MAX_HEAD_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        head.push(stream.read_u8().await?);
    }
    Ok(head)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_gets_its_whole_address_and_the_login_and_ends_the_connection() {
        let (proxy, site) =
            (Upstream::parse("ann:pw@proxy.test").unwrap(), Endpoint::named("a.test", 80).unwrap());
        let head =
            proxy.head_for(&site, b"GET /a?b HTTP/1.1\r\nHost: a.test\r\nConnection: keep-alive\r\n\r\n");
        assert_eq!(
            String::from_utf8(head.unwrap()).unwrap(),
            "GET http://a.test/a?b HTTP/1.1\r\nProxy-Authorization: Basic YW5uOnB3\r\nHost: a.test\r\nConnection: close\r\n\r\n"
        );
    }

    #[test]
    fn only_an_http_answer_has_a_status() {
        assert_eq!(status_in(b"HTTP/1.0 407 Who?\r\nVia: a\r\n\r\n"), Some(407));
        assert_eq!(status_in(b"HTTP/1.1 200\r\n\r\n"), Some(200));
        assert_eq!(status_in(b"Welcome 200 times\r\n\r\n"), None);
    }
}
