//! The one way out of a page: a SOCKS5 proxy on loopback that asks the policy about every connection.
//! Requests, WebSockets, workers, popups and prefetches all pass through it, and so does every name lookup.

mod control;
mod egress;
mod gate;
mod upstream;
mod vouch;

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub(crate) use control::ControlPort;
pub use egress::Egress;
use futures_util::FutureExt;
use futures_util::future::select_ok;
pub(crate) use gate::{Gate, Passage};
use pageglass_model::artifact::{Outcome, Request};
use pageglass_model::policy::{Endpoint, Policy, Refusal};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use upstream::Link;
pub use upstream::OwnPort;
use upstream::Upstream;
use url::Host;

use crate::locked;
use crate::tls::{self, Trust};

const CONNECT_DEADLINE: Duration = Duration::from_secs(15);
const IDLE_DEADLINE: Duration = Duration::from_secs(300);
/// How long one address of a name gets before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(150);
const MAX_REMEMBERED: usize = 1000;

/// Why a connection was not made. The browser itself only learns that the proxy said no.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Denial {
    Refused(Refusal),
    Unreachable(String),
    /// With what is wrong with its certificate.
    Untrusted(String),
}

type Denials = Arc<Mutex<BTreeMap<Endpoint, Denial>>>;

pub struct Proxy {
    address: SocketAddr,
    policy: Arc<Mutex<Policy>>,
    denials: Denials,
    server: JoinHandle<()>,
    /// The browser is elsewhere, so only our own requests come this way.
    pub is_bypassed: bool,
    /// What a request of our own through it is to trust.
    pub trust: Trust,
}

#[derive(Clone)]
struct Way {
    egress: Egress,
    /// It checks certificates, since its clients do not.
    vouches: bool,
    denials: Denials,
}

impl Proxy {
    /// `trust` is what its clients trust.
    pub async fn start(policy: Policy, egress: Egress, trust: Trust) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (address, denials) = (listener.local_addr()?, Denials::default());
        let policy = Arc::new(Mutex::new(policy));
        let vouches = trust == Trust::Anyone && !egress.is_insecure;
        let trust = if egress.is_insecure { Trust::Anyone } else { trust };
        let server =
            tokio::spawn(serve(listener, policy.clone(), Way { egress, vouches, denials: denials.clone() }));
        Ok(Self { address, policy, denials, server, is_bypassed: false, trust })
    }

    pub fn policy(&self) -> Policy {
        locked(&self.policy).clone()
    }

    /// Lets one more origin through a lockdown, and forgets why it was last denied.
    pub fn allow(&self, endpoint: Endpoint) {
        locked(&self.denials).remove(&endpoint);
        locked(&self.policy).allow(endpoint);
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn denial(&self, url: &str) -> Option<(Endpoint, Denial)> {
        let endpoint = Endpoint::of_url(url)?;
        let denial = locked(&self.denials).get(&endpoint)?.clone();
        Some((endpoint, denial))
    }

    /// The browser only knows that the proxy said no. This puts the reason in its place.
    pub fn explain(&self, request: &mut Request) {
        if matches!(request.outcome, Outcome::Failed(_)) && request.status.is_none() {
            match self.denial(&request.url) {
                Some((_, Denial::Refused(_))) => request.outcome = Outcome::Blocked,
                Some((_, Denial::Unreachable(cause) | Denial::Untrusted(cause))) => {
                    request.outcome = Outcome::Failed(cause)
                }
                None => {}
            }
        }
    }

    /// The hosts that the policy kept the page from.
    pub fn refused(&self) -> Vec<String> {
        let denials = locked(&self.denials);
        let refused = denials.iter().filter(|(_, denial)| matches!(denial, Denial::Refused(_)));
        refused.map(|(endpoint, _)| endpoint.to_string()).collect()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn serve(listener: TcpListener, policy: Arc<Mutex<Policy>>, way: Way) {
    let mut tunnels = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((client, _)) => drop(tunnels.spawn(tunnel(client, locked(&policy).clone(), way.clone()))),
            // Out of descriptors, most likely, until some tunnel closes.
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
        while tunnels.try_join_next().is_some() {}
    }
}

impl Way {
    fn deny(&self, endpoint: Endpoint, denial: Denial) {
        let mut denials = locked(&self.denials);
        if denials.len() < MAX_REMEMBERED {
            denials.insert(endpoint, denial);
        }
    }
}

async fn tunnel(mut client: TcpStream, policy: Policy, way: Way) -> io::Result<()> {
    const GRANTED: [u8; 10] = [5, 0, 0, 1, 0, 0, 0, 0, 0, 0];
    const NOT_ALLOWED: [u8; 10] = [5, 2, 0, 1, 0, 0, 0, 0, 0, 0];
    client.set_nodelay(true)?;
    let endpoint = timeout(CONNECT_DEADLINE, read_request(&mut client)).await??;
    let [plain, secure] = [false, true].map(|is_tls| way.egress.route(&endpoint, is_tls));
    // SOCKS does not tell the scheme. The first byte does, which comes only once the client has been let in.
    let is_granted = plain != secure && policy.check(&endpoint).is_ok();
    if is_granted {
        client.write_all(&GRANTED).await?;
    }
    let route = if is_granted && speaks_tls(&client).await? { secure } else { plain };
    let timed_out = Denial::Unreachable(format!("no answer within {} s", CONNECT_DEADLINE.as_secs()));
    let linked = async {
        policy.check(&endpoint).map_err(Denial::Refused)?;
        match route.as_ref().map_err(|cause| Denial::Unreachable(cause.clone()))? {
            Some(upstream) => upstream.connect(&endpoint).await,
            None => connect(&policy, &endpoint).await.map(Link::Tunnel),
        }
    };
    let link = match timeout(CONNECT_DEADLINE, linked).await.unwrap_or(Err(timed_out)) {
        Ok(link) => link,
        Err(denial) => {
            way.deny(endpoint, denial);
            return if is_granted { Ok(()) } else { client.write_all(&NOT_ALLOWED).await };
        }
    };
    let takes_requests = matches!(link, Link::Requests(_));
    let (Link::Tunnel(mut server) | Link::Requests(mut server)) = link;
    server.set_nodelay(true)?;
    if !is_granted {
        client.write_all(&GRANTED).await?;
    }
    if let Some(upstream) = route.ok().flatten().filter(|_| takes_requests) {
        upstream.forward_head(&mut client, &mut server, &endpoint).await?;
    }
    if !way.vouches || takes_requests || endpoint.is_loopback() || !speaks_tls(&client).await? {
        return relay(client, server).await;
    }
    // Borrowed, so that the browser hears of a failure only once its cause is on record.
    match timeout(CONNECT_DEADLINE, vouch::join(&mut client, server, &endpoint)).await? {
        Ok((browser, server)) => relay(browser, server).await,
        Err(error) => {
            tls::fault_in(&error)
                .into_iter()
                .for_each(|fault| way.deny(endpoint.clone(), Denial::Untrusted(fault)));
            Err(error)
        }
    }
}

async fn relay(one: impl AsyncRead + AsyncWrite, other: impl AsyncRead + AsyncWrite) -> io::Result<()> {
    tokio::io::copy_bidirectional_with_sizes(&mut pin!(one), &mut pin!(other), 16 << 10, 64 << 10)
        .await
        .map(drop)
}

/// A browser may open a connection long before it has a request for it.
async fn speaks_tls(client: &TcpStream) -> io::Result<bool> {
    const HANDSHAKE: u8 = 22;
    let mut first = [0];
    match timeout(IDLE_DEADLINE, client.peek(&mut first)).await?? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(first == [HANDSHAKE]),
    }
}

