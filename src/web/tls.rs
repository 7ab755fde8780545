//! HTTPS for a domain, with a certificate that is obtained and renewed over ACME on the same port.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use axum::Router;
use futures::StreamExt;
use rustls_acme::{AcmeConfig, EventOk, caches::DirCache, is_tls_alpn_challenge};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
};
use tokio_rustls::{LazyConfigAcceptor, rustls::ServerConfig, server::TlsStream};

use super::connections::Connections;
use crate::{config::DomainConfig, hub::Hub, security::tls, text};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn serve(
    hub: Arc<Hub>,
    domain: DomainConfig,
    listener: TcpListener,
    routes: Router,
    connections: Arc<Connections>,
) -> Result<()> {
    let acme = AcmeConfig::new_with_client_config([&domain.name], tls::client_config()?);
    let mut acme = acme
        .directory(&domain.directory)
        .cache(DirCache::new(hub.config.home.join("tls")))
        .state();
    let challenge = acme.challenge_rustls_config_with_provider(tls::provider());
    let ordinary = acme.default_rustls_config_with_provider(tls::provider());

    let server = connections.serve(listener, routes, |stream| {
        let handshake = handshake(stream, challenge.clone(), ordinary.clone());
        async {
            match tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake).await {
                Ok(Ok(stream)) => stream,
                Ok(Err(_)) | Err(_) => None,
            }
        }
    });
    let renewing = async {
        while let Some(event) = acme.next().await {
            match event {
                Ok(EventOk::DeployedCachedCert | EventOk::DeployedNewCert) => {
                    hub.health.clear("certificate")
                }
                Ok(_) => {}
                Err(error) => {
                    let problem = msg!(
                        "reach-no-certificate",
                        name = &domain.name,
                        cause = text::line(&error.to_string(), 400)
                    );
                    hub.health.report("certificate", problem.to_string());
                }
            }
        }
    };
    tokio::select! {
        done = server => done,
        () = renewing => Ok(()),
    }
}

/// `None` for the authority's own call, which the handshake itself answers.
async fn handshake(
    stream: TcpStream,
    challenge: Arc<ServerConfig>,
    ordinary: Arc<ServerConfig>,
) -> std::io::Result<Option<TlsStream<TcpStream>>> {
    let start = LazyConfigAcceptor::new(Default::default(), stream).await?;
    if is_tls_alpn_challenge(&start.client_hello()) {
        start.into_stream(challenge).await?.shutdown().await?;
        return Ok(None);
    }
    start.into_stream(ordinary).await.map(Some)
}
