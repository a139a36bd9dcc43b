//! Checks certificates for a browser that can trust all or none. It trusts all, so that loopback works. For any
//! other host its TLS ends here, and what it sends goes on over a connection of ours, which is verified.

use std::io;
use std::sync::{Arc, LazyLock};

use pageglass_model::policy::Endpoint;
use rustls::ServerConfig;
use rustls::pki_types::{PrivatePkcs8KeyDer, ServerName};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::{LazyConfigAcceptor, TlsConnector};

use crate::tls::{PROVIDER, Trust};

/// Its key never leaves this process, and nothing trusts it but a browser that trusts any.
static OWN_SIDE: LazyLock<Option<ServerConfig>> = LazyLock::new(|| {
    let own = rcgen::generate_simple_self_signed(["pageglass.invalid".to_owned()]).ok()?;
    let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    let builder =
        ServerConfig::builder_with_provider(PROVIDER.clone()).with_safe_default_protocol_versions().ok()?;
    builder.with_no_client_auth().with_single_cert(vec![own.cert.der().clone()], key.into()).ok()
});

/// The browser's side and the server's, which speak the same protocol.
pub async fn join<B: AsyncRead + AsyncWrite + Unpin>(
    browser: B,
    server: TcpStream,
    endpoint: &Endpoint,
) -> io::Result<(impl AsyncRead + AsyncWrite + use<B>, impl AsyncRead + AsyncWrite + use<B>)> {
    let greeting = LazyConfigAcceptor::new(Default::default(), browser).await?;
    let mut onward = Trust::Usual.config();
    onward.alpn_protocols = greeting.client_hello().alpn().into_iter().flatten().map(Vec::from).collect();
    let name = ServerName::try_from(endpoint.host.to_string().trim_matches(['[', ']']).to_owned());
    let server =
        TlsConnector::from(Arc::new(onward)).connect(name.map_err(io::Error::other)?, server).await?;
    let mut own = OWN_SIDE.clone().ok_or_else(|| io::Error::other("cannot make a certificate"))?;
    own.alpn_protocols = server.get_ref().1.alpn_protocol().into_iter().map(Vec::from).collect();
    Ok((greeting.into_stream(Arc::new(own)).await?, server))
}
