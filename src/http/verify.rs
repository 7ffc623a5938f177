//! Whether a server is the one that was meant.
//!
//! The web's rules are tried first. A certificate made with one `openssl` command often breaks them,
//! though curl accepts it, so one that the user has named gets a second, simpler check.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{
    CryptoProvider, WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key,
};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use sha2::{Digest, Sha256};
use webpki::RawPublicKeyEntity;
use x509_parser::prelude::{FromDer, GeneralName, X509Certificate, X509Version};

pub type Fingerprint = [u8; 32];

#[derive(Debug)]
pub struct Verifier {
    /// Those of `--ca-cert`.
    named: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    fingerprint: Option<Fingerprint>,
    is_insecure: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

fn roots_of<'a>(certificates: impl IntoIterator<Item = CertificateDer<'a>>) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    roots
}

fn parse<'a>(der: &'a CertificateDer) -> Result<X509Certificate<'a>, Error> {
    Ok(X509Certificate::from_der(der).map_err(|_| CertificateError::BadEncoding)?.1)
}

impl Verifier {
    pub fn new(
        named: &[CertificateDer<'static>],
        fingerprint: Option<Fingerprint>,
        is_insecure: bool,
        provider: &CryptoProvider,
    ) -> Self {
        let roots = match named.is_empty() && fingerprint.is_none() && !is_insecure {
            true => roots_of(rustls_native_certs::load_native_certs().certs),
            false => roots_of(named.iter().cloned()),
        };
        Verifier {
            named: named.to_vec(),
            roots,
            fingerprint,
            is_insecure,
            algorithms: provider.signature_verification_algorithms,
        }
    }

    /// `named` are those of the `roots` that the user has picked out.
    fn check_chain(
        &self,
        leaf: &CertificateDer,
        chain: &[CertificateDer],
        roots: &RootCertStore,
        named: &[CertificateDer],
        now: UnixTime,
    ) -> Result<(), Error> {
        let by_the_rules = ParsedCertificate::try_from(leaf).and_then(|leaf| {
            verify_server_cert_signed_by_trust_anchor(&leaf, roots, chain, now, self.algorithms.all)
        });
        let Err(error) = by_the_rules else { return Ok(()) };
        let certificate = parse(leaf)?;
        let is_signer = |der: &CertificateDer| {
            parse(der).is_ok_and(|signer| {
                (signer.is_ca() || signer.version() == X509Version::V1)
                    && certificate.verify_signature(Some(signer.public_key())).is_ok()
            })
        };
        // The web's rules refuse version 1, and a server that is an authority itself.
        let is_homemade = certificate.version() == X509Version::V1 || certificate.is_ca();
        match named.contains(leaf) || is_homemade && named.iter().any(is_signer) {
            true if certificate.validity().is_valid() => Ok(()),
            true => Err(CertificateError::Expired.into()),
            false if is_homemade => Err(CertificateError::UnknownIssuer.into()),
            false => Err(error),
        }
    }

    fn check_name(&self, leaf: &CertificateDer, name: &ServerName) -> Result<(), Error> {
        let Err(error) =
            ParsedCertificate::try_from(leaf).and_then(|leaf| verify_server_name(&leaf, name))
        else {
            return Ok(());
        };
        let certificate = parse(leaf)?;
        let is_host = |name: &GeneralName| {
            matches!(name, GeneralName::DNSName(_) | GeneralName::IPAddress(_))
        };
        let names =
            certificate.subject_alternative_name().map_err(|_| CertificateError::BadEncoding)?;
        if self.named.is_empty()
            || names.is_some_and(|names| names.value.general_names.iter().any(is_host))
        {
            return Err(error);
        }
        let mut common_names =
            certificate.subject().iter_common_name().filter_map(|common| common.as_str().ok());
        match common_names.any(|common| common.eq_ignore_ascii_case(&name.to_str())) {
            true => Ok(()),
            false => Err(CertificateError::NotValidForName.into()),
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let is_pinned = |der: &CertificateDer| self.fingerprint == Some(Sha256::digest(der).into());
        if self.is_insecure || is_pinned(leaf) {
            return Ok(ServerCertVerified::assertion());
        }
        if self.fingerprint.is_some() {
            // Anyone can show the authority's certificate, so it must also have signed the leaf.
            let authority = chain.iter().chain(&self.named).find(|der| is_pinned(der));
            let authority =
                [authority.ok_or(CertificateError::ApplicationVerificationFailure)?.clone()];
            self.check_chain(leaf, chain, &roots_of(authority.clone()), &authority, now)?;
        } else {
            self.check_chain(leaf, chain, &self.roots, &self.named, now)?;
            self.check_name(leaf, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    /// Signatures are checked against the bare key, since rustls cannot parse the version 1
    /// certificates that `openssl x509 -req` makes before OpenSSL 3.2.
    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = parse(leaf)?.public_key().raw.to_vec().into();
        let key = RawPublicKeyEntity::try_from(&key).map_err(|_| CertificateError::BadEncoding)?;
        let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let is_valid = (schemes.flat_map(|(_, algorithms)| *algorithms))
            .any(|algorithm| key.verify_signature(*algorithm, message, signed.signature()).is_ok());
        is_valid
            .then(HandshakeSignatureValid::assertion)
            .ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature_with_raw_key(
            message,
            &parse(leaf)?.public_key().raw.into(),
            signed,
            &self.algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
