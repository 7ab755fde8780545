//! HTTPS for a domain, with a certificate that is obtained and renewed over ACME on the same port.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Result;
use axum::Router;
use futures::StreamExt;
use rustls_acme::{AcmeConfig, EventOk, caches::DirCache, is_tls_alpn_challenge};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    sync::mpsc,
};
use tokio_rustls::{
    LazyConfigAcceptor,
    rustls::{ClientConfig, ServerConfig, crypto::aws_lc_rs},
    server::TlsStream,
};

use crate::{config::Domain, hub::Hub, text};

const LONGEST_HANDSHAKE: Duration = Duration::from_secs(10);

type Secured = (TlsStream<TcpStream>, SocketAddr);

/// Connections whose handshake is over, so that a slow one holds up no other.
struct Handshaken(mpsc::Receiver<Secured>, SocketAddr);

impl axum::serve::Listener for Handshaken {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> Secured {
        self.0.recv().await.expect("the sender lives as long as the server")
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        Ok(self.1)
    }
}

pub async fn serve(hub: Arc<Hub>, domain: Domain, mut listener: TcpListener, routes: Router) -> Result<()> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let client = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
    let acme = AcmeConfig::new_with_client_config(
        [&domain.name],
        Arc::new(client.with_platform_verifier()?.with_no_client_auth()),
    );
    let mut acme = acme.directory(&domain.directory).cache(DirCache::new(hub.config.home.join("tls"))).state();
    let (challenge, ordinary) = (
        acme.challenge_rustls_config_with_provider(provider.clone()),
        acme.default_rustls_config_with_provider(provider),
    );

    let (secured, connections) = mpsc::channel(64);
    let server = axum::serve(Handshaken(connections, listener.local_addr()?), routes).into_future();
    let renewing = async {
        while let Some(event) = acme.next().await {
            match event {
                Ok(EventOk::DeployedCachedCert | EventOk::DeployedNewCert) => hub.health.clear("certificate"),
                Ok(_) => {}
                Err(error) => {
                    let problem =
                        msg!("reach-no-certificate", name = &domain.name, cause = text::line(&error.to_string(), 400));
                    hub.health.report("certificate", problem.to_string());
                }
            }
        }
    };
    let accepting = async {
        loop {
            let (stream, peer) = axum::serve::Listener::accept(&mut listener).await;
            let (handshake, secured) = (handshake(stream, challenge.clone(), ordinary.clone()), secured.clone());
            tokio::spawn(async move {
                if let Ok(Ok(Some(stream))) = tokio::time::timeout(LONGEST_HANDSHAKE, handshake).await {
                    let _ = secured.send((stream, peer)).await;
                }
            });
        }
    };
    tokio::select! {
        done = server => Ok(done?),
        () = renewing => Ok(()),
        never = accepting => never,
    }
}

/// `None` for the authority's own call, which the handshake itself answers.
async fn handshake(
    stream: TcpStream,
    challenge: Arc<ServerConfig>,
    ordinary: Arc<ServerConfig>,
) -> std::io::Result<Option<TlsStream<TcpStream>>> {
    stream.set_nodelay(true)?;
    let start = LazyConfigAcceptor::new(Default::default(), stream).await?;
    match is_tls_alpn_challenge(&start.client_hello()) {
        true => start.into_stream(challenge).await?.shutdown().await.map(|()| None),
        false => start.into_stream(ordinary).await.map(Some),
    }
}
