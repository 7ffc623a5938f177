//! Who we are to the server.

use std::time::SystemTime;

use anyhow::{Context, bail};
use aws_sigv4::http_request::{
    PayloadChecksumKind, SignableBody, SignableRequest, SigningSettings, sign,
};
use aws_sigv4::sign::v4::SigningParams;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Endpoint;
use crate::http::{
    HeaderMap, HeaderName, HeaderValue, Method, Secrets, Uri, basic_token, variable,
};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum AwsService {
    /// A domain of Amazon OpenSearch Service
    Es,
    /// A collection of OpenSearch Serverless
    Aoss,
}

pub struct Credentials {
    method: Authentication,
    pub(super) secrets: Secrets,
}

enum Authentication {
    None,
    Header(HeaderValue),
    Aws { keys: aws_credential_types::Credentials, region: String, service: AwsService },
}

impl Credentials {
    /// From the URL, or else from the environment.
    pub fn find(endpoint: &Endpoint, aws: Option<AwsService>) -> anyhow::Result<Self> {
        if let Some(service) = aws {
            return Self::of_aws(endpoint, service);
        }
        if let Some(login) = &endpoint.login {
            return Self::header(
                "Basic",
                &basic_token(&login.user, &login.password),
                &login.password,
            );
        }
        let set: Vec<_> = ["ES_API_KEY", "ES_BEARER_TOKEN", "ES_USER"]
            .into_iter()
            .filter_map(|name| Some((name, variable(name)?)))
            .collect();
        match (&set[..], variable("ES_PASSWORD")) {
            ([], None) => {
                Ok(Credentials { method: Authentication::None, secrets: Secrets::default() })
            }
            ([], Some(_)) => bail!("ES_PASSWORD is set, but not ES_USER"),
            ([("ES_USER", _)], None) => bail!("ES_USER is set, but not ES_PASSWORD"),
            ([("ES_USER", user)], Some(password)) => {
                Self::header("Basic", &basic_token(user, &password), &password)
            }
            ([(name, token)], _) if !token.trim().bytes().all(|byte| byte.is_ascii_graphic()) => {
                bail!("{name} holds a space or another character that no key has")
            }
            ([("ES_BEARER_TOKEN", token)], _) => Self::header("Bearer", token.trim(), ""),
            // The encoded form that the server hands out, or `id:key`.
            ([(_, key)], _) => match key.trim().split_once(':') {
                Some((_, secret)) => {
                    Self::header("ApiKey", &BASE64_STANDARD.encode(key.trim()), secret)
                }
                None => Self::header("ApiKey", key.trim(), ""),
            },
            ([(one, _), (other, _), ..], _) => bail!("{one} and {other} are both set; unset one"),
        }
    }

    fn header(scheme: &str, token: &str, password: &str) -> anyhow::Result<Self> {
        let mut secrets = Secrets::default();
        secrets.add(token);
        secrets.add(password);
        Ok(Credentials {
            method: Authentication::Header(format!("{scheme} {token}").try_into()?),
            secrets,
        })
    }

    fn of_aws(endpoint: &Endpoint, service: AwsService) -> anyhow::Result<Self> {
        let need = |name| {
            variable(name).with_context(|| format!("--aws-sigv4 needs {name}; `aws configure export-credentials --format env` gives it"))
        };
        let (id, secret, token) = (
            need("AWS_ACCESS_KEY_ID")?,
            need("AWS_SECRET_ACCESS_KEY")?,
            variable("AWS_SESSION_TOKEN"),
        );
        let in_host = endpoint
            .host
            .strip_suffix(".amazonaws.com")
            .and_then(|name| name.rsplit('.').nth(1))
            .filter(|it| it.contains('-'));
        let region = in_host
            .map(str::to_owned)
            .or_else(|| variable("AWS_REGION"))
            .or_else(|| variable("AWS_DEFAULT_REGION"));
        let mut secrets = Secrets::default();
        secrets.add(&secret);
        secrets.add(token.as_deref().unwrap_or_default());
        let keys = aws_credential_types::Credentials::new(id, secret, token, None, "environment");
        Ok(Credentials {
            method: Authentication::Aws {
                keys,
                region: region.context("--aws-sigv4 needs AWS_REGION")?,
                service,
            },
            secrets,
        })
    }

    pub(super) fn add_to(
        &self,
        headers: &mut HeaderMap,
        method: &Method,
        uri: &Uri,
        body: &[u8],
    ) -> anyhow::Result<()> {
        let (keys, region, service) = match &self.method {
            Authentication::None => return Ok(()),
            Authentication::Header(value) => {
                headers.insert("authorization", value.clone());
                return Ok(());
            }
            Authentication::Aws { keys, region, service } => (keys, region, service),
        };
        let (identity, mut settings) = (keys.clone().into(), SigningSettings::default());
        settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
        let name = match service {
            AwsService::Es => "es",
            AwsService::Aoss => "aoss",
        };
        let parameters = SigningParams::builder()
            .identity(&identity)
            .region(region)
            .name(name)
            .time(SystemTime::now())
            .settings(settings)
            .build()?;
        let signed =
            headers.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap_or_default()));
        let request = SignableRequest::new(
            method.as_str(),
            uri.to_string(),
            signed,
            SignableBody::Bytes(body),
        )?;
        let (instructions, _) = sign(request, &parameters.into())?.into_parts();
        for (name, value) in instructions.headers() {
            headers.insert(HeaderName::try_from(name)?, value.try_into()?);
        }
        Ok(())
    }

    /// For a server that refuses them.
    pub(super) fn advice(&self) -> &'static str {
        match self.method {
            Authentication::None => {
                "set ES_USER and ES_PASSWORD, or ES_API_KEY or ES_BEARER_TOKEN, or give --aws-sigv4"
            }
            Authentication::Header(_) => {
                "check ES_USER and ES_PASSWORD, or ES_API_KEY or ES_BEARER_TOKEN"
            }
            Authentication::Aws { .. } => "check the AWS variables, and the domain's access policy",
        }
    }
}
