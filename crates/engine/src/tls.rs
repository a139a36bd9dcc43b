//! Whose certificate is trusted: on loopback anyone's, since dev servers sign their own, and elsewhere the system's.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::{Arc, LazyLock, Mutex};

use pageglass_model::policy::Endpoint;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, SignatureScheme};

use crate::locked;

pub const HINT: &str = "If it is your own server, add --insecure. Otherwise have this machine trust the certificate's authority.";

#[expect(deprecated, reason = "the other provider needs CMake")]
pub(crate) static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| rustls::crypto::ring::default_provider().into());

/// Read when first needed, so that a machine without certificates can still audit loopback.
static SYSTEM: LazyLock<Result<rustls_platform_verifier::Verifier, Error>> =
    LazyLock::new(|| rustls_platform_verifier::Verifier::new(PROVIDER.clone()));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    Usual,
    /// Under `--insecure`, or through a proxy of ours that does the checking.
    Anyone,
}

impl Trust {
    pub fn config(self) -> ClientConfig {
        let verifier = Verifier { trust: self, waived: Mutex::default() };
        let builder =
            ClientConfig::builder_with_provider(PROVIDER.clone()).with_safe_default_protocol_versions();
        builder
            .expect("ring has both versions")
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth()
    }
}

#[derive(Debug)]
struct Verifier {
    trust: Trust,
    /// The certificates that were let through unchecked.
    waived: Mutex<HashSet<Vec<u8>>>,
}

type Signed = Result<HandshakeSignatureValid, Error>;

impl Verifier {
    /// `openssl x509 -req` makes certificates of version 1, from which rustls cannot take the key.
    fn unless_unreadable(&self, own: &CertificateDer<'_>, signed: Signed) -> Signed {
        let is_unreadable = || ParsedCertificate::try_from(own).is_err();
        match signed {
            Err(_) if locked(&self.waived).contains(&**own) && is_unreadable() => {
                Ok(HandshakeSignatureValid::assertion())
            }
            signed => signed,
        }
    }
}

/// What is wrong with the certificate, if that is what the error comes from.
pub fn fault_in(error: &(dyn std::error::Error + 'static)) -> Option<String> {
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    let words = causes
        .find_map(|cause| Some(cause.to_string().split_once("invalid peer certificate: ")?.1.to_owned()))?;
    let is_unknown = ["UnknownIssuer", "CaUsedAsEndEntity", "UnsupportedCertVersion"]
        .iter()
        .any(|kind| words.contains(kind));
    let words = if is_unknown { "no authority that this machine knows has signed it" } else { &words };
    Some(format!("its certificate is not trusted: {words}"))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let is_loopback = match name {
            ServerName::IpAddress(address) => IpAddr::from(*address).is_loopback(),
            name => Endpoint::named(&name.to_str(), 443).is_some_and(|endpoint| endpoint.is_loopback()),
        };
        if self.trust == Trust::Anyone || is_loopback {
            locked(&self.waived).insert(own.to_vec());
            return Ok(ServerCertVerified::assertion());
        }
        let unknown = |_| Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer);
        SYSTEM.as_ref().map_err(unknown)?.verify_server_cert(own, chain, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Signed {
        let signed =
            verify_tls12_signature(message, own, signature, &PROVIDER.signature_verification_algorithms);
        self.unless_unreadable(own, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Signed {
        let signed =
            verify_tls13_signature(message, own, signature, &PROVIDER.signature_verification_algorithms);
        self.unless_unreadable(own, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}
