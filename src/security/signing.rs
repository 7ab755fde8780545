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

/// In a time that does not show where they differ.
pub fn same(given: &str, wanted: &str) -> bool {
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

/// The value of `webhook-signature`. `None` when the secret is not base64.
pub fn standard(secret: &str, id: &str, timestamp: &str, body: &[u8]) -> Option<String> {
    let key = BASE64_STANDARD
        .decode(secret.trim_start_matches("whsec_"))
        .ok()?;
    Some(format!(
        "v1,{}",
        BASE64_STANDARD.encode(mac(&key, &format!("{id}.{timestamp}."), body))
    ))
}

impl Signature {
    /// `None` when the scheme cannot use this secret.
    pub fn new(scheme: Scheme, secret: &str) -> Option<Signature> {
        let fits = (1..=256).contains(&secret.len())
            && (scheme != Scheme::Standard || standard(secret, "", "", b"").is_some());
        fits.then(|| Signature {
            scheme,
            secret: secret.into(),
        })
    }

    pub fn holds<'a>(
        &self,
        header: impl Fn(&str) -> Option<&'a str>,
        body: &[u8],
        now: Timestamp,
    ) -> bool {
        let is_fresh = |time: &&str| {
            time.parse::<i64>()
                .is_ok_and(|time| time.abs_diff(now.0 / 1_000) <= TOLERANCE_SECONDS)
        };
        let in_hex = |prefix: &str| hex::encode(mac(self.secret.as_bytes(), prefix, body));
        let check = || match self.scheme {
            Scheme::Github => Some(same(
                &header("x-hub-signature-256")?.to_lowercase(),
                &format!("sha256={}", in_hex("")),
            )),
            Scheme::Gitlab => Some(same(header("x-gitlab-token")?, &self.secret)),
            Scheme::Stripe => {
                let fields = header("stripe-signature")?.split(',').map(str::trim);
                let time = fields
                    .clone()
                    .find_map(|field| field.strip_prefix("t="))
                    .filter(is_fresh)?;
                let wanted = in_hex(&format!("{time}."));
                Some(
                    fields
                        .filter_map(|field| field.strip_prefix("v1="))
                        .any(|given| same(given, &wanted)),
                )
            }
            Scheme::Standard => {
                let wanted = standard(
                    &self.secret,
                    header("webhook-id")?,
                    header("webhook-timestamp").filter(is_fresh)?,
                    body,
                )?;
                Some(
                    header("webhook-signature")?
                        .split(' ')
                        .any(|given| same(given, &wanted)),
                )
            }
        };
        check().unwrap_or(false)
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
    let is_fresh = fields
        .get("auth_date")?
        .parse::<i64>()
        .ok()?
        .abs_diff(now.0 / 1_000)
        <= TOLERANCE_SECONDS;
    let user: Value = serde_json::from_str(fields.get("user")?).ok()?;
    user["id"]
        .as_i64()
        .filter(|_| is_fresh && bool::from(given.ct_eq(&wanted)))
        .map(|account| (account, hex::encode(wanted)))
}
