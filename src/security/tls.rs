//! What every TLS connection is made with.

use std::sync::Arc;

use anyhow::Result;
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_rustls::rustls::{
    ClientConfig,
    crypto::{CryptoProvider, aws_lc_rs},
};

/// Of the two that the libraries bring, the one with a post-quantum key exchange.
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(aws_lc_rs::default_provider())
}

/// A client's settings, which trust what the system trusts.
pub fn client_config() -> Result<Arc<ClientConfig>> {
    let builder = ClientConfig::builder_with_provider(provider());
    let builder = builder.with_safe_default_protocol_versions()?;
    Ok(Arc::new(
        builder.with_platform_verifier()?.with_no_client_auth(),
    ))
}
