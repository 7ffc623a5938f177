//! Credentials and TLS.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;

use super::{against, load};
use crate::support::Sandbox;
use crate::support::mock::{Fault, Mock};

const PUT: &str = "es-put --index things -v";

#[test]
fn credentials_come_from_the_environment_or_the_url() {
    let sent = |prefix: &str| {
        let mock = Mock::healthy();
        let prefix = prefix.replace("HOST", mock.url.trim_start_matches("http://"));
        assert_eq!(
            against(&mock, &Sandbox::new(), &format!("{prefix} {PUT}")).stdin("{}").run().status,
            0
        );
        mock.state().bulks()[0].headers["authorization"].clone()
    };
    assert_eq!(sent("ES_USER=ada ES_PASSWORD=p/w"), "Basic YWRhOnAvdw==");
    assert_eq!(sent("ES_URL=http://ada:p%2Fw@HOST/"), "Basic YWRhOnAvdw==");
    assert_eq!(sent("ES_API_KEY=id:key"), "ApiKey aWQ6a2V5");
    assert_eq!(sent("ES_API_KEY=aWQ6a2V5"), "ApiKey aWQ6a2V5");
}

#[test]
fn credentials_that_cannot_work_are_bad_usage() {
    let (mock, sandbox) = (Mock::healthy(), Sandbox::new());
    let with = |name, value| against(&mock, &sandbox, PUT).env(name, value).stdin("{}").run();
    with("ES_USER", "ada").ends(2, "but not ES_PASSWORD");
    with("ES_API_KEY", "a\r\nX-Other: b").ends(2, "ES_API_KEY holds");
    assert_eq!(mock.state().connections, 0);
}

#[test]
fn secrets_reach_no_message_and_no_failure_file() {
    for status in ["401 Unauthorized", "400 Bad Request", "503 Service Unavailable"] {
        let mock = Mock::new(move |_, bulk| {
            let quoted = format!("{} hunter2", bulk.headers["authorization"]);
            let error = serde_json::json!({"error": {"type": "parse_exception", "reason": quoted}});
            Fault::Answer(status, String::new(), error.to_string())
        });
        let (sandbox, url) = (Sandbox::new(), mock.url.replace("//", "//ada:hunter2@"));
        let script = format!("{PUT} --retries 1; es-put --help; cat errors/*/*");
        let run = against(&mock, &sandbox, &script).env("ES_URL", url).stdin("{}").run();
        let all = run.says("Basic *** ***").text() + &run.stderr;
        assert!(!all.contains("hunter2") && !all.contains("YWRhOmh1bnRlcjI"), "{all}");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::healthy();
    let location = format!("location: {}/_bulk\r\n", elsewhere.url);
    let mock = Mock::new(move |_, _| Fault::Answer("307 Moved", location.clone(), String::new()));
    load(&mock, &Sandbox::new(), "", "{}").ends(3, "redirects are not followed");
    assert_eq!(elsewhere.state().connections, 0);
}

/// A server for `name`, and the PEM of the authority that vouches for it.
fn secure_mock(name: &str) -> (Arc<Mock>, String) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "a private authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let leaf =
        CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
    #[allow(deprecated, reason = "ring is the one provider that is built")]
    let tls = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![leaf.der().clone()], key);
    (Mock::start("8.15.0", Some(tls.unwrap()), Box::new(|_, _| Fault::None)), authority.pem())
}

#[test]
fn a_private_authority_is_trusted_only_when_named() {
    let ((mock, authority), sandbox) = (secure_mock("127.0.0.1"), Sandbox::new());
    sandbox.write("ca.pem", authority).write("junk.pem", "no certificate");
    load(&mock, &sandbox, "", "{}").ends(3, "--ca-cert names a private authority");
    load(&mock, &sandbox, "--ca-cert junk.pem", "{}").ends(2, "no certificate in PEM form");
    assert!(mock.state().requests.is_empty());
    load(&mock, &sandbox, "--ca-cert ca.pem", "{}").ok();
    against(&mock, &sandbox, "SSL_CERT_FILE=ca.pem es-put --index things").stdin("{}").run().ok();
    assert_eq!(mock.state().documents.len(), 2);
}

#[test]
fn a_certificate_for_another_name_is_refused() {
    let ((mock, authority), sandbox) = (secure_mock("other.example"), Sandbox::new());
    load(&mock, sandbox.write("ca.pem", authority), "--ca-cert ca.pem", "{}").ends(3, "TLS failed");
}
