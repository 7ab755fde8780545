//! Signatures: checking those of four webhook schemes and of Telegram's Mini Apps, and making the
//! Standard Webhooks one.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::time::clock::Timestamp;

/// How far a signed timestamp may be from now, so that an old call cannot be replayed.
const TOLERANCE_SECONDS: u64 = 300;

named_enum! {
    pub enum Scheme { Github, Gitlab, Stripe, Standard }
}

/// How a webhook's calls are signed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub scheme: Scheme,
    pub secret: String,
}

/// A secret that every scheme accepts.
pub fn new_secret() -> String {
    format!(
        "whsec_{}",
        BASE64_STANDARD.encode(rand::random::<[u8; 24]>())
    )
}

/// Compares two secrets in a time that does not show where they differ.
pub fn constant_time_eq(given: &str, wanted: &str) -> bool {
    given.as_bytes().ct_eq(wanted.as_bytes()).into()
}

/// What Telegram sends with each update in webhook mode. Every process that has the bot's token
/// arrives at the same.
pub fn webhook_secret(bot_token: &str) -> String {
    hex::encode(mac(bot_token.as_bytes(), "adjutant webhook", b""))
}

fn mac(key: &[u8], prefix: &str, body: &[u8]) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("any length of key will do");
    mac.chain_update(prefix)
        .chain_update(body)
        .finalize()
        .into_bytes()
        .to_vec()
}

/// Whether a signed Unix time is near enough to now.
fn is_fresh(seconds: &str, now: Timestamp) -> bool {
    seconds
        .parse::<i64>()
        .is_ok_and(|seconds| seconds.abs_diff(now.0 / 1_000) <= TOLERANCE_SECONDS)
}

/// The value of `webhook-signature`. `None` when the secret is not base64.
pub fn sign_standard(secret: &str, id: &str, timestamp: &str, body: &[u8]) -> Option<String> {
    let key = BASE64_STANDARD
        .decode(secret.trim_start_matches("whsec_"))
        .ok()?;
    let signature = mac(&key, &format!("{id}.{timestamp}."), body);
    Some(format!("v1,{}", BASE64_STANDARD.encode(signature)))
}

impl Signature {
    /// `None` when the scheme cannot use this secret.
    pub fn new(scheme: Scheme, secret: &str) -> Option<Signature> {
        let fits = (1..=256).contains(&secret.len())
            && (scheme != Scheme::Standard || sign_standard(secret, "", "", b"").is_some());
        fits.then(|| Signature {
            scheme,
            secret: secret.into(),
        })
    }

    /// Whether a call with these headers and this body is signed with the secret.
    pub fn is_valid<'a>(
        &self,
        header: impl Fn(&str) -> Option<&'a str>,
        body: &[u8],
        now: Timestamp,
    ) -> bool {
        self.verify(header, body, now).unwrap_or(false)
    }

    /// `None` when a header is missing or a timestamp is not fresh.
    fn verify<'a>(
        &self,
        header: impl Fn(&str) -> Option<&'a str>,
        body: &[u8],
        now: Timestamp,
    ) -> Option<bool> {
        let in_hex = |prefix: &str| hex::encode(mac(self.secret.as_bytes(), prefix, body));
        match self.scheme {
            Scheme::Github => {
                let given = header("x-hub-signature-256")?.to_lowercase();
                Some(constant_time_eq(&given, &format!("sha256={}", in_hex(""))))
            }
            Scheme::Gitlab => Some(constant_time_eq(header("x-gitlab-token")?, &self.secret)),
            Scheme::Stripe => {
                let fields = header("stripe-signature")?.split(',').map(str::trim);
                let time = fields
                    .clone()
                    .find_map(|field| field.strip_prefix("t="))
                    .filter(|time| is_fresh(time, now))?;
                let wanted = in_hex(&format!("{time}."));
                let mut signatures = fields.filter_map(|field| field.strip_prefix("v1="));
                Some(signatures.any(|given| constant_time_eq(given, &wanted)))
            }
            Scheme::Standard => {
                let id = header("webhook-id")?;
                let time = header("webhook-timestamp").filter(|time| is_fresh(time, now))?;
                let wanted = sign_standard(&self.secret, id, time, body)?;
                let mut signatures = header("webhook-signature")?.split(' ');
                Some(signatures.any(|given| constant_time_eq(given, &wanted)))
            }
        }
    }
}

/// The account in a Mini App's `initData`, if Telegram signed that for this bot a moment ago, and
/// the signature.
pub fn mini_app_account(data: &str, bot_token: &str, now: Timestamp) -> Option<(i64, String)> {
    let mut fields: BTreeMap<_, _> = url::form_urlencoded::parse(data.as_bytes()).collect();
    let given = hex::decode(fields.remove("hash")?.as_bytes()).ok()?;
    let signed = fields
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect::<Vec<_>>()
        .join("\n");
    let wanted = mac(&mac(b"WebAppData", bot_token, b""), &signed, b"");
    let is_genuine = bool::from(given.ct_eq(&wanted));
    if !is_genuine || !is_fresh(fields.get("auth_date")?, now) {
        return None;
    }
    let user: Value = serde_json::from_str(fields.get("user")?).ok()?;
    Some((user["id"].as_i64()?, hex::encode(wanted)))
}
