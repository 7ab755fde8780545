//! A JSON Web Token, as Google asks of a service account.

use aws_lc_rs::{
    rand::SystemRandom,
    signature::{RSA_PKCS1_SHA256, RsaKeyPair},
};
use base64::prelude::*;
use serde_json::Value;
use tokio_rustls::rustls::pki_types::{PrivateKeyDer, pem::PemObject};

/// Signs the claims with RS256. `None` unless the key is an RSA one in PEM.
pub fn sign(claims: &Value, private_key: &str) -> Option<String> {
    let key = match PrivateKeyDer::from_pem_slice(private_key.as_bytes()).ok()? {
        PrivateKeyDer::Pkcs1(key) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok()?,
        key => RsaKeyPair::from_pkcs8(key.secret_der()).ok()?,
    };
    let header = BASE64_URL_SAFE_NO_PAD.encode(r#"{"typ":"JWT","alg":"RS256"}"#);
    let body = format!(
        "{header}.{}",
        BASE64_URL_SAFE_NO_PAD.encode(claims.to_string())
    );
    let mut signature = vec![0; key.public_modulus_len()];
    let signed = key.sign(
        &RSA_PKCS1_SHA256,
        &SystemRandom::new(),
        body.as_bytes(),
        &mut signature,
    );
    signed.ok()?;
    Some(format!(
        "{body}.{}",
        BASE64_URL_SAFE_NO_PAD.encode(signature)
    ))
}