/// RFC 1928, with no authentication and CONNECT as the only command.
async fn read_request(client: &mut TcpStream) -> io::Result<Endpoint> {
    let malformed = || io::Error::from(io::ErrorKind::InvalidData);
    let [5, method_count] = read_array(client).await? else { return Err(malformed()) };
    client.read_exact(&mut vec![0; method_count.into()]).await?;
    client.write_all(&[5, 0]).await?;
    let [5, 1, _, address_type] = read_array(client).await? else { return Err(malformed()) };
    let host = match address_type {
        1 => Ipv4Addr::from(read_array::<4>(client).await?).to_string(),
        4 => Ipv6Addr::from(read_array::<16>(client).await?).to_string(),
        3 => {
            let mut name = vec![0; client.read_u8().await?.into()];
            client.read_exact(&mut name).await?;
            String::from_utf8(name).map_err(|_| malformed())?
        }
        _ => return Err(malformed()),
    };
    Endpoint::named(&host, client.read_u16().await?).ok_or_else(malformed)
}

async fn read_array<const N: usize>(client: &mut TcpStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}

/// Connects if the policy allows the name and every address that it stands for.
pub async fn connect(policy: &Policy, endpoint: &Endpoint) -> Result<TcpStream, Denial> {
    policy.check(endpoint).map_err(Denial::Refused)?;
    let addresses = resolve(endpoint).await;
    addresses.iter().try_for_each(|&address| Policy::check_address(address)).map_err(Denial::Refused)?;
    if addresses.is_empty() {
        return Err(Denial::Unreachable("the name does not resolve".into()));
    }
    if addresses.iter().any(|&address| ControlPort::is_at(address, endpoint.port)) {
        return Err(Denial::Unreachable("the browser is controlled through that port".into()));
    }
    let head_start = if endpoint.is_loopback() { Duration::from_millis(2) } else { HEAD_START };
    let attempts = (0..).zip(addresses).map(|(turn, address)| {
        async move {
            if turn > 0 {
                sleep(head_start * turn).await;
            }
            TcpStream::connect((address, endpoint.port)).await.map_err(|error| error.kind())
        }
        .boxed()
    });
    match select_ok(attempts).await {
        Ok((stream, _)) => Ok(stream),
        // The last attempt may be ::1 on a machine without IPv6, which says nothing of the server.
        Err(_) if endpoint.is_loopback() => Err(Denial::Unreachable("connection refused".into())),
        Err(kind) => Err(Denial::Unreachable(kind.to_string())),
    }
}

pub(crate) async fn resolve(endpoint: &Endpoint) -> Vec<IpAddr> {
    match &endpoint.host {
        Host::Ipv4(address) => vec![(*address).into()],
        Host::Ipv6(address) => vec![(*address).into()],
        // Browsers treat every name under localhost so, whatever the system's resolver says.
        Host::Domain(_) if endpoint.is_loopback() => {
            vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
        }
        // RFC 6761 has these fail without a lookup.
        Host::Domain(name) if name.trim_end_matches('.').ends_with(".invalid") => Vec::new(),
        Host::Domain(name) => {
            let found = tokio::net::lookup_host((name.as_str(), endpoint.port)).await;
            found.into_iter().flatten().map(|address| address.ip()).collect()
        }
    }
}
