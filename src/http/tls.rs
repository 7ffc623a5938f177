//! The flags for TLS, and what its errors mean to someone who can set them.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, ensure};
use rustls::client::ResolvesClientCert;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use rustls::{CertificateError, ClientConfig, ClientConnection, SignatureScheme};

use super::verify::{Fingerprint, Verifier};
use crate::text::from_hex;

#[derive(clap::Args, Default)]
pub struct TlsOptions {
    /// Trust the certificates in this PEM file, in place of the system's
    ///
    /// It holds the authority that signed the server's certificate, or that certificate itself.
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub ca_cert: Option<PathBuf>,

    /// Trust the certificate or certificate authority with this SHA-256, under any host name
    #[arg(long, value_name = "HEX", value_parser = parse_fingerprint, hide_short_help = true)]
    pub ca_fingerprint: Option<Fingerprint>,

    /// Show the server this certificate, from a PEM file
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub client_cert: Option<PathBuf>,

    /// The key of --client-cert, unless that file holds it
    #[arg(long, value_name = "FILE", requires = "client_cert", hide_short_help = true)]
    pub client_key: Option<PathBuf>,

    /// Do not check the server's certificate
    #[arg(long, hide_short_help = true)]
    pub insecure: bool,
}

/// As a server prints it, or `openssl x509 -fingerprint`.
fn parse_fingerprint(text: &str) -> Result<Fingerprint, &'static str> {
    let bytes = from_hex(&text.rsplit('=').next().unwrap_or(text).trim().replace(':', ""));
    bytes.and_then(|bytes| bytes.try_into().ok()).ok_or("expected the 64 hex digits of a SHA-256")
}

pub struct Tls {
    provider: Arc<CryptoProvider>,
    trusted: Vec<CertificateDer<'static>>,
    options: TlsOptions,
    identity: Arc<Identity>,
    /// Made at first use, since reading the system's authorities takes time.
    config: OnceLock<Arc<ClientConfig>>,
}

#[derive(Debug)]
struct Identity {
    key: Option<Arc<CertifiedKey>>,
    was_asked_for: AtomicBool,
}

impl ResolvesClientCert for Identity {
    fn resolve(&self, _: &[&[u8]], _: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.was_asked_for.store(true, Relaxed);
        self.key.clone()
    }

    fn has_certs(&self) -> bool {
        self.key.is_some()
    }
}

fn read_certificates(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let text = crate::text::read_file(path).context("it cannot be read as a PEM file")?;
    let certificates =
        CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>()?;
    ensure!(!certificates.is_empty(), "it holds no certificate in PEM form");
    Ok(certificates)
}

impl Tls {
    pub fn new(options: TlsOptions) -> anyhow::Result<Self> {
        #[allow(deprecated, reason = "the provider that replaces ring is a far heavier build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let read = |path: &PathBuf, flag| {
            read_certificates(path).with_context(|| format!("{flag} {}", path.display()))
        };
        let trusted = options
            .ca_cert
            .as_ref()
            .map(|path| read(path, "--ca-cert"))
            .transpose()?
            .unwrap_or_default();
        let key = options.client_cert.as_ref().map(|path| {
            let (chain, path) =
                (read(path, "--client-cert")?, options.client_key.as_ref().unwrap_or(path));
            let key = PrivateKeyDer::from_pem_file(path).with_context(|| {
                format!("{} holds no unencrypted key in PEM form; see --client-key", path.display())
            })?;
            let key = CertifiedKey::new(
                chain,
                provider.key_provider.load_private_key(key).context("--client-key")?,
            );
            let is_other_key = matches!(
                key.keys_match(),
                Err(rustls::Error::InconsistentKeys(rustls::InconsistentKeys::KeyMismatch))
            );
            ensure!(!is_other_key, "--client-key is not the key of --client-cert");
            Ok(Arc::new(key))
        });
        let identity = Arc::new(Identity { key: key.transpose()?, was_asked_for: false.into() });
        Ok(Tls { provider, trusted, options, identity, config: OnceLock::new() })
    }

    pub fn shake_hands(
        &self,
        host: &str,
        stream: &mut (impl Read + Write),
    ) -> io::Result<ClientConnection> {
        let name = host.to_owned().try_into().map_err(io::Error::other)?;
        let mut tls = ClientConnection::new(self.config(), name).map_err(io::Error::other)?;
        while tls.is_handshaking() {
            tls.complete_io(stream)?;
        }
        Ok(tls)
    }

    fn config(&self) -> Arc<ClientConfig> {
        let make = || {
            let verifier = Verifier::new(
                &self.trusted,
                self.options.ca_fingerprint,
                self.options.insecure,
                &self.provider,
            );
            let builder = ClientConfig::builder_with_provider(self.provider.clone())
                .with_safe_default_protocol_versions();
            let builder = builder
                .expect("ring has them all")
                .dangerous()
                .with_custom_certificate_verifier(Arc::new(verifier));
            Arc::new(builder.with_client_cert_resolver(self.identity.clone()))
        };
        self.config.get_or_init(make).clone()
    }

    /// What to try, if a server that has asked for a client certificate then refuses us.
    pub fn client_certificate_advice(&self) -> Option<&'static str> {
        self.identity.was_asked_for.load(Relaxed).then_some(match self.identity.key {
            Some(_) => "does the server trust the certificate of --client-cert?",
            None => "the server asks for a client certificate; give --client-cert and --client-key",
        })
    }

    /// The cause and what to try, if `error` comes from TLS.
    pub fn explain(&self, error: &io::Error) -> Option<String> {
        use CertificateError::{
            ApplicationVerificationFailure, Expired, ExpiredContext, NotValidForName,
            NotValidForNameContext,
        };
        let error = tls_error(error)?;
        let advice = match error {
            rustls::Error::InvalidCertificate(ApplicationVerificationFailure) => {
                return Some("TLS failed: neither the server's certificate nor its authority has the SHA-256 of --ca-fingerprint".to_owned());
            }
            rustls::Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => {
                "use a name that the certificate has, or --ca-fingerprint, which accepts any"
            }
            rustls::Error::InvalidCertificate(Expired | ExpiredContext { .. }) => {
                "renew it, or give its own SHA-256 as --ca-fingerprint"
            }
            rustls::Error::InvalidCertificate(_) if self.options.ca_cert.is_some() => {
                "nothing in the file of --ca-cert has signed this server's certificate; is it that of another?"
            }
            rustls::Error::InvalidCertificate(_) => {
                "--ca-cert names a private authority, and --ca-fingerprint its SHA-256"
            }
            rustls::Error::InvalidMessage(_) => "is the server plain http://?",
            _ => self.client_certificate_advice().unwrap_or("the server must speak TLS 1.2 or 1.3"),
        };
        Some(format!("TLS failed: {error}; {advice}"))
    }
}

pub fn tls_error(error: &io::Error) -> Option<&rustls::Error> {
    error.get_ref()?.downcast_ref()
}
