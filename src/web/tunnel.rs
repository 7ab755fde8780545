//! Runs the tunnel's program, starts it again when it ends, and takes the hub's address from what
//! it prints.

use std::{net::SocketAddr, sync::Arc, time::Instant};

use anyhow::Result;
use secrecy::ExposeSecret;
use tokio::io::{AsyncBufReadExt, BufReader};
use url::Url;

use crate::{
    attention::outbox,
    config::{self, TunnelConfig},
    hub::Hub,
    shell::{self, SupervisedChild},
    store::facts::Fact,
    text,
    time::clock::{MINUTE, back_off},
};

pub async fn supervise(hub: Arc<Hub>, tunnel: TunnelConfig, local: SocketAddr) -> Result<()> {
    let mut failures = 0;
    loop {
        let began = Instant::now();
        let cause = run(&hub, &tunnel, config::local_address(local))
            .await
            .unwrap_or_else(|error| error.to_string());
        let problem = if matches!(tunnel, TunnelConfig::Tailscale) && is_denied(&cause) {
            msg!("reach-funnel-denied", user = account_name().await)
        } else {
            msg!(
                "reach-tunnel-ended",
                program = tunnel.program(),
                cause = text::line(&cause, 300)
            )
        };
        hub.health.report("tunnel", problem.to_string());
        failures = if began.elapsed() > MINUTE {
            1
        } else {
            failures + 1
        };
        tokio::time::sleep(back_off(failures, MINUTE)).await;
    }
}

/// Tailscale lets only root and its operator open a funnel.
fn is_denied(line: &str) -> bool {
    line.contains("Access denied")
}

/// Tailscale's own advice names `$USER`, which is whoever types it, and seldom the hub's account.
async fn account_name() -> String {
    let output = shell::minimal_command("id")
        .arg("-un")
        .output()
        .await
        .ok()
        .filter(|output| output.status.success());
    output.map_or("adjutant".into(), |output| {
        String::from_utf8_lossy(&output.stdout).trim().into()
    })
}

/// Runs the program until it ends. Returns the last thing that it printed, or its denial.
async fn run(hub: &Hub, tunnel: &TunnelConfig, local: SocketAddr) -> Result<String> {
    let origin = format!("http://{local}");
    let program = tunnel.program();
    let words = match tunnel {
        TunnelConfig::Cloudflared(None) => {
            vec![program, "tunnel", "--no-autoupdate", "--url", &origin]
        }
        TunnelConfig::Cloudflared(Some(_)) => vec![program, "tunnel", "--no-autoupdate", "run"],
        TunnelConfig::Tailscale => vec![program, "funnel", &origin],
    };
    let token = match tunnel {
        TunnelConfig::Cloudflared(Some(token)) => Some(("TUNNEL_TOKEN", token.expose_secret())),
        TunnelConfig::Cloudflared(None) | TunnelConfig::Tailscale => None,
    };
    let mut process = SupervisedChild::spawn(&words, &hub.config.home, token.as_slice())?;
    let mut lines = BufReader::new(&mut process.output).split(b'\n');
    let mut last = String::new();
    while let Some(line) = lines.next_segment().await? {
        let line = String::from_utf8_lossy(&line);
        // cloudflared also names its own API, api.trycloudflare.com, when it cannot reach it.
        let printed_address =
            pattern!(r"https://([a-z0-9]+(-[a-z0-9]+)+\.trycloudflare\.com|[a-z0-9.-]+\.ts\.net)")
                .find(&line);
        if let Some(address) =
            printed_address.filter(|_| hub.config.reach.learns_address_from_tunnel())
        {
            move_to(hub, address.as_str().parse()?).await?;
            hub.health.clear("tunnel");
        } else if line.contains("Registered tunnel connection") {
            hub.health.clear("tunnel");
        } else if line.contains("login.tailscale.com") {
            hub.health.report(
                "tunnel",
                msg!("reach-funnel-off", link = line.trim()).to_string(),
            );
        }
        if !line.trim().is_empty() && !is_denied(&last) {
            last = line.into_owned();
        }
    }
    Ok(last)
}

async fn move_to(hub: &Hub, address: Url) -> Result<()> {
    let previous = std::mem::replace(&mut *hub.address.lock(), address.clone());
    if previous == address {
        return Ok(());
    }
    tracing::info!("reachable at {address}");
    let mut tx = hub.db.begin().await?;
    Fact::TunnelUrl.set(&mut tx, address).await?;
    outbox::redraw_links(&mut tx).await?;
    tx.commit().await
}
